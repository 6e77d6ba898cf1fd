"""What hosts remember by themselves: folders of Markdown that they write, and that worklore only reads."""
