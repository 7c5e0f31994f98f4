"""Which records hold the same text: to remove them, or to keep them in one split."""
