"""One command in one folder, and what must be true there after any fault."""

import hashlib
import os
import shutil
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import commands
from processes import at_each_change, forked

from afrocorpus.cli.app import run

_DECISIVE = ("os.rename", "sqlite3.connect")
# They hold times.
_VARYING = ("metrics.jsonl", "history.json", "recipe-state.json", "recipe-report.html")


def contents(folder):
    """A digest of each file outside the work folders. Each restart adds a TensorBoard file."""
    return {
        path.relative_to(folder).as_posix(): _digest(path)
        for path in Path(folder).rglob("*")
        if path.is_file() and ".work/" not in path.as_posix() and "tfevents" not in path.name
    }


def _digest(path):
    is_timed = "checkpoints" in path.parts or path.name in _VARYING
    is_timed |= path.name == "README.md" and path.with_name("metrics.jsonl").exists()
    return "" if is_timed else hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def expect_message(ended, *words):
    assert "Traceback" not in ended.err and "Exception ignored" not in ended.err, ended.err
    message = ended.err.partition("error: ")[2]
    assert ended.code in (1, 2) and any(word in message for word in words), ended


def label(name, replacing):
    return name + "+overwrite" * replacing


class Trial:
    """With `replacing`, the command overwrites what it made of the old inputs."""

    def __init__(self, name, site, inputs, disk, replacing):
        self.name, self.site, self.inputs, self.disk = name, site, inputs, disk
        self.place = place = (disk or inputs.parent) / "place"
        self.replacing, self.start = replacing, inputs.with_name("start")
        self.arguments = self.line(inputs / "new")
        self._inputs = contents(inputs)
        shutil.rmtree(self.start, ignore_errors=True)
        self.start.mkdir()
        if name == "audit-read":
            shutil.copytree(inputs / "new" / "pairs", self.start / "out")
        self.reset()
        # Here and not in a child, so that what it imports and compiles is there for each child.
        first = commands.arguments(name, site, inputs / ("old" if replacing else "new"))
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()) as err:
            assert run(first) == 0, err.getvalue()
        if replacing:
            shutil.copytree(place, self.start, dirs_exist_ok=True)
        self.before = contents(self.start)
        self.reset()
        self.changes = self._changes()
        self.after = contents(place)

    def __str__(self):
        return label(self.name, self.replacing)

    def line(self, given, out="out"):
        usual = commands.arguments(self.name, self.site, given, out)
        return [*usual, "--overwrite"] if self.replacing else usual

    def reset(self):
        os.chdir(self.inputs)
        shutil.rmtree(self.place, ignore_errors=True)
        shutil.copytree(self.start, self.place)
        os.chdir(self.place)

    def _changes(self):
        ended = forked(
            self.arguments,
            lambda: at_each_change(lambda _, event: os.write(2, f"\0{event}\0".encode())),
        )
        assert ended.code == 0, ended.err
        return ended.err.split("\0")[1::2]

    def moments(self, others):
        """Before each rename, after the last, and at some other changes."""
        steps = [number for number, event in enumerate(self.changes) if event in _DECISIVE]
        spread = (len(self.changes) * n // (others + 1) for n in range(1, others + 1))
        return sorted({*steps, steps[-1] + 1, *spread})

    def expect_whole(self, killed=False):
        """All is as before or as after. A kill between renames may leave some of either."""
        assert contents(self.inputs) == self._inputs, "an input was harmed"
        now = contents(self.place)
        if self.name in ("run", "audit-read"):  # Each step, or file, stands by itself.
            for name in {_entry(path, 2) for path in now if "/." not in path}:
                assert _of(now, name) in (_of(self.before, name), _of(self.after, name)), name
        elif killed:
            names = {_entry(path, 2 if self.name == "learn" else 1) for path in now}
            assert any(
                all(_of(now, name) == _of(whole, name) for name in names)
                and (now == whole or not names & {"out", "out.jsonl", "out/qaa.toml"})
                for whole in (self.before, self.after)
            ), f"old and new, or a part: {sorted(names)}"
        else:
            assert now in (self.before, self.after), f"old and new, or a part: {sorted(now)}"

    def expect_rerun(self):
        was_finished = contents(self.place) == self.after
        ended = forked(self.arguments)
        assert ended.code == 0 or (was_finished and "already exists" in ended.err), ended
        now = contents(self.place)
        assert now == self.after, f"the rerun differs: {set(now.items()) ^ set(self.after.items())}"
        left = [path for path in self.place.rglob("*.work") if not (path / "state").exists()]
        assert ended.code or not left, f"the rerun left {left}"


def _entry(path, depth):
    return "/".join(path.split("/")[:depth])


def _of(files, entry):
    return {path: digest for path, digest in files.items() if f"{path}/".startswith(f"{entry}/")}
