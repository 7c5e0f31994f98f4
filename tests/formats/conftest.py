"""What the tests of several formats share."""

import io
import random
import zipfile
from contextlib import suppress

import pytest

from afrocorpus.errors import InputError
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.reading import Records

PIECES = [*"<>&\"'\n\r\t =_-#*:[]/\\\x00\x0b\x1b\x85\u2028\ufffe\ufeff", "  ", "\r\n", "]]>", "007"]
PIECES += ["_x000D_", "_x0041", "_x005F_", "&amp;", "=1+1", "NA", "ọ́", "ሰላም።", "𞤀", "ng'ombe"]


def _damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        at, other = (chance.randrange(len(content) + 1) for _ in range(2))
        new = [
            b"",
            chance.randbytes(1),
            chance.choice(PIECES).encode(),
            content[other : other + 40],
        ]
        new += [b"9" * chance.choice([1, 30]), b"x"]
        content[at : at + chance.choice([0, 1, 1, 8, 60])] = chance.choice(new)
    return bytes(
        content[: chance.randrange(len(content) + 1)] if chance.random() < 0.1 else content
    )


def _zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def zipped():
    return _zipped


@pytest.fixture
def unzipped():
    return _unzipped


@pytest.fixture
def fuzz():
    """Reads damaged copies of a file. Any error but an InputError fails the test."""

    def read(name, content, rounds=150):
        content = content.encode() if isinstance(content, str) else content
        survivors = 0
        for seed in range(rounds):
            chance = random.Random(seed)
            if content.startswith(b"PK") and seed % 4:
                members = _unzipped(content)
                [part] = chance.choices(list(members), list(map(len, members.values())))
                copy = _zipped(members | {part: _damaged(members[part], chance)})
            else:
                copy = _damaged(content, chance)
            with suppress(InputError):
                for batch in Records([InputFile.of(name, copy)], ReadOptions()):
                    batch.records.validate(full=True)
                survivors += 1
        assert survivors, "the damage should leave some copies readable"

    return read


@pytest.fixture
def awkward_pairs():
    """Pairs whose every cell is full of what formats treat specially."""
    chance = random.Random(1)

    def text():
        return "".join(chance.sample([*chance.choices(PIECES, k=6), "w"], 7))

    return [
        {
            "id": f"{number:03}",
            "src": text(),
            "tgt": text(),
            "src_lang": chance.choice(["eng", "swh", "swa"]),
            "tgt_lang": chance.choice(["zul", "dwr_Ethi", "eng", "und"]),
            "score": chance.choice([None, 1.0, chance.random()]),
            "src_index": [number, number + 1],
            "note": chance.choice([None, 'a <b> & "c"\r\n', "12"]),
            "source": "awkward",
            "url": None,
            "license": "CC-BY-4.0",
            "split": chance.choice([None, "train", "test"]),
        }
        for number in range(300)
    ]
