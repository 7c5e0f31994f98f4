"""Each fault is a function of a trial and a variant, such as the moment at which it strikes."""

import os
import re
import resource
import shutil
import signal
from contextlib import suppress
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import pyarrow.parquet as pq
from commands import WRITING_RECORDS
from processes import at_each_change, forked, started
from trial import contents, expect_message

NOBODY = 65534
ODD_NAME = "ወላይታ [a] ዜና*"
_NAMING = ("README.md", "manifest.json", ".html")
LOCALES = {"C": {}, "ascii": {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}}


def at(moment, act):
    return lambda: at_each_change(lambda number, _: number == moment and act())


def signalled(number):
    return lambda: os.kill(os.getpid(), number)


def kill(trial, moment):
    assert forked(trial.arguments, at(moment, signalled(signal.SIGKILL))).code == -signal.SIGKILL
    trial.expect_whole(killed=True)
    trial.expect_rerun()


def interrupt(trial, moment):
    ended = forked(trial.arguments, at(moment, signalled(signal.SIGINT)))
    assert "Traceback" not in ended.err, ended
    # Training that is asked to stop in its last step finishes.
    assert ended.code or contents(trial.place) == trial.after, "it claimed success"
    trial.expect_whole()
    trial.expect_rerun()


def full_disk(trial, moment):
    ballast = trial.place.with_name("ballast")

    def fill():
        if not trial.disk:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
            return
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(trial.disk).free)

    ended = forked(trial.arguments, at(moment, fill))
    ballast.unlink(missing_ok=True)
    if ended.code or "Traceback" in ended.err:
        expect_message(ended, "disk is full", "No space", "too large")
    else:
        assert contents(trial.place) == trial.after, "it claimed success"
    trial.expect_whole()
    trial.expect_rerun()


def two_runs(trial, moment):
    def second():
        ended.append(forked(trial.arguments))

    ended = []
    first = forked(trial.arguments, at(moment, signalled(signal.SIGSTOP)), second)
    for loser in (one for one in (first, *ended) if one.code):
        expect_message(loser, "Another run is writing", "already exists")
    assert contents(trial.place) == trial.after, "neither run finished"
    trial.expect_whole()


def read_only(trial, what):
    def set_modes(writable):
        for path in [trial.place, *trial.place.rglob("*")]:
            is_writable = writable or (what == "output" and path == trial.place)
            path.chmod(0o777 if is_writable else 0o555)

    if what == "output" and not trial.before:
        (trial.place / "out").mkdir()
    set_modes(writable=False)
    ended = forked(trial.arguments, lambda: os.getuid() or os.setuid(NOBODY))
    set_modes(writable=True)
    if ended.code or trial.before or what == "folder":
        expect_message(ended, "Permission denied", "read-only", "already exists")
        assert ".work" not in ended.err and contents(trial.place) == trial.before, ended
    with suppress(OSError):
        (trial.place / "out").rmdir()
    trial.expect_rerun()


DAMAGE = {
    "cut": lambda content: content[: len(content) // 2],
    "page": lambda content: _flipped(content, _middle_of_a_page(content)),
    "footer": lambda content: _flipped(content, content.rindex(b"source")),
}


def _middle_of_a_page(content):
    chunk = pq.read_metadata(BytesIO(content)).row_group(0).column(1)
    return chunk.data_page_offset + chunk.total_compressed_size // 2


def _flipped(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def _shards(trial):
    inputs = [word for before, word in pairwise(trial.arguments) if before != "-o"]
    corpora = [Path(word.removeprefix("text=").partition("=")[0]) for word in inputs]
    return [shard for corpus in corpora for shard in corpus.glob("data/*.parquet")]


def damaged_shard(trial, how):
    for shard in _shards(trial):
        whole = shard.read_bytes()
        shard.write_bytes(DAMAGE[how](whole))
        ended = forked(trial.arguments)
        shard.write_bytes(whole)
        expect_message(ended, shard.name)
        trial.expect_whole()
        trial.expect_rerun()


def odd_paths(trial, locale):
    """All but the names and the inputs' folder is as usual, so the files must be too."""
    given, out = trial.inputs.with_name(ODD_NAME), trial.place / ODD_NAME / "out"
    shutil.rmtree(given, ignore_errors=True)
    shutil.copytree(trial.inputs, given)
    shutil.copytree(trial.start, out.parent)
    line = trial.line(given / "new", out)
    environment = {"LC_ALL": "C"} | LOCALES.get(locale, {})
    ended = started(line, environment) if locale else forked(line)
    assert ended.code == 0, ended.err
    assert contents(out.parent) == trial.after, "the output differs"


def odd_name(trial, _):
    """The output's own name. Cards, manifests and pages may state it, so they may differ."""

    def renamed(files):
        return {
            re.sub(r"^out\b", ODD_NAME, path): "" if path.endswith(_NAMING) else digest
            for path, digest in files.items()
        }

    for path in trial.place.glob("out*"):
        path.rename(path.with_name(path.name.replace("out", ODD_NAME, 1)))
    ended = forked(trial.line(trial.inputs / "new", ODD_NAME))
    assert ended.code == 0, ended.err
    assert renamed(contents(trial.place)) == renamed(trial.after), "the output differs"


def closed_pipe(trial, what):
    """The pipe is that of the summary, of the messages, or of the records themselves."""
    line = trial.line(trial.inputs / "new", "-" if what == "records" else "out")
    reader, writer = os.pipe()
    os.close(reader)
    ended = started(line, **{"stderr" if what == "messages" else "stdout": writer})
    os.close(writer)
    assert ended.code in (0, 1) and "error" not in ended.err.lower(), ended
    expected = trial.before if what == "records" else trial.after
    assert contents(trial.place) == expected, "the work was given up, or some was left behind"


def variants(trial, other_moments):
    """Each fault strikes each trial, unless it has no shard to damage or no records to pipe."""
    trial.reset()
    moments = trial.moments(other_moments)
    return {
        kill: moments,
        interrupt: moments,
        full_disk: [0, *moments],
        two_runs: moments[::2],
        read_only: ["folder", "output"],
        damaged_shard: list(DAMAGE) if _shards(trial) else [],
        odd_paths: ["", *LOCALES],
        odd_name: [""],
        closed_pipe: ["summary", "messages", *["records"] * (trial.name in WRITING_RECORDS)],
    }
