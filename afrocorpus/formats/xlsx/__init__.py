"""Excel workbooks."""

from afrocorpus.formats.xlsx.reader import read
from afrocorpus.formats.xlsx.writer import save

__all__ = ["read", "save"]
