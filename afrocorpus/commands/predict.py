import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any

from afrocorpus.commands import predictors
from afrocorpus.commands.declaration import Help, Job, Language, Output, Summary, command_sharing
from afrocorpus.commands.modelling import purpose_of_model
from afrocorpus.errors import InputError
from afrocorpus.evaluation.purposes import DESCRIPTIONS

_MOST = Help("The most tokens to write; else 200, or a translator's context.", "N", least=1)


@command_sharing("lang", "split", "column", "encoding", "profiles", "overwrite", "seed", "workers")
def predict(
    job: Job,
    model: Annotated[str, Help("A run, or a Hugging Face model.", "MODEL")],
    text: Annotated[Sequence[str], Help("Texts to continue, translate, fill or classify.")] = (),
    *,
    input: Annotated[Any, Help("Records to add a prediction to, or to translate.", "IN")] = None,
    output: Output | None = None,
    src_lang: Annotated[Language | None, Help("Translate from this language.", "L")] = None,
    tgt_lang: Annotated[Language | None, Help("Translate into this language.", "L")] = None,
    beams: Annotated[int, Help("The width of a translator's search.", "N", 1, 64)] = 5,
    max_tokens: Annotated[int | None, _MOST] = None,
    temperature: Annotated[float, Help("Above 0, a causal model samples.", "T", 0, 10)] = 0,
) -> Summary:
    """Use a model: continue a text, follow an instruction, translate, fill a <mask> or classify.

    With --input, each record gains a prediction, and a translator makes pairs of documents.

    Example: afrocorpus predict model "Good morning." --src-lang eng --tgt-lang wal
    """
    if bool(text) == (input is not None) or (input is None) != (output is None):
        raise InputError("Give either texts after the model, or both --input IN and -o OUT.")
    texts = [_stored_form(given) for given in text]
    records = None if input is None else job.read(input)
    purpose = purpose_of_model("predict", model)
    if purpose not in predictors.BY_PURPOSE:
        raise InputError(f"{model} is {DESCRIPTIONS[purpose]}. Give it one with train --from.")
    if (src_lang or tgt_lang) and purpose != "translate":
        raise InputError(f"{model} is {DESCRIPTIONS[purpose]}: drop --src-lang and --tgt-lang.")
    if temperature and purpose != "lm":
        raise InputError(f"{model} is {DESCRIPTIONS[purpose]}: drop --temperature.")
    options = predictors.Options(src_lang, tgt_lang, beams, max_tokens, temperature)
    kind = predictors.BY_PURPOSE[purpose]
    if (
        records is not None
        and records.kind not in kind.also_takes
        and "text" not in records.columns
    ):
        raise InputError(f"{model} takes {kind.takes}, not {records.kind} records.")
    predictor = kind(job, model, options)
    if records is None or output is None:
        job.summary.answers += predictor.answers(texts)
        return job.summary
    # On one thread, so that sampling repeats; torch spreads each step over the cores.
    with job.writing(output) as destination:
        destination.write_all(map(predictor.predicted, records))
    return job.summary


def _stored_form(text: str) -> str:
    try:
        return unicodedata.normalize("NFC", text.encode().decode())
    except UnicodeError:
        raise InputError("A text is not valid Unicode. Put it in a file for --input.") from None
