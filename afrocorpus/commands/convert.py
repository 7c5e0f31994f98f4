from functools import partial
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.commands.declaration import Help, Inputs, Job, Language, Output, Summary, command
from afrocorpus.corpus.batch import Batch, Stage
from afrocorpus.corpus.ids import child_ids
from afrocorpus.corpus.records import Kind, kind_of, with_columns
from afrocorpus.errors import InputError
from afrocorpus.formats.files import Unit
from afrocorpus.languages import Profiles


@command
def convert(
    job: Job,
    inputs: Inputs,
    output: Output,
    *,
    unit: Annotated[Unit | None, Help("What one record is; for .txt, a line unless told.")] = None,
    sentences: Annotated[bool, Help("Split documents into sentences.")] = False,
    source: Annotated[str | None, Help("A name for where the text came from.", "NAME")] = None,
    license: Annotated[str | None, Help("The licence of records that state none.", "ID")] = None,
    src_lang: Annotated[Language | None, Help("The first language of pairs.", "L")] = None,
    tgt_lang: Annotated[Language | None, Help("The second language of pairs.", "L")] = None,
) -> Summary:
    """Read any supported files and write them in another format.

    Example: afrocorpus convert news.csv stories/ --lang hau -o hausa
    """
    stages: list[Stage] = []
    if src_lang or tgt_lang:
        stages.append(_if_pairs)
    if source or license:
        stages.append(partial(_credited, source=source, license=license))
    if sentences:
        stages.append(partial(_as_sentences, profiles=job.languages))
    return job.run(
        job.read(inputs, unit=unit, src_lang=src_lang, tgt_lang=tgt_lang), stages, output
    )


def _if_pairs(batch: Batch) -> Batch:
    if (kind := kind_of(batch.records.column_names)) is not Kind.PAIR:
        raise InputError(
            f"--src-lang and --tgt-lang are for pairs, and these are {kind} records. To pair two "
            "files, use align --by line. To pair two columns, add --column src=NAME --column "
            "tgt=NAME. Otherwise use --lang."
        )
    return batch


def _credited(batch: Batch, source: str | None, license: str | None) -> Batch:
    records = with_columns(batch.records, source=source) if source else batch.records
    if license:
        records = with_columns(records, license=records["license"].fill_null(license))
    return batch.with_records(records)


def _as_sentences(batch: Batch, profiles: Profiles) -> Batch:
    from afrocorpus.corpus.sentences import sentences_of

    names = batch.records.column_names
    if kind_of(names) is Kind.VERSE or "text" not in names or "tokens" in names:
        raise InputError(f"--sentences splits documents, and these are {kind_of(names)} records.")
    split = sentences_of(batch.records, "text", profiles)
    parents = pc.list_parent_indices(split).to_numpy()
    numbers = np.arange(len(parents)) - np.searchsorted(parents, parents)
    records = batch.records.drop_columns("text").take(parents)
    records = records.add_column(1, "text", split.flatten().cast(pa.string()))
    ids = child_ids(records["id"], numbers)
    empty = pc.equal(pc.list_value_length(split), 0)
    return batch.reject(empty, "empty").with_records(
        with_columns(records, id=ids, parent_id=records["id"])
    )
