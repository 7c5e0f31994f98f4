"""The languages that the user declares, held against what the text looks like."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.alignment.sides import OTHER_LANGUAGE
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import flat, with_columns
from afrocorpus.errors import InputError
from afrocorpus.identification import Identifier, other_languages, wrong_language_message
from afrocorpus.identification.relatives import sisterhood
from afrocorpus.languages import UNDETERMINED, Profiles
from afrocorpus.text.sentences import split_sentences

_SAMPLE = 300


def identified(records: pa.Table, wanted: Sequence[str], identifier: Identifier) -> pa.Table:
    """Records that state no language get the wanted one that they look like, if any."""
    unstated = flat(pc.equal(records["lang"], UNDETERMINED))
    if not unstated.true_count:
        return records
    verdicts = identifier.identify(records["text"].filter(unstated))
    labels = verdicts.kept_as(wanted)[0]
    codes = pa.array(verdicts.languages).take(np.where(labels < 0, verdicts.labels, labels))
    unknown = [code for code in wanted if not identifier.knows_well(code)]
    if len(unknown) == 1:
        codes = pc.if_else(labels < 0, unknown[0], codes)
    return with_columns(records, lang=pc.replace_with_mask(flat(records["lang"]), unstated, codes))


def checked(
    side: pa.Table, option: str, identifier: Identifier, each: bool
) -> tuple[Batch, str | None]:
    """Refuse a side that is mostly in another language, or remark on it if that is a close one.

    With `each`, single records in other languages, close ones apart, are rejected.
    """
    declared, texts = side["lang"][0].as_py(), side["text"]
    texts = texts if each else _sample(texts)
    others = other_languages(identifier, texts, declared)
    counts = others.counts()
    # Rejecting most of a side would decide what the evidence may be too thin to say.
    is_doubted = 2 * counts.total() > len(texts)
    if is_doubted and not wrong_language_message(declared, counts, len(texts)):
        # A side is often one long document, whose sentences are the evidence.
        texts = _sample(split_sentences(texts, Profiles().get(UNDETERMINED)).flatten())
        counts = other_languages(identifier, texts, declared).counts()
    strangers = [code for code in counts if sisterhood(code) != sisterhood(declared)]
    message = wrong_language_message(declared, counts, len(texts), option)
    if message and counts.most_common(1)[0][0] in strangers:
        raise InputError(
            f"{side['source'][0]}: {message}\nIf {declared} is right, teach it with `afrocorpus "
            f"learn TEXT --lang {declared} -o DIR`, and add --profiles DIR."
        )
    if is_doubted or not each:
        return Batch(side), message
    foreign = pc.is_in(others.codes, pa.array(strangers, pa.string()))
    rejected = Batch(side).reject(foreign, OTHER_LANGUAGE, value=others.scores, detail=others.codes)
    return rejected, None


def _sample(texts: pa.Array) -> pa.Array:
    return texts.take(np.arange(0, len(texts), len(texts) // _SAMPLE + 1))
