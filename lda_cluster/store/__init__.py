"""Every path and on-disk format."""
