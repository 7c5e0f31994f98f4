import re
from functools import partial
from typing import Annotated

import numpy as np

from afrocorpus.commands.declaration import Help, Inputs, Job, Output, Summary, command
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import SPLITS, with_columns
from afrocorpus.duplicates.grouping import of_whole_input, relations
from afrocorpus.duplicates.holding_out import Assignment, assignment
from afrocorpus.duplicates.tables import NOBODY
from afrocorpus.engine import Resolve
from afrocorpus.errors import InputError, suggestion


def _shares(ratio: str) -> list[float]:
    parts = re.split(r"\s*[:/,\s]\s*", ratio.replace("%", "").strip())
    numeric = all(re.fullmatch(r"\d+\.?\d*|\.\d+", part) for part in parts)
    if len(parts) not in (2, 3) or not numeric or not any(map(float, parts)):
        raise InputError(
            f"--ratio takes the shares of train, dev and test, as in 70:10:20, not {ratio}."
        )
    shares = [float(part) for part in parts]
    return shares if len(shares) == 3 else [shares[0], 0, shares[1]]


_RATIO = Help("Train, dev and test; two numbers are train and test.", check=_shares)


@command
def split(
    job: Job,
    inputs: Inputs,
    output: Output,
    *,
    ratio: Annotated[str, _RATIO] = "70:10:20",
    group: Annotated[
        str | None, Help("Keep records with one value here together.", "COLUMN")
    ] = None,
    anew: Annotated[bool, Help("Forget the splits that the records have.")] = False,
) -> Summary:
    """Divide records into train, dev and test, with no leak between them.

    Duplicates, either side of a pair, a document's sentences and a verse in all languages stay
    together. A record that has a split keeps it, or is rejected if it leaks dev or test text.

    Example: afrocorpus split pairs -o ready --ratio 80:10:10
    """
    shares, records = _shares(ratio), job.read(inputs)
    if group and group not in records.columns:
        raise InputError(f"There is no column {group}. {suggestion(group, records.columns)}")
    with job.writing(output) as destination, job.scratch(destination) as scratch:
        batches = Resolve(
            job.map(records, _unsplit) if anew else job.map(records),
            partial(relations, group=group),
            lambda found: assignment(of_whole_input(found, scratch), shares, job.seed),
        )
        destination.write_all(batches)
    _describe(batches.resolution, shares, job.summary)
    return job.summary


def _unsplit(batch: Batch) -> Batch:
    return batch.with_records(with_columns(batch.records, split=None))


def _describe(result: Assignment, shares: list[float], summary: Summary) -> None:
    counts = np.bincount(result.ranks[result.leaks == NOBODY], minlength=len(SPLITS))
    summary.tables["Splits"] = [
        {"split": name, "records": int(count), "share": float(count / counts.sum())}
        for name, count in zip(SPLITS, counts, strict=True)
    ]
    if result.documents_were_cut:
        summary.notes.append("Documents too long to fit a split were cut into runs of sentences.")
    if np.abs(counts / counts.sum() - np.array(shares) / sum(shares)).max() > 0.05:
        summary.notes.append(f"The shares differ from --ratio, since {_obstacle(result)}.")
    elif empty := [
        name for name, n, due in zip(SPLITS, counts, shares, strict=True) if due > n == 0
    ]:
        summary.notes.append(f"No record is in {' or '.join(empty)}, since {_obstacle(result)}.")


def _obstacle(result: Assignment) -> str:
    if result.kept_splits:
        return f"{result.kept_splits:,} records kept the split that they had (--anew forgets it)"
    if (largest := np.bincount(result.groups).max()) > 1:
        return f"records that belong together stay together (up to {largest:,} of them)"
    return "there are too few records"
