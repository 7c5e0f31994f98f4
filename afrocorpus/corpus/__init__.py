"""Records, and the folders that store them."""
