import json
import random
from collections import Counter

import pyarrow as pa
import pytest

from afrocorpus.formats import jsonl

# Among them, characters that share a first or last byte with one that is escaped.
PIECES = [*'"\\\n\t\x00\x1f\x7f\x85\u2028\u2029\u2027\u20a8\u1285\u12a8’Å¨ a𞤀', ""]


@pytest.mark.parametrize("scanned", [1, 2, 7, 1 << 18])
def test_escapes_equal_pythons_wherever_the_scan_is_cut(monkeypatch, scanned):
    monkeypatch.setattr(jsonl, "_SCANNED_BYTES", scanned)
    chance = random.Random(scanned)
    texts = ["".join(chance.choices(PIECES, k=chance.randrange(5))) for _ in range(300)]
    column = pa.chunked_array([texts[:100], [None], texts[100:]])[3:]
    expected = "".join(
        json.dumps({"text": t}, ensure_ascii=False) + "\n" for t in column.to_pylist()
    )
    for separator in "\x85\u2028\u2029":
        expected = expected.replace(separator, json.dumps(separator)[1:-1])
    assert bytes(jsonl.encode(pa.table({"text": column}), ".jsonl", Counter())).decode() == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"text": "a", "\xed\xa0\x80": 1}', "not UTF-8"),
        (b'{"text": "a"} \xe1\x88', "not UTF-8"),
        (rb'{"text": "\ud83d"}', "half of a character"),
        (rb'{"text": "a", "tags": ["\uDC00"]}', "half of a character"),
    ],
)
def test_broken_unicode_is_refused_by_its_line(cli, line, cause):
    given = cli.write("in.jsonl", b'{"text": "Habari"}\n' + line + b"\n")
    message = cli.refused("convert", given, "-o", "out.jsonl")
    assert "line 2" in message
    assert cause in message
