"""What is known to exist for a language, and how to fetch it."""

import tomllib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from afrocorpus.crawling import ebible
from afrocorpus.crawling.addresses import site_of
from afrocorpus.crawling.client import Client, Meter
from afrocorpus.crawling.downloads import following_redirects
from afrocorpus.crawling.responses import MOST_LISTING_BYTES, Failure
from afrocorpus.errors import AfrocorpusError
from afrocorpus.languages import resolve, same_language

_UNKNOWN_LICENSE = "see the source"
_TIMEOUT_SECONDS = 30

Row = dict[str, Any]


def _entries() -> list[Row]:
    text = Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)["source"])


def sources_for(lang: str) -> Iterator[Row]:
    """Bibles first, the longest first among them."""
    bibles = [t for t in ebible.translations().values() if same_language(t.lang, lang)]
    for bible in sorted(bibles, key=lambda bible: -bible.verses):
        yield {
            "name": f"eBible {bible.id}" + (f", {bible.script} script" if bible.script else ""),
            "kind": "Bible",
            "license": bible.license or _UNKNOWN_LICENSE,
            "size": f"{bible.verses:,} verses",
            "command": f"afrocorpus crawl ebible:{bible.id} -o OUT",
        }
    for entry in _entries():
        codes = [lang] if entry["languages"] == "any" else entry["languages"].split()
        for code in (code for code in codes if same_language(resolve(code), lang)):
            size, fetch = entry.get("size"), entry.get("fetch", "").format(code=code)
            yield {
                "name": entry["name"],
                "kind": entry["kind"],
                "license": entry.get("license", _UNKNOWN_LICENSE),
                "size": size.get(code) if isinstance(size, dict) else size,
                "command": f"afrocorpus crawl {fetch} -o OUT" if fetch else None,
                "where": entry.get("where"),
            }


def overview() -> Iterator[Row]:
    bibles = {bible.lang for bible in ebible.translations().values()}
    yield {"name": "eBible", "kind": "Bible", "languages": f"{len(bibles):,} languages"}
    rows: dict[str, Row] = {}
    for entry in _entries():
        row = rows.setdefault(entry["name"], {"name": entry["name"], "kind": entry["kind"]})
        codes = [code if code == "any" else resolve(code) for code in entry["languages"].split()]
        row["languages"] = " ".join(sorted([*row.get("languages", "").split(), *codes]))
    yield from rows.values()


def refresh() -> None:
    """Fetch eBible's catalogue. Later runs read it in place of the bundled one."""
    url = f"{ebible.base_url()}/Scriptures/translations.csv"
    try:
        with (
            closing(Client(Meter(), {site_of(url)}, _TIMEOUT_SECONDS)) as client,
            following_redirects(client.get, url, {}) as reply,
        ):
            if reply.head.status != 200:
                raise reply.head.failure()
            content = reply.whole(MOST_LISTING_BYTES).content(MOST_LISTING_BYTES)
    except Failure as failure:
        cause = failure.detail or failure.reason
        raise AfrocorpusError(f"{url} was not fetched ({cause}). Leave out --refresh.") from None
    licenses = {bible.id: bible.license for bible in ebible.translations().values()}
    found = ebible.parse_catalogue(content.decode("utf-8-sig", errors="replace"), licenses)
    ebible.save(found, ebible.refreshed_path())
