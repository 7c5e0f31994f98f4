"""One file as an output, under the same rules as any other."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from afrocorpus.corpus.manifest import read_manifest
from afrocorpus.corpus.staging import check_replaceable, refuse_existing, staged
from afrocorpus.errors import InputError
from afrocorpus.formats.writing import Provenance, named_path


@contextmanager
def drafting(output: Path, provenance: Provenance, overwrite: bool) -> Iterator[Path]:
    """Where to write what becomes `output` once the block has ended."""
    output = named_path(output)
    for folder in output.resolve().parents:
        if manifest := read_manifest(folder):
            raise InputError(
                f"{output} would lie inside the {'corpus' if 'files' in manifest else 'folder'} "
                f"{folder.name}, which holds only what may be published. Write it beside that."
            )
    with staged(output) as staging:
        check_replaceable(output, as_folder=False, inputs=provenance.input_paths)
        if not overwrite:
            refuse_existing(output, provenance.step)
        yield staging.folder
        staging.commit()
