"""Collecting text from the web: sites, feeds, files, eBible and the Hugging Face Hub."""
