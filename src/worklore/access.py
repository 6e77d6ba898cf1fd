"""Who may see a thing, and whether it may leave the machine."""
