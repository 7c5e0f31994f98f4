"""Mixing sources for training: holding out, repeating, sampling and shuffling."""
