"""Rebuild the bundled profiles: python scripts/build_profiles.py [DATA].

Each language of afrocorpus/languages/catalogue.tsv gets a profile, from profile_conventions.toml
and from the permissive and share-alike text under DATA (see data/README.md).
"""

import argparse
import csv
import gzip
import tomllib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from afrocorpus.languages import Profile, main_code, resolve, save_profile
from afrocorpus.languages.profile_file import checked_field
from afrocorpus.languages.registry import catalogue
from afrocorpus.languages.store import BUNDLED, generic_profile
from afrocorpus.text.deriving import derive_profile

CONVENTIONS = Path(__file__).with_name("profile_conventions.toml")
OPEN_CLASSES = ("permissive", "share-alike")
# These have lost their punctuation, or are tweets or transcripts: they calibrate no limit, and
# are read only for a language with little else. nchlt is left out, as it holds test sentences.
UNEDITED = ("wikipedia-chunks", "afrisenti-train", "naija-spoken")
LEFT_OUT = ("nchlt",)
OPEN_BIBLES = {
    "ewe": ("ewe-ewe", "CC-BY-SA-4.0"),
    "gmv_Latn": ("gmv-gmvggm", "CC-BY-4.0"),
    "gof_Latn": ("gof-gofwftw", "CC-BY-4.0"),
    "hau": ("hau-hausa", "CC-BY-SA-4.0"),
    "luo": ("luo-luo", "CC-BY-SA-4.0"),
    "nde": ("nde-nde", "CC-BY-SA-4.0"),
    "twi": ("twi-twi", "CC-BY-SA-4.0"),
}
MIN_BYTES = 15_000
MAX_SOURCE_BYTES = 400_000  # So that no one source outweighs the others.


@dataclass(frozen=True)
class Source:
    name: str
    licence: str
    path: Path

    def lines(self) -> list[str]:
        text = gzip.decompress(self.path.read_bytes())
        lines = dict.fromkeys(line.strip() for line in text.decode("utf-8").split("\n"))
        lines.pop("", None)
        lines.pop("<range>", None)
        step = 1 + len(text) // MAX_SOURCE_BYTES
        return [line for number, line in enumerate(lines) if number // 20 % step == 0]


def find_sources(data: Path) -> dict[str, list[Source]]:
    """By profile name: the code alone for a language that has one script."""
    sources = defaultdict(list)
    with (data / "mono" / "INDEX.tsv").open(encoding="utf-8", newline="") as index:
        for row in csv.DictReader(index, delimiter="\t"):
            listed = catalogue().get(row["language"]) or catalogue().get(main_code(row["language"]))
            if listed and row["licence_class"] in OPEN_CLASSES and row["source"] not in LEFT_OUT:
                name = resolve(f"{listed.code}_{row['script']}")
                sources[name].append(
                    Source(row["source"], row["licence"], data / "mono" / row["path"])
                )
    for code, (name, licence) in OPEN_BIBLES.items():
        path = data / "bible" / "ebible" / f"{name}.txt.gz"
        sources[code].append(Source(f"eBible {path.name[4:-7]}", licence, path))
    return sources


def conventional_profile(code: str) -> Profile:
    profile = generic_profile(code)
    for names, fields in tomllib.loads(CONVENTIONS.read_text(encoding="utf-8")).items():
        if {code, profile.family.rpartition("/")[2]} & set(names.split()):
            for name, value in fields.items():
                known = () if name.startswith("apostrophe") else getattr(profile, name)
                profile = replace(
                    profile, **{name: known + checked_field(name, value, CONVENTIONS)}
                )
    return profile


def build(code: str, sources: list[Source]) -> Profile:
    profile = conventional_profile(code)
    used = [source for source in sources if source.name not in UNEDITED]
    edited = [line for source in used for line in source.lines()]
    size = sum(len(line.encode()) for line in edited)
    if size >= MIN_BYTES:
        profile = derive_profile(code, edited, profile)
    elif sum(len(line.encode()) for source in sources for line in source.lines()) >= MIN_BYTES:
        used = sources
        lines = [line for source in used for line in source.lines()]
        profile = derive_profile(code, lines, profile, limits=False)
    else:
        return profile
    return replace(profile, sources=tuple(f"{source.name} ({source.licence})" for source in used))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    parser.add_argument("data", nargs="?", type=Path, default=default)
    sources = find_sources(parser.parse_args().data)
    for code in sorted({*catalogue(), *sources}):
        profile = build(code, sources.get(code, []))
        # With nothing of its own, Akan takes the profile of Twi, its main member.
        if code != "aka" and (code in catalogue() or not profile.is_generic):
            save_profile(profile, BUNDLED)
            print(code, "generic" if profile.is_generic else ", ".join(profile.sources), sep="\t")


if __name__ == "__main__":
    main()
