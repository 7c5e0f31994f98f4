from functools import partial
from pathlib import Path
from typing import Annotated

from afrocorpus.commands.declaration import Help, Inputs, Job, Summary, command_sharing
from afrocorpus.commands.modelling import counted, require_torch
from afrocorpus.evaluation.held_out import is_marked, marks_found


@command_sharing("lang", "split", "column", "encoding", "workers")
def evaluate(
    job: Job, model: Annotated[Path, Help("A folder that train wrote.")], data: Inputs
) -> Summary:
    """Measure a model's bits per character and per byte, by language, on test (else dev).

    Example: afrocorpus evaluate model zulu
    """
    records, summary = job.read(data), job.summary
    require_torch("evaluate")
    from afrocorpus.evaluation.hardware import detect_hardware
    from afrocorpus.evaluation.models import load_model
    from afrocorpus.evaluation.packing import PACKED_ATTENTION
    from afrocorpus.evaluation.scoring import bits_by_language

    trained = load_model(model, detect_hardware(job.workers), PACKED_ATTENTION)
    split = job.split or next((name for name in ("test", "dev") if name in records.splits), None)
    corpus = counted(records.only(split), summary)
    if split:
        summary.notes.append(f"Scored the {split} split.")
    elif held_out := marks_found(model, corpus):
        corpus = corpus.where(partial(is_marked, held_out))
        if trained_on := summary.used - sum(map(len, corpus)):
            summary.rejected["not_held_out"] = trained_on
        summary.notes.append("Scored the records that train held out as dev.")
    else:
        summary.notes.append(
            "There is no test or dev split, so every record was scored. If the model was trained "
            "on them, the figures flatter it."
        )
    summary.tables["Bits (lower is better)"] = bits_by_language(trained, corpus)
    return summary
