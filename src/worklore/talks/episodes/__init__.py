"""Pieces of work: what each was, how it ended, and by what evidence."""
