"""From conversations to memory: store the talk first, then turn it into Changes."""
