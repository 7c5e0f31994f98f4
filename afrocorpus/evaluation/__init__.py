"""Loading a trained model, scoring text with it, and decoding."""
