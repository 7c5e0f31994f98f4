"""Each command of the README and the guides runs, in order, in an empty folder."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

pytest.importorskip("torch")
openpyxl = pytest.importorskip("openpyxl")

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]
SMALLER = {
    r"--(minutes|epochs) \d+": "--steps 2",
    r"--preset inkuba-0.4b": "--preset tiny",
    r"--devices 8": "--devices 1",
    r" (evaluate|predict) .*": r"\g<0> --max-tokens 8",
    r" (train|evaluate|predict) ": r"\g<0>--workers 1 ",
    r"run demo$": "run demo --set model.steps=2 --workers 1",
}


def commands(page):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", page.read_text(encoding="utf-8"))
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line.partition(" #")[0].strip() for line in lines]


def made(target):
    """What make would run last. Its installing and its tests are what brought us here."""
    if not shutil.which("make"):
        pytest.skip("make is not on PATH")
    planned = subprocess.run(["make", "-ns", target], cwd=ROOT, capture_output=True, check=True)
    return planned.stdout.decode().splitlines()[-1].removeprefix(".venv/bin/")


def fill_in(path):
    """What a speaker does with an audit's or a template's sheet."""
    book = openpyxl.load_workbook(path)
    header, *rows = book.worksheets[0].rows
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        if "verdict" in cells:
            cells["verdict"].value = "right"
        elif cells["part"].value == "translation":
            cells["text"].value = "Tiri {target}:"
    book.save(path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_command_runs(cli, inputs, page):
    lines = commands(page)
    assert lines
    inputs(" ".join(lines))
    words = []
    for line in lines:
        line = made(line.removeprefix("make ")) if line.startswith("make ") else line
        for large, small in SMALLER.items():
            line = re.sub(large, small, line)
        program, *arguments = shlex.split(line)
        if program == "pytest":
            continue
        if program == "sbatch":
            # The script itself is run by the tests of training. Here its command continues the run.
            assert "#SBATCH" in Path(arguments[0]).read_text(encoding="utf-8")
            program, arguments = "afrocorpus", words[: words.index("--slurm")]
        assert program == "afrocorpus"
        words = arguments
        output = cli.ok(*words)["output"]
        assert output is None or Path(output).exists()
        if words[0] in ("audit", "templates") and "-o" in words:
            fill_in(output)
