"""Any fastText identifier, such as GlotLID, OpenLID or lid.176, behind the same interface."""

import struct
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
_HEADER = struct.Struct("<iii60xi")  # Magic number, version, dimensions, labels.
_MAGIC = 793712314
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
        if not _is_whole(path):
            raise InputError(
                f"{path} is not a whole fastText classifier. If its download broke off, repeat it."
            )
        try:
            self._model = fasttext.load_model(str(path))
        except ValueError as error:
            raise InputError(f"fastText cannot read {path}: {error}") from None
        self._path = path
        prefix = self._model.f.getArgs().label
        codes = {label: code_of(label.removeprefix(prefix)) for label in self._model.get_labels()}
        self.languages = tuple(dict.fromkeys([UNDETERMINED, *codes.values()]))
        self._label_of = {label: self.languages.index(code) for label, code in codes.items()}

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A model cannot be pickled, so a worker on another machine opens the file itself."""
        return FastTextIdentifier, (self._path,)

    def identify(self, texts: Texts, among: Sequence[str] = ()) -> Verdicts:
        allowed = matching(self.languages, tuple(among))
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


def _is_whole(path: Path) -> bool:
    """Whether the file ends with its output matrix: fastText hangs on one that is cut short."""
    with path.open("rb") as file:
        magic, _, width, labels = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        if magic != _MAGIC or width < 1 or labels < 1:
            return False
        shape, plain = struct.pack("<qq", labels, width), 4 * labels * width
        file.seek(max(0, path.stat().st_size - plain - 1024 * width - 2048))
        tail = file.read()
    quantized = any(flags + shape in tail for flags in (b"\1\0", b"\1\1"))
    return quantized or tail[:-plain].endswith(shape)


def code_of(label: str) -> str:
    """Our code for a label. One that names no language we can find stays as it is."""
    if label.partition("_")[0] in _NO_LANGUAGE:
        return UNDETERMINED
    return find(_WIKIPEDIA_CODES.get(label, label)) or label
