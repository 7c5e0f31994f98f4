"""Two invented languages, for which the right alignment is known."""

import random
import tomllib
from pathlib import Path

import pytest


class Languages:
    """The second language says the first's words in its own, behind prefixes and out of order."""

    options = ("--src-lang", "qaa", "--tgt-lang", "qab")

    def __init__(self):
        self.rng = rng = random.Random(1)
        self._words = [
            [self._word(letters, size) for letters in ("bdfgklmnps", "chjqrtvwxz")]
            for size in rng.choices((1, 2, 3, 4), k=800)
        ]
        self._weights = [1 / (rank + 3) for rank in range(len(self._words))]

    def _word(self, consonants, syllables):
        choice = self.rng.choice
        return "".join(choice(consonants) + choice("aeiou") for _ in range(syllables))

    def pair(self):
        rng = self.rng
        words = rng.choices(self._words, self._weights, k=int(rng.lognormvariate(2.5, 0.5)) + 2)
        src, tgt = [w[0] for w in words], [rng.choice(("", "", "wa", "ki")) + w[1] for w in words]
        if rng.random() < 0.4:
            name = self._word("bdgklmnrst", 4).title()
            src.append(name)
            tgt.append(f"u{name}")
        rng.shuffle(tgt)
        return " ".join(src) + ".", " ".join(tgt) + "."

    def sides(self, size):
        pairs = [self.pair() for _ in range(size)]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]

    def documents(self, count, size=15):
        """The texts of each side, a sentence a line."""
        both = [self.sides(size) for _ in range(count)]
        return [["\n".join(sides[side]) for sides in both] for side in (0, 1)]


@pytest.fixture
def languages():
    return Languages()


@pytest.fixture(scope="session")
def articles():
    """The demo's English and Kiswahili news."""
    path = Path(__file__).parents[2] / "afrocorpus/recipe/demo_site/articles.toml"
    every = tomllib.loads(path.read_text(encoding="utf-8"))["article"]
    return [article for article in every if "en" in article and "sw" in article]
