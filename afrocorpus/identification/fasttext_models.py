"""Any fastText identifier, such as GlotLID, OpenLID or lid.176, behind the same interface."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from afrocorpus.errors import InputError
from afrocorpus.identification.ranking import PLACES, empty_ranking
from afrocorpus.identification.verdicts import Verdicts, matching
from afrocorpus.languages import UNDETERMINED, find
from afrocorpus.text.buffers import Texts

_ADDRESS = r"[!-~]*(://|@|www\.)[!-~]*"
_NO_LANGUAGE = ("und", "zxx")
# lid.176 names languages as Wikipedia does, and ISO 639 gives `als` to Tosk Albanian.
_WIKIPEDIA_CODES = {"als": "gsw", "bh": "bho"}


class FastTextIdentifier:
    def __init__(self, path: Path) -> None:
        try:
            import fasttext
        except ImportError:
            raise InputError("--model needs fastText: pip install fasttext-community") from None
        if not path.is_file():
            raise InputError(f"{path} is not a file. --model takes a fastText .bin or .ftz file.")
        try:
            self._model = fasttext.load_model(str(path))
            self._model.predict(["a"])
        except (ValueError, RuntimeError, MemoryError) as error:
            raise InputError(f"{path} is not a whole fastText classifier: {error}") from None
        self._path = path
        prefix = self._model.f.getArgs().label
        codes = {label: code_of(label.removeprefix(prefix)) for label in self._model.get_labels()}
        self.languages = tuple(dict.fromkeys([UNDETERMINED, *codes.values()]))
        self._label_of = {label: self.languages.index(code) for label, code in codes.items()}

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A model cannot be pickled, so a worker on another machine opens the file itself."""
        return FastTextIdentifier, (self._path,)

    def identify(self, texts: Texts, among: Sequence[str] = ()) -> Verdicts:
        allowed = matching(self.languages, tuple(among) or self.languages)
        lines = pc.replace_substring_regex(texts.fill_null(""), rf"{_ADDRESS}|[\n\r]", " ")
        ranking = empty_ranking(len(lines))
        ranking.letters[:] = pc.count_substring_regex(lines, r"\pL").to_numpy()
        for row, line in enumerate(lines.to_pylist()):
            totals = np.zeros(len(self.languages))
            for label, chance in zip(
                *self._model.predict(line, -1 if among else PLACES), strict=True
            ):
                totals[self._label_of[label]] += chance
            if among:
                totals = totals * allowed / max(float(totals @ allowed), 1e-30)
            best = np.argsort(-totals)[:PLACES]
            ranking.labels[row, : len(best)], ranking.chances[row, : len(best)] = best, totals[best]
        ranking.shares[:, 0] = 1
        return Verdicts(self.languages, ranking)


def code_of(label: str) -> str:
    """Our code for a label. One that names no language we can find stays as it is."""
    if label.partition("_")[0] in _NO_LANGUAGE:
        return UNDETERMINED
    return find(_WIKIPEDIA_CODES.get(label, label)) or label
