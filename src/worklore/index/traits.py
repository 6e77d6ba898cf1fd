"""What sort of text a document is, as bits. It is worked out once, when the document is indexed."""


class Trait:
    ENTRY = 1 << 0
    PERSON = 1 << 1  # a person's own words
    REPLY = 1 << 2  # to something that the agent said or did
    CORRECTS = 1 << 3  # a person wants something otherwise
    CURT = 1 << 4  # too short to say anything
    PASTED = 1 << 5
    CONCLUSION = 1 << 6  # of the agent's last message before the person speaks again
    NARRATION = 1 << 7  # "Now let me look at the tests."
    EXPLAINS = 1 << 8  # gives a cause or a remedy
    NAMES = 1 << 9  # names a file, a command or a symbol
    CODE = 1 << 10
    COMMAND = 1 << 11
    FAILURE = 1 << 12
    PLAN = 1 << 13
    SUBAGENT = 1 << 14
    CHANGES = 1 << 15  # says that something is different now
    LOADED = 1 << 16  # from a file that hosts give their agents by themselves
    LASTING = 1 << 17  # a person's remark that holds beyond the task at hand
    OBJECTS = 1 << 18  # a person turns down what the agent said or did
    SUMMARY = 1 << 19  # a model's digest of an episode
