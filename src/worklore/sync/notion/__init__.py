"""The sync with Notion."""
