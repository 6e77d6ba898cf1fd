"""The search index: a cache that is checked at each query, and that can be deleted at any time."""
