"""Files in and out: one module a format, and the reading and writing that they share."""
