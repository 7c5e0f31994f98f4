from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.commands.declaration import Help, Inputs, Job, Language, Output, Summary, command
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import flat, language_column, text_columns, with_columns
from afrocorpus.errors import InputError
from afrocorpus.identification import Identifier, load_identifier
from afrocorpus.identification.fasttext_models import FastTextIdentifier
from afrocorpus.identification.switching import kept_with_switching
from afrocorpus.identification.verdicts import matching
from afrocorpus.languages import UNDETERMINED, language_name

_LANGUAGES_SHOWN = 15
_FOUND = "texts in "


@command
def langid(
    job: Job,
    inputs: Inputs,
    output: Output,
    *,
    keep: Annotated[Sequence[Language], Help("Reject records in other languages.", "L,L")] = (),
    among: Annotated[Sequence[Language], Help("Choose only among these languages.", "L,L")] = (),
    model: Annotated[Path | None, Help("A fastText model to use instead of ours.", "FILE")] = None,
) -> Summary:
    """Identify each record's language, adding lang, lang_score and, if mixed, lang_shares.

    Example: afrocorpus langid pages --keep zul,xho -o nguni
    """
    identifier = FastTextIdentifier(model) if model else load_identifier(job.profiles)
    _check_known(identifier.languages, among, "--among", model)
    _check_known(identifier.languages, keep, "--keep", model)
    for code in keep if among else ():
        if not matching((UNDETERMINED, *among), (code,)).any():
            raise InputError(f"--keep names {code}, which --among rules out. Add it to --among.")
    stage = partial(_identified, identifier=identifier, keep=keep, among=among)
    found = job.run(job.read(inputs), [stage], output).taken(_FOUND)
    job.summary.tables["Languages"] = [
        {"lang": code, "name": language_name(code), "texts": count, "share": count / found.total()}
        for code, count in found.most_common(_LANGUAGES_SHOWN)
    ]
    if len(found) > _LANGUAGES_SHOWN:
        job.summary.notes.append(f"Rarer languages, not listed: {len(found) - _LANGUAGES_SHOWN}.")
    return job.summary


def _check_known(
    known: tuple[str, ...], codes: Sequence[str], option: str, model: Path | None
) -> None:
    for code in codes:
        if not matching(known, (code,)).any():
            teach = f"afrocorpus learn TEXT --lang {code} -o profiles"
            raise InputError(
                f"{option} names {code} ({language_name(code)}), which "
                + (f"{model} has no label for." if model else "the identifier does not know.")
                + ("" if model else f" Teach it with `{teach}`, then add --profiles profiles.")
            )


def _texts(records: pa.Table) -> dict[str, list[str]]:
    """For each language column, the columns of text that it describes."""
    described: dict[str, list[str]] = {}
    for name in text_columns(records.column_names):
        described.setdefault(language_column(name), []).append(name)
    return described


def _identified(
    batch: Batch,
    identifier: Identifier | FastTextIdentifier,
    keep: Sequence[str],
    among: Sequence[str],
) -> Batch:
    records = batch.records
    unwanted, value = np.zeros(len(records), bool), np.zeros(len(records))
    for column, names in _texts(records).items():
        texts = flat(records[names[0]])
        for name in names[1:]:
            parts = texts, flat(records[name])
            texts = pc.binary_join_element_wise(*parts, "\n", null_handling="replace")
        verdicts = identifier.identify(texts, among)
        labels, scores = verdicts.labels, verdicts.scores
        if keep:
            kept_labels, kept_scores = (
                kept_with_switching(identifier, texts, verdicts, keep)
                if isinstance(identifier, Identifier)
                else verdicts.kept_as(keep)
            )
            other = kept_labels < 0
            labels, scores = (
                np.where(other, labels, kept_labels),
                np.where(other, scores, kept_scores),
            )
            unwanted, value = unwanted | other, np.where(other, scores, value)
        added = {
            column: pa.array(verdicts.languages).take(labels),
            f"{column}_score": scores.round(3),
            f"{column}_shares": verdicts.shares,
        }
        # What the user said is kept, but not what an earlier run of this command found.
        stated = pc.if_else(pc.equal(records[column], UNDETERMINED), None, records[column])
        if stated.null_count < len(stated) and f"{column}_score" not in records.column_names:
            added[f"declared_{column}"] = stated
        records = with_columns(records, **added)
        for label, count in zip(*np.unique(labels, return_counts=True), strict=True):
            batch = batch.with_change(_FOUND + verdicts.languages[label], count)
    return batch.with_records(records).reject(unwanted, "language", value=value)
