"""Time and memory at ten times the input, and on inputs of an awkward shape. Linux only.

cd benchmarks && python -m sweep.growth [CASE ...]
"""

import argparse
import json
import resource
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import cost

from sweep.cases import CASES, Case
from sweep.inputs import Inputs
from sweep.interfaces import command_line

Record = dict[str, str]
Files = list[list[Record]]
Shape = Callable[[list[Record], float], Files]

_INPUT_OPTIONS = ("inputs", "corpus", "input", "data", "src", "tgt")
_TEXT_COLUMNS = ("text", "src", "tgt")
# The others read text. A crawl reads no files, and a network would take hours over these.
_READ_PAIRS, _READ_LABELS = ("clean_pairs", "build_instruct"), ("train_linear",)
_NO_ODD_INPUTS = ("crawl", "crawl_plain", "train", "evaluate")


def _with_texts(record: Record, text: Callable[[str], str]) -> Record:
    return record | {column: text(column) for column in _TEXT_COLUMNS if column in record}


def one_line(records: list[Record], share: float) -> Files:
    size = int(50e6 * share) // len(records[0].keys() & _TEXT_COLUMNS)

    def repeated(column: str) -> str:
        text = " ".join(record[column] for record in records).encode()
        return (text * (1 + size // len(text)))[:size].rpartition(b" ")[0].decode()

    return [[_with_texts(records[0], repeated)]]


def tiny_files(records: list[Record], share: float) -> Files:
    def numbered(number: int, record: Record) -> Record:
        return _with_texts(record, lambda column: f"{record[column]} {number}")

    return [[numbered(*one)] for one in enumerate(islice(cycle(records), int(100_000 * share)))]


def identical(records: list[Record], share: float) -> Files:
    return [[records[19]] * int(200_000 * share)]


def _records(name: str, option: str, inputs: Inputs) -> list[Record]:
    verses = inputs.verses.to_pylist()
    if name in _READ_PAIRS:
        languages = {"src_lang": "eng", "tgt_lang": inputs.lang}
        return [{"src": verse["src"], "tgt": verse["tgt"], **languages} for verse in verses]
    if name in _READ_LABELS:
        return [{"text": verse["tgt"], "label": verse["label"]} for verse in verses]
    return [{"text": verse["src" if option == "src" else "tgt"]} for verse in verses]


def _save(files: Files, folder: Path) -> None:
    folder.mkdir()
    for number, records in enumerate(files):
        is_plain = records[0].keys() == {"text"}
        lines = (
            row["text"] if is_plain else json.dumps(row, ensure_ascii=False) for row in records
        )
        path = folder / f"{number}.{'txt' if is_plain else 'jsonl'}"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def reshaped(name: str, inputs: Inputs, shape: Shape, share: float) -> Case:
    """The case, with a folder of that shape for each of its inputs."""
    case = CASES[name](inputs)
    options = {key: value for key, value in case.options.items() if key != "presplit"}
    for option in options.keys() & _INPUT_OPTIONS:
        records = _records(name, option, inputs)
        files = shape(records, share)
        if name in _READ_LABELS:
            files.append(records[::100])  # One class alone is refused.
        kind = "-".join(["english"] * (option == "src") + list(records[0]))
        options[option] = inputs.made(f"{shape.__name__}-{share}-{kind}", partial(_save, files))
    return replace(case, options=options)


def measured(case: Case, gigabytes: float) -> tuple[float, str]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (int(gigabytes * 1e9),) * 2)

    with TemporaryDirectory() as empty:
        try:
            found = cost(command_line(case, Path(empty)), cwd=empty, preexec_fn=cap)
        except ChildProcessError as error:
            return float("nan"), " ".join(str(error).partition("\n")[2].split())[-200:]
    return found.seconds, f"{found.seconds:6.1f} s{found.peak_megabytes:6.0f} MB"


def main() -> None:
    shapes = {shape.__name__: shape for shape in (one_line, tiny_files, identical)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", choices=CASES)
    parser.add_argument("--only", nargs="+", choices=["tenfold", *shapes])
    parser.add_argument("--script", default="Ethiopic")
    parser.add_argument("--scale", type=float, default=0.1, help="Of the smaller input.")
    parser.add_argument("--share", type=float, default=1, help="Of each odd input's full size.")
    parser.add_argument("--gigabytes", type=float, default=4, help="The cap on memory.")
    parser.add_argument("--folder", type=Path, help="Keep the inputs here, for the next run.")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        small = Inputs((given.folder or Path(scratch)).resolve(), given.script, 0)
        for name in given.cases or CASES:
            if "tenfold" in (given.only or ["tenfold"]):
                cases = (CASES[name](replace(small, scale=n * given.scale)) for n in (1, 10))
                (less, first), (more, second) = (measured(c, given.gigabytes) for c in cases)
                print(f"{name:15}{'tenfold':11}{first} ->{second}{more / less:6.1f}x", flush=True)
            if name not in _NO_ODD_INPUTS:
                for label in (label for label in shapes if label in (given.only or shapes)):
                    case = reshaped(name, small, shapes[label], given.share)
                    shown = measured(case, given.gigabytes)[1]
                    print(f"{name:15}{label:11}{shown}", flush=True)


if __name__ == "__main__":
    main()
