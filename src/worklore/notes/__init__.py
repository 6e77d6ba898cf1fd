"""Entries and other text as they stand in the workspace's Markdown files."""
