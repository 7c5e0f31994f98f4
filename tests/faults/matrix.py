"""Each fault against each command that writes. It prints the cases that fail, and a count."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

# Threads do not survive a fork, and these are read on import.
os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "no_proxy": "*"}

import commands
import faults
from trial import Trial, label

from afrocorpus.recipe import demo_site


def outcomes(trial, wanted, moments):
    for fault, variants in faults.variants(trial, moments).items():
        for variant in variants if not wanted or fault.__name__ in wanted.split(",") else ():
            trial.reset()
            try:
                fault(trial, variant)
            except AssertionError as error:
                print(f"FAILED {trial}, {fault.__name__} {variant}: {error}", flush=True)
                yield "failed"
            else:
                yield "passed"


def chosen_trials(choices):
    """The row, whether it overwrites, and the faults, for each match of each PATTERN[:FAULTS]."""
    every = [(name, False) for name in commands.COMMANDS]
    every += [(name, True) for name, _ in every if name not in commands.WRITTEN_ONCE]
    for pattern, _, wanted in (choice.partition(":") for choice in choices):
        found = [(*trial, wanted) for trial in sorted(every) if fnmatch(label(*trial), pattern)]
        yield from found or sys.exit(f"{pattern} is none of {', '.join(commands.COMMANDS)}")


def main(options, folder, site):
    chosen = list(chosen_trials(options.chosen))
    inputs, counts = folder / "inputs", Counter()
    folder.chmod(0o755)
    for edition in ("old", "new"):
        commands.prepare(inputs / edition, [name for name, _, _ in chosen])
    for name, replacing, wanted in chosen:
        trial = Trial(name, site, inputs, options.disk, replacing)
        counts.update(outcomes(trial, wanted, options.moments))
        print(f"After {trial}: {dict(counts)}", flush=True)
    os.chdir(folder.parent)
    return bool(counts["failed"] or not counts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chosen", nargs="*", default=["*"], metavar="PATTERN[:FAULTS]")
    parser.add_argument("--moments", type=int, default=3, help="how many, beside each rename")
    parser.add_argument(
        "--disk",
        type=lambda name: Path(name).resolve(),
        help="a small empty disk to fill; else ulimit -f",
    )
    with tempfile.TemporaryDirectory() as temporary, demo_site.served() as address:
        sys.exit(main(parser.parse_args(), Path(temporary), address))
