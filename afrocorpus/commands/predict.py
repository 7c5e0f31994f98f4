import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any

import pyarrow as pa

from afrocorpus.commands.declaration import Help, Job, Output, Summary, command_sharing
from afrocorpus.commands.modelling import require_torch
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, with_columns
from afrocorpus.errors import InputError
from afrocorpus.languages import UNDETERMINED
from afrocorpus.tokenization.texts import are_instructions, modelled_texts, prompts

Generate = Callable[[Sequence[str], Sequence[str]], list[str | None]]


@command_sharing("lang", "split", "column", "encoding", "overwrite", "seed", "workers")
def predict(
    job: Job,
    model: Annotated[str, Help("A run, or any Hugging Face causal model.", "MODEL")],
    text: Annotated[Sequence[str], Help("Texts to continue, or instructions to follow.")] = (),
    *,
    input: Annotated[Any, Help("Records to add a prediction to.", "IN")] = None,
    output: Output | None = None,
    max_tokens: Annotated[int, Help("The most tokens to write.", "N", least=1)] = 200,
    temperature: Annotated[float, Help("Above 0, sample instead of choosing.", "T", 0, 10)] = 0,
) -> Summary:
    """Continue a text, or follow an instruction if the model was trained on instructions.

    Example: afrocorpus predict model "Tafsiri kutoka Kiingereza hadi Kiswahili: Good morning."
    """
    if bool(text) == (input is not None) or (input is None) != (output is None):
        raise InputError("Give either texts after the model, or both --input IN and -o OUT.")
    records = None if input is None else job.read(input)
    if records is not None and not (records.kind is Kind.INSTRUCTION or "text" in records.columns):
        raise InputError(f"predict takes documents or instructions, not {records.kind} records.")
    require_torch("predict")
    from afrocorpus.evaluation.decoding import generate, seed_sampling
    from afrocorpus.evaluation.hardware import detect_hardware
    from afrocorpus.evaluation.models import load_model

    trained = load_model(model, detect_hardware(job.workers))
    seed_sampling(job.seed)
    answer = partial(generate, trained, max_tokens=max_tokens, temperature=temperature)
    if records is not None and output is not None:
        # On one thread, so that sampling repeats; torch spreads each step over the cores.
        with job.writing(output) as destination:
            destination.write_all(_predicted(batch, answer) for batch in records)
        return job.summary
    texts = [_stored_form(given) for given in text]
    languages = [job.lang or UNDETERMINED] * len(texts)
    for given, result in zip(texts, answer(texts, languages), strict=True):
        if result is None:
            raise InputError(f"An instruction is over the model's {trained.context} tokens.")
        job.summary.answers.append(result if trained.follows_instructions else given + result)
    return job.summary


def _stored_form(text: str) -> str:
    try:
        return unicodedata.normalize("NFC", text.encode().decode())
    except UnicodeError:
        raise InputError("A text is not valid Unicode. Put it in a file for --input.") from None


def _predicted(batch: Batch, answer: Generate) -> Batch:
    records = batch.records
    texts = prompts(records) if are_instructions(records) else records["text"]
    languages = modelled_texts(records)["lang"].to_pylist()
    predictions = pa.array(answer(texts.to_pylist(), languages), pa.string())
    batch = batch.with_records(with_columns(records, prediction=predictions))
    return batch.reject(predictions.is_null(), "longer_than_context")
