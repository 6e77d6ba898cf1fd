"""Each page, with what its forms do. A form carries a digest of what its sender saw, and is refused if that has changed."""
