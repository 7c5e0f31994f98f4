"""Repairing text, masking personal details and filtering records."""
