from pathlib import Path
from typing import Annotated

from afrocorpus.commands.declaration import Help, Inputs, Job, Summary, command
from afrocorpus.commands.modelling import counted
from afrocorpus.languages import UNDETERMINED
from afrocorpus.tokenization.bpe import SMALLEST_VOCABULARY, suitable_vocabulary, train_bpe
from afrocorpus.tokenization.export import save_tokenizer
from afrocorpus.tokenization.sampling import balanced_sample, language_sizes

_VOCAB_SIZE = Help(
    "The most pieces; left out, a number that suits the text.", "N", SMALLEST_VOCABULARY, 1_000_000
)


@command
def tokenizer(
    job: Job,
    inputs: Inputs,
    output: Annotated[Path, Help("A folder for the tokenizer.", "DIR")],
    *,
    vocab_size: Annotated[int | None, _VOCAB_SIZE] = None,
) -> Summary:
    """Train a tokenizer that loses no text, on a language-balanced sample of train.

    Example: afrocorpus tokenizer zulu xhosa -o nguni-tokenizer --vocab-size 8000
    """
    from afrocorpus.tokenization.fertility import tokens_per_word

    records, summary = job.for_learning(job.read(inputs)), job.summary
    with job.staging(output, "tokenizer") as staging:
        corpus = counted(records, summary)
        sizes = language_sizes(corpus)
        sample = balanced_sample(corpus, sizes, job.seed)
        trained = train_bpe(sample, vocab_size or suitable_vocabulary(sample.size), job.workers)
        save_tokenizer(trained, staging.folder)
        summary.tables["Tokens per word"] = tokens_per_word(
            trained, corpus, job.languages, job.workers
        )
    if UNDETERMINED in sizes and len(inputs) > 1:
        summary.notes.append(
            "Text that states no language counted as one language. To balance the inputs, give "
            "each its own with convert --lang."
        )
    fewer = vocab_size and len(trained) < vocab_size
    why = f": the text is too small to give {vocab_size:,}" if fewer else ""
    summary.notes.append(f"The tokenizer has {len(trained):,} pieces{why}.")
    return summary
