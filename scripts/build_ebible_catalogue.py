"""Build afrocorpus/crawling/ebible.tsv from eBible.org's catalogue with its licence columns.

Usage: python scripts/build_ebible_catalogue.py [DATA]
"""

import csv
import gzip
import io
import sys
from pathlib import Path

from afrocorpus.crawling import ebible
from afrocorpus.formats.webpage.metadata import creative_commons

DEFAULT_DATA = Path(__file__).parents[2] / "shared" / "data"


def license_of(row: dict[str, str]) -> str:
    if row["licence_Licence_Type"].lower() == "public domain":
        return "public-domain"
    return creative_commons(row["licence_CC_Licence_Link"]) or ""


def main(data: Path) -> None:
    packed = (data / "bible" / "ebible" / "catalogue.csv.gz").read_bytes()
    text = gzip.decompress(packed).decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(text, newline=""))
    found = ebible.parse_catalogue(text, {row["translationId"]: license_of(row) for row in rows})
    ebible.save(found, ebible.BUNDLED)
    print(f"{len(found):,} translations in {ebible.BUNDLED}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_DATA)
