"""Where the real corpora are: see data/README.md."""

import os
from pathlib import Path

DATA = Path(os.environ.get("AFROCORPUS_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
