"""Readers of Bible formats. Each gives verses with `text`, `ref` and `printed_ref`."""
