"""Bible references, verse numbering and the pairing of verses."""
