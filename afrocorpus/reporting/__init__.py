"""What a corpus or a run is like: tables, an HTML page, and audits by speakers."""
