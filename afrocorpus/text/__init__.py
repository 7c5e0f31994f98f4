"""Keys, words, sentences and hashing, as kernels over Arrow buffers."""
