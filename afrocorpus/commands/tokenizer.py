from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from afrocorpus.commands.declaration import Help, Inputs, Job, Summary, command
from afrocorpus.commands.modelling import Tables, counted
from afrocorpus.languages import UNDETERMINED
from afrocorpus.tokenization.bpe import SMALLEST_VOCABULARY, suitable_vocabulary, train_bpe
from afrocorpus.tokenization.counting import own_counter, token_counter
from afrocorpus.tokenization.export import save_tokenizer
from afrocorpus.tokenization.sampling import balanced_sample, language_sizes
from afrocorpus.tokenization.unigram import train_unigram

_VOCAB_SIZE = Help(
    "The most pieces; left out, a number that suits the text.", "N", SMALLEST_VOCABULARY, 1_000_000
)
_COMPARE = Help("Also count another tokenizer's tokens: a folder or a model's name.", "MODEL")


@command
def tokenizer(
    job: Job,
    inputs: Inputs,
    output: Annotated[Path, Help("A folder for the tokenizer.", "DIR")],
    *,
    vocab_size: Annotated[int | None, _VOCAB_SIZE] = None,
    algorithm: Annotated[Literal["bpe", "unigram"], Help("How pieces are chosen.")] = "bpe",
    compare: Annotated[Sequence[str], _COMPARE] = (),
) -> Summary:
    """Train a tokenizer that loses no text, on a language-balanced sample of train.

    Example: afrocorpus tokenizer zulu xhosa -o nguni-tokenizer --vocab-size 8000
    """
    from afrocorpus.tokenization.fertility import tokens_per_word

    records, summary = job.read(inputs), job.summary
    others = {name: token_counter(name, job.workers) for name in compare}
    with job.staging(output, "tokenizer") as staging:
        corpus = counted(job.for_learning(records.holding()), summary)
        sizes = language_sizes(corpus)
        sample = balanced_sample(corpus, sizes, job.seed, workers=job.workers)
        size = vocab_size or suitable_vocabulary(sample.size)
        if algorithm == "bpe":
            trained = train_bpe(sample, size, job.workers)
        else:
            trained = train_unigram(sample, size)
        save_tokenizer(trained, staging.folder)
        counters = {"tokens_per_word": own_counter(trained, job.workers)} | others
        rows = tokens_per_word(counters, Tables(records), job.languages)
        summary.tables["Tokens per word"] = rows
    if UNDETERMINED in sizes and len(inputs) > 1:
        summary.notes.append(
            "Text that states no language counted as one language. To balance the inputs, give "
            "each its own with convert --lang."
        )
    fewer = vocab_size and len(trained) < vocab_size
    why = f": the text is too small to give {vocab_size:,}" if fewer else ""
    summary.notes.append(f"The tokenizer has {len(trained):,} pieces{why}.")
    return summary
