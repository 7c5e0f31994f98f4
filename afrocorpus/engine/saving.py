"""Each part of a job writes its own shards and a receipt, and is never done twice."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.places import children, filling, unique
from afrocorpus.corpus.receipts import Receipt
from afrocorpus.corpus.staging import PART_PREFIX
from afrocorpus.corpus.store import CorpusWriter, ShardWriter
from afrocorpus.corpus.summary import Summary
from afrocorpus.engine.threads import Threads, map_on
from afrocorpus.formats.writing import Destination

if TYPE_CHECKING:
    from afrocorpus.engine.mapping import Mapped


def save_parts(batches: "Mapped", destination: Destination) -> None:
    kept, rejected, summary = destination.kept, destination.rejected, destination.summary
    assert destination.saved and isinstance(kept, CorpusWriter)
    assert isinstance(rejected, CorpusWriter)
    # A command may write several inputs in turn, and what it has read so far tells them apart.
    folder, stem = destination.saved.state, f"{PART_PREFIX}{summary.read}"
    receipts = _receipts(folder, stem)
    if receipts:
        summary.notes.append(
            f"Continued an earlier run, which had finished {len(receipts):,} of "
            f"{len(batches.parts):,} parts."
        )
    threads = batches.engine.workers if isinstance(batches.engine, Threads) else 1
    saved = partial(_saved, folder / stem, threads)
    receipts |= batches.results(whole=saved, skipping=set(receipts))
    kept.map = rejected.map = partial(map_on, batches.engine)
    for _, receipt in sorted(receipts.items()):
        kept.adopt(receipt.kept)
        rejected.adopt(receipt.rejected)
        summary.read += receipt.read
        summary.written += sum(shard.records for shard in receipt.kept.shards)
        summary.rejected.update(receipt.rejected.counts["reasons"])
        summary.changed.update(receipt.changed)


def _receipts(folder: Path, stem: str) -> dict[int, Receipt]:
    return {
        int(name[1]): receipt
        for path in children(folder)
        if (name := re.fullmatch(rf"{stem}-(\d+)\.json", path.name))
        and (receipt := Receipt.load(path))
    }


def _saved(stem: Path, threads: int, number: int, batches: Iterator[Batch]) -> list[Receipt]:
    # A worker that was given up for dead may still be writing its own attempt.
    folder, counts = stem.with_name(unique(f"{stem.name}-{number:05}")), Summary()
    with (
        filling(folder) as drafts,
        closing(ShardWriter(drafts, of_rejections=False, threads=threads)) as kept,
        closing(ShardWriter(drafts, of_rejections=True, threads=threads)) as rejected,
    ):
        Destination(counts, kept, rejected, None, []).write_all(batches)
        contents = [writer.contents().moved(folder) for writer in (kept, rejected)]
    receipt = Receipt(folder.name, counts.read, dict(counts.changed), *contents)
    receipt.save(stem.with_name(f"{stem.name}-{number:05}.json"))
    return [receipt]
