"""A project's source files, which worklore only ever reads."""
