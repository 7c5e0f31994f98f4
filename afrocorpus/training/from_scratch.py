"""The size and the tokenizer of a new model."""

from collections import Counter

from afrocorpus.tokenization.bpe import suitable_vocabulary, train_bpe
from afrocorpus.tokenization.sampling import balanced_sample
from afrocorpus.tokenization.tokenizer import Tokenizer
from afrocorpus.training.plan import Survey
from afrocorpus.training.presets import Preset, suitable_preset
from afrocorpus.training.request import Corpus, Request


def preset_and_tokenizer(
    train: Corpus, survey: Survey, request: Request
) -> tuple[Preset, Tokenizer]:
    sizes, threads = Counter(survey.language_bytes), request.threads
    preset = request.preset or suitable_preset(
        request.task, sizes.total(), request.bound, gpus=request.gpus, threads=threads
    )
    preset = request.changed(preset)
    if request.tokenizer is not None:
        return preset, request.tokenizer
    sample = balanced_sample(train, sizes, request.seed)
    suitable = min(suitable_vocabulary(sample.size), preset.most_vocabulary)
    return preset, train_bpe(sample, preset.vocabulary or suitable, threads)
