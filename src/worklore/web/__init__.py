"""The page and the team server."""
