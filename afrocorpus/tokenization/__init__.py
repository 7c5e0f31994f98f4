"""Training a lossless SentencePiece tokenizer, and turning records into token ids."""
