"""Turning records into instructions, with prompts in the language of the data."""
