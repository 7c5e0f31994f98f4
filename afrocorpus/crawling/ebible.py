"""eBible.org: its catalogue, and each translation as one zip of USFM."""

import csv
import io
import os
import re
from dataclasses import astuple, dataclass, fields
from functools import cache
from pathlib import Path

from afrocorpus.crawling.addresses import normalized, path_of, site_of
from afrocorpus.crawling.frontier import Address, Role
from afrocorpus.errors import InputError

BUNDLED = Path(__file__).with_name("ebible.tsv")
NOT_REDISTRIBUTABLE = "not-redistributable"
_NEEDED = ("translationId", "languageCode", "Redistributable", "OTverses", "NTverses")


@dataclass(frozen=True)
class Translation:
    """`license` is empty where the catalogue says only that the text may be passed on."""

    id: str
    lang: str
    script: str
    verses: int
    license: str


def base_url() -> str:
    given = os.environ.get("AFROCORPUS_EBIBLE_URL", "https://ebible.org")
    if (url := normalized(given)) is None:
        raise InputError(f"AFROCORPUS_EBIBLE_URL is {given}, which is no http(s) address.")
    return url.rstrip("/")


def refreshed_path() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    return Path(home).expanduser() / "afrocorpus" / "ebible-v1.tsv"


def translations() -> dict[str, Translation]:
    """By id in lower case: the bundled catalogue, and over it the last one fetched."""
    refreshed = refreshed_path()
    return _bundled() | (_load(refreshed) if refreshed.is_file() else {})


@cache
def _bundled() -> dict[str, Translation]:
    return _load(BUNDLED)


def _load(path: Path) -> dict[str, Translation]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:])
    return {r[0].lower(): Translation(r[0], r[1], r[2], int(r[3]), r[4]) for r in rows}


def save(found: list[Translation], path: Path) -> None:
    rows = [[column.name for column in fields(Translation)], *map(astuple, found)]
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    draft.write_text(text, encoding="utf-8", newline="\n")
    draft.replace(path)


def parse_catalogue(text: str, licenses: dict[str, str]) -> list[Translation]:
    """The facts of eBible's translations.csv. It names no licences: `licenses` has them by id."""
    rows = csv.DictReader(io.StringIO(text, newline=""), restval="")
    if not set(_NEEDED) <= set(rows.fieldnames or ()):
        raise InputError("eBible's catalogue lacks the expected columns. Upgrade afrocorpus.")
    found = []
    for row in rows:
        name, lang = row["translationId"].strip(), row["languageCode"].strip()
        if not re.fullmatch(r"[\w-]+", name) or not re.fullmatch(r"[a-z]{3}", lang):
            continue
        counts = (re.match(r"\d+", row.get(f"{part}verses", "")) for part in ("OT", "NT", "DC"))
        licence = licenses.get(name, "").replace(NOT_REDISTRIBUTABLE, "")
        if row["Redistributable"].strip().lower() != "true":
            licence = NOT_REDISTRIBUTABLE
        elif not licence and row.get("Copyright", "").strip().lower() == "public domain":
            licence = "public-domain"
        script = re.sub(
            r"^(Amheric|Ethiopic).*", "Ethiopic", " ".join(row.get("script", "").split())
        )
        found.append(Translation(name, lang, script, sum(int(n[0]) for n in counts if n), licence))
    return found


def address_of(name: str) -> Address:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise InputError(f"ebible:{name} names no translation. See afrocorpus sources --lang L.")
    known = translations()
    of_language = [f"ebible:{t.id}" for t in known.values() if t.lang == name.lower()]
    if of_language and name.lower() not in known:
        choices = ", ".join(of_language[:10])
        raise InputError(f"{name} is a language, not a translation. Choose from {choices}.")
    name = known[name.lower()].id if name.lower() in known else name
    facts = {"name": f"{name}_usfm.zip", "source": f"ebible:{name}"}
    return Address(f"{base_url()}/Scriptures/{name}_usfm.zip", Role.FILE, facts=facts)


def translation_at(url: str) -> Translation | None:
    """The translation to which a zip or a chapter page of eBible.org belongs."""
    if site_of(url) not in ("ebible.org", site_of(base_url() + "/")):
        return None
    named = re.search(r"([\w-]+?)(?:_[a-z]+\.zip|/[^/]*\.html?)$", path_of(url))
    return translations().get(named[1].lower()) if named else None
