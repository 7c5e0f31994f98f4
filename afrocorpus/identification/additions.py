"""What `learn` adds to the identifier: a language's words and their counts.

Counts, unlike the tables made from them, mean the same to every later model.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from afrocorpus.errors import InputError
from afrocorpus.identification.estimation import estimate_column
from afrocorpus.identification.model import Background, Column
from afrocorpus.identification.vocabulary import vocabulary_of
from afrocorpus.languages import resolve

FORMAT = 1
ENDING = ".words.json"
_PRIOR = 1.5  # Whoever teaches a language expects to meet it.


@dataclass(frozen=True)
class Addition:
    code: str
    script: str
    words: dict[str, int]

    def column(self, background: Background) -> Column:
        counts = np.fromiter(self.words.values(), np.int64)
        tokens = pa.array(list(self.words), pa.string())
        vocabulary = vocabulary_of(tokens, counts, background.letters)
        if not len(vocabulary.keys):
            raise InputError(f"There are no words to learn {self.code} from.")
        return estimate_column(self.code, self.script, [vocabulary], background, _PRIOR)

    def save(self, folder: Path) -> None:
        content = {"format": FORMAT, "lang": self.code, "script": self.script, "words": self.words}
        text = json.dumps(content, ensure_ascii=False, indent=0) + "\n"
        (folder / f"{self.code}{ENDING}").write_text(text, encoding="utf-8", newline="\n")


def read_additions(folder: Path) -> list[Addition]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. --profiles takes one that learn wrote.")
    paths = sorted(folder.glob(f"*{ENDING}"))
    return [_read(path) for path in paths if not path.name.startswith(".")]


def added_columns(folder: Path, background: Background) -> list[Column]:
    return [addition.column(background) for addition in read_additions(folder)]


def _read(path: Path) -> Addition:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise InputError(f"{path} was written by a newer afrocorpus. Upgrade to read it.")
        words = content["words"]
        if not all(type(count) is int and 0 < count < 1 << 53 for count in words.values()):
            raise ValueError("each count must be a whole number above 0")
        return Addition(resolve(content["lang"]), str(content["script"]), words)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({error}). Run learn again to remake it.") from None
