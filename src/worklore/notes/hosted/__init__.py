"""What hosts remember by themselves: folders of Markdown that they write, and that worklore only reads."""

SEEN = "host-memories.json"  # in this machine's data: the notes that were last seen in each
