"""Conversations in files that no host of ours keeps for itself: exports, copies and plain rows."""
