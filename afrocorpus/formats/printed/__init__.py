"""Printed pages: PDF files, scans and photographs, and the paragraphs that their lines make."""
