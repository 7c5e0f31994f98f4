"""The findings about a corpus, and their tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from afrocorpus.corpus.licenses import described, strictest, terms_of
from afrocorpus.languages import Profiles
from afrocorpus.reporting import sizes
from afrocorpus.reporting.characters import oddity
from afrocorpus.reporting.funnel import Passage
from afrocorpus.reporting.sampling import Example
from afrocorpus.reporting.sizes import Row
from afrocorpus.reporting.survey import Survey


@dataclass(frozen=True)
class CorpusReport:
    """`unseen_steps` are the commands whose folders were not found."""

    names: list[str]
    manifests: list[dict[str, Any]]
    survey: Survey
    profiles: Profiles
    expected_languages: Sequence[str]
    funnel: list[Passage]
    unseen_steps: list[str]
    leaks: list[Row]
    leaking: list[Example]

    def tables(self) -> dict[str, list[Row]]:
        tables = sizes.tables(self.survey.cells, self.expected_languages) | {
            "Licences": self._licences(),
            "Texts": self._texts(),
            "Funnel": list(map(_step, self.funnel)),
            "Leaks": self.leaks,
            "Audit": [row for audit in self.audits for row in audit["rates"]],
        }
        return {title: rows for title, rows in tables.items() if rows}

    @property
    def audits(self) -> list[dict[str, Any]]:
        return [manifest["audit"] for manifest in self.manifests if "audit" in manifest]

    @property
    def terms(self) -> str:
        return described(strictest(self.survey.licenses))

    def odd_characters(self) -> list[tuple[str, str, Counter[str]]]:
        """Each language's, by what is odd about them. The commonest kinds come first."""
        found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for language, texts in self.survey.texts.items():
            for sign, count in sorted(texts.odd.items()):
                found[language, str(oddity(sign, self.profiles.get(language)))][sign] = count
        kinds = [(*key, signs) for key, signs in sorted(found.items())]
        return sorted(kinds, key=lambda kind: -kind[2].total())

    def _licences(self) -> list[Row]:
        ranked = sorted(self.survey.licenses.items(), key=lambda item: (-item[1], item[0]))
        return [
            {"licence": name, "terms": described(terms_of(name)), "records": count}
            for name, count in ranked
        ]

    def _texts(self) -> list[Row]:
        return [
            {
                "lang": language,
                "median words": texts.length_at(0.5),
                "most words": max(texts.lengths),
                "characters": texts.characters,
                "odd characters": texts.odd.total(),
                "religious share": texts.religious.total() / max(texts.characters, 1),
            }
            for language, texts in sorted(self.survey.texts.items())
        ]


def _step(passage: Passage) -> Row:
    reasons = passage.reasons or Counter()
    return {
        "step": passage.command,
        "output": passage.folder.name,
        "kept": passage.kept,
        "rejected": None if passage.reasons is None else reasons.total(),
        "chiefly": ", ".join(f"{rule} {count:,}" for rule, count in reasons.most_common(3)),
    }
