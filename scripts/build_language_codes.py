"""Rebuild afrocorpus/languages/iso639.tsv. Needs `pip install iso639-lang langcodes`.

Codes and names are those of the ISO 639-3 registry (SIL International). The usual script and the
main member of each macrolanguage are those of Unicode CLDR.
"""

from collections import defaultdict
from pathlib import Path

from iso639 import iter_langs
from langcodes.data_dicts import LIKELY_SUBTAGS, NORMALIZED_MACROLANGUAGES

TABLE = Path(__file__).parent.parent / "afrocorpus" / "languages" / "iso639.tsv"
# Where CLDR's choice is not the one that African data sets make (FLORES, OLDI, Masakhane).
MAIN_MEMBERS = {"aka": "twi", "ful": "fuv", "tmh": "taq", "nor": "nob", "luy": ""}


def main() -> None:
    languages = {language.pt3: language for language in iter_langs() if language.pt3}
    candidates = defaultdict(list)
    for member in NORMALIZED_MACROLANGUAGES:
        if member in languages and (macrolanguage := languages[member].macro()):
            candidates[macrolanguage.pt3].append(member)
    main_members = {code: members[0] for code, members in candidates.items()} | MAIN_MEMBERS
    main_member_of = {member: code for code, member in main_members.items()}
    rows = ["code\tscript\tmain member of\tnames and other codes"]
    for code, language in sorted(languages.items()):
        likely = LIKELY_SUBTAGS.get(language.pt1 or code)
        script = likely.split("-")[1] if likely and code != "und" else ""
        others = [name for name in language.other_names() if "," not in name]
        names = dict.fromkeys([language.name, *others, language.pt1, language.pt2b])
        listed = "|".join(name for name in names if name and name != code)
        rows.append(f"{code}\t{script}\t{main_member_of.get(code, '')}\t|{listed}|")
    TABLE.write_text("\n".join(rows) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
