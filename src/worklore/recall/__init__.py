"""Views of memory: search, show and the brief."""
