import errno
from pathlib import Path

import pytest

from afrocorpus.corpus import shards, store
from afrocorpus.formats import files, parts


@pytest.fixture
def rows(cli, monkeypatch):
    """Records in `in.jsonl` that fill several shards of each split, by several writes each."""
    monkeypatch.setattr(files, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(parts, "BATCH_BYTES", 2000)
    monkeypatch.setattr(store, "SHARD_BYTES", 8000)
    rows = [{"text": f"Habari ya {n}", "split": "train" if n % 3 else "dev"} for n in range(1500)]
    cli.write("in.jsonl", rows)
    return rows


def test_shards_written_at_once_equal_those_written_in_turn(cli, rows):
    for workers in (1, 4):
        cli.ok("convert", "in.jsonl", "-o", f"by-{workers}", "--workers", workers)
    one, four = ({p.name: p.read_bytes() for p in Path(f"by-{n}/data").iterdir()} for n in (1, 4))
    assert len(one) > 10 and one == four
    by_split = sorted(rows, key=lambda row: row["split"])
    assert [row["text"] for row in cli.records("by-4")] == [row["text"] for row in by_split]


@pytest.mark.parametrize("last_words", ["ya 1", "ya 700", "ya 1499"])
def test_a_write_that_fails_on_another_thread_fails_the_command(cli, rows, monkeypatch, last_words):
    append = shards._append

    def failing(writer, table):
        if f"Habari {last_words}" in table["text"].to_pylist():
            raise OSError(errno.ENOSPC, "No space left on device")
        append(writer, table)

    monkeypatch.setattr(shards, "_append", failing)
    result = cli("convert", "in.jsonl", "-o", "out", "--workers", 4)
    assert result.code == 1 and "space" in result.err
    assert not Path("out").exists()
