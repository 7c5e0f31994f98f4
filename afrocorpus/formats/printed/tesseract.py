"""Text from pictures of pages, through the Tesseract program."""

import hashlib
import os
import shutil
import subprocess
from functools import cache
from itertools import groupby
from statistics import fmean, median

from afrocorpus import languages, progress
from afrocorpus.errors import InputError
from afrocorpus.formats.printed.layout import Line

MOST_PIXELS = 100_000_000
MOST_SECONDS = 600
LEAST_CONFIDENCE = 50  # of 100; drawings, and text in another script, score far lower
# The languages of Africa for which Tesseract has a model, and the scripts for the others.
_OWN_MODELS = ("afr", "amh", "ara", "eng", "fra", "por", "spa", "swa", "tir", "yor")
_SCRIPT_MODELS = {"Latn": "Latin", "Ethi": "Ethiopic", "Arab": "Arabic"}
_POINTS = 72 / 300

# Commands may read their input twice, and a page takes seconds.
_seen: dict[tuple[bytes, str], list[list[Line]]] = {}


def model_for(lang: str | None) -> str:
    """The installed model that reads a language. The error says what to install."""
    if lang in (None, languages.UNDETERMINED):
        raise InputError("Name its language, as in --lang amh, and Tesseract will read it.")
    assert lang
    code, name = languages.main_code(lang), languages.language_name(lang)
    script = lang.partition("_")[2] or (*languages.Profiles().get(lang).scripts, "Latn")[0]
    program = shutil.which("tesseract")
    installed = _installed(program) if program else {}
    if code in installed:
        return installed[code]
    if model := installed.get(_SCRIPT_MODELS.get(script, "")):
        _warn_once(f"Tesseract has no {name} model here, so its {model} model reads the pages.")
        return model
    if code in _OWN_MODELS:
        package, model = code, code
    elif script in _SCRIPT_MODELS:
        package, model = f"script-{script.lower()}", f"script/{_SCRIPT_MODELS[script]}"
    else:
        raise InputError(f"Tesseract has no model for {name} or for its script.")
    raise InputError(
        f"To read it, install {'' if program else 'Tesseract with '}the model {model}. On Debian "
        f"or Ubuntu: sudo apt install tesseract-ocr tesseract-ocr-{package}. On macOS: brew "
        "install tesseract-lang. On Windows, choose it in Tesseract's installer, and add the "
        "program's folder to PATH."
    )


_warn_once = cache(progress.notice)


@cache
def _installed(program: str) -> dict[str, str]:
    listing = subprocess.run([program, "--list-langs"], capture_output=True, check=False)
    names = listing.stdout.decode(errors="replace").splitlines()[1:]
    return {name.replace("\\", "/").rpartition("/")[2]: name for name in names}


def recognised(image: bytes, model: str) -> list[list[Line]]:
    """The lines of each page of an image. A page that could not be read has none."""
    key = (hashlib.sha256(image).digest(), model)
    if key not in _seen:
        pages = _pages(_run(image, model))
        # A photograph may lie on its side. Asking costs time, and can turn an upright page.
        if not any(pages) and "osd" in _installed("tesseract"):
            pages = _pages(_run(image, model, "--psm", "1"))
        _seen[key] = pages
    return _seen[key]


def _run(image: bytes, model: str, *options: str) -> str:
    command = ["tesseract", "stdin", "stdout", "-l", model, *options, "-c", "tessedit_create_tsv=1"]
    # Its threads mostly wait for each other.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            command, input=image, capture_output=True, env=environment, timeout=MOST_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"Tesseract took over {MOST_SECONDS // 60} minutes. Split it up."
        ) from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().split("\n")[0].strip()
        raise InputError(f"Tesseract cannot open it ({cause}). Save it again as PNG.")
    return done.stdout.decode(errors="replace")


def _pages(listing: str) -> list[list[Line]]:
    """A row is level, page, block, paragraph, line, word, box (four cells), confidence and text."""
    rows = [row for line in listing.splitlines()[1:] if len(row := line.split("\t")) == 12]
    pages = []
    for _, of_page in groupby(rows, lambda row: row[1]):
        words = [row for row in of_page if row[11].strip()]
        is_legible = words and fmean(float(word[10]) for word in words) >= LEAST_CONFIDENCE
        lines = [list(line) for _, line in groupby(words, lambda word: word[2:5])]
        pages.append([_line(line, words) for line in lines] if is_legible else [])
    return pages


def _line(words: list[list[str]], of_page: list[list[str]]) -> Line:
    boxes = [[int(number) * _POINTS for number in word[6:10]] for word in words]
    return Line(
        " ".join(word[11].strip() for word in words),
        left=min(left for left, _, _, _ in boxes),
        right=max(left + width for left, _, width, _ in boxes),
        baseline=median(top + height for _, top, _, height in boxes),
        # A line's own height says more about its letters than about its font.
        size=max(1.0, 1.2 * _POINTS * median(int(word[9]) for word in of_page[:500])),
    )
