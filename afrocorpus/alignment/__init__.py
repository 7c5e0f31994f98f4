"""Finding what translates what: documents, sentences, lines and verses."""
