"""A cut through matrix.py: each fault, and each way of writing."""

import os
import runpy
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from afrocorpus.commands import COMMANDS, load
from afrocorpus.commands.parameters import Output

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it forks, and needs /dev/full")
CHOSEN = [
    "convert:kill,full_disk,two_runs,read_only,damaged_shard,odd_paths,odd_name,closed_pipe",
    "convert+overwrite:kill,interrupt,read_only",
    "convert-moses*:kill",
    "crawl:full_disk",
    "learn*:kill",
    "audit-read:kill,two_runs",
    "run:two_runs",
]


def test_no_fault_harms_an_input_or_leaves_a_part_and_a_rerun_finishes():
    command = [sys.executable, Path(__file__).with_name("matrix.py"), "--moments", "0", *CHOSEN]
    # Flushing to a real disk would be much of the time, and matters only when the power fails.
    in_memory = os.environ | {"TMPDIR": "/dev/shm"}
    ended = subprocess.run(command, capture_output=True, text=True, check=False, env=in_memory)
    assert ended.returncode == 0, ended.stdout + ended.stderr


def test_the_matrix_has_each_command_that_writes_and_each_task():
    table = runpy.run_path(str(Path(__file__).with_name("commands.py")))
    outputs = {name: p.help for name in COMMANDS for p in load(name).own if p.name == "output"}
    assert {line.split()[0] for line in table["COMMANDS"].values()} == outputs.keys()
    of_records = {name for name in outputs if outputs[name] in Output.__metadata__}
    assert table["WRITING_RECORDS"].keys() == of_records
    tasks = get_args(load("train").parameter("task").type)
    assert tasks and {f"train-{task}" for task in tasks} <= table["COMMANDS"].keys()


def test_standard_output_on_a_full_disk_is_one_error(cli):
    with Path("/dev/full").open("wb") as full:
        process = cli.process("convert", cli.write("in.txt", "habari"), "-o", "-", stdout=full)
        [message] = process.communicate()[1].splitlines()
    assert (process.returncode, message[:23]) == (1, b"error: The disk is full")


def test_a_command_needs_no_standard_streams(cli):
    arguments = "convert", cli.write("in.txt", "habari"), "-o", "out"
    closed = {"stdout": None, "stderr": None, "preexec_fn": lambda: os.closerange(0, 3)}
    process = cli.process(*arguments, **closed)
    assert process.wait() == 0
    assert [row["text"] for row in cli.records("out")] == ["habari"]
