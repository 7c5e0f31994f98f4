"""Runs of several processes, and runs that are stopped. All use the CPU, but those named gpu."""

import io
import json
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr
from pathlib import Path

import pytest

from afrocorpus.cli import app

torch = pytest.importorskip("torch")
load_file = pytest.importorskip("safetensors.torch").load_file

# A step is four or five uneven batches, and the shared MLP has to be sharded with care.
SETTINGS = ["width=32", "heads=2", "feed_forward=50", "layers=2", "shared_mlp=true", "context=64"]
SETTINGS += ["batch_tokens=200", "micro_batch_tokens=50", "precision=float32"]
WORDS = ["maji", "moto", "mtoto", "ng'ombe", "kitabu", "shule", "mvua"]
NO_GPU = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def train(data, output, *options):
    settings = [f"--set={setting}" for setting in SETTINGS]
    arguments = ["train", data, "-o", output, "--steps", 20, "--workers", 1, *settings, *options]
    return ["-m", "afrocorpus", *map(str, arguments)]


def finish(arguments, env=NO_GPU):
    result = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
    assert result.returncode == 0 and "leaked" not in result.stderr, result.stderr
    return result.stderr


def finish_on_cpu(arguments):
    """Starting a process takes longer than the run, and only hiding a GPU needs one."""
    if torch.cuda.is_available():
        return finish(arguments)
    with redirect_stderr(io.StringIO()) as printed:
        assert app.run(arguments[2:]) == 0, printed.getvalue()
    return printed.getvalue()


def started(arguments, output):
    """A process that has saved its first checkpoint."""
    command = [sys.executable, *arguments, "--checkpoint-minutes=0"]
    process = subprocess.Popen(command, env=NO_GPU, stderr=subprocess.PIPE, text=True)
    while not any(Path(f"{output}.work").glob("state/checkpoints/step-*")):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    return process


def measurements(run):
    rows = map(json.loads, Path(run, "metrics.jsonl").read_text("utf-8").splitlines())
    timed = ("seconds", "tokens_per_second")
    return {(row["step"], key): row[key] for row in rows for key in row if key not in timed}


def assert_same(run, reference, error=1e-4):
    assert measurements(run) == pytest.approx(measurements(reference), abs=error, rel=0)
    ours, right = (load_file(Path(folder, "model.safetensors")) for folder in (run, reference))
    torch.testing.assert_close(ours, right, atol=error, rtol=0)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The data, and a run of one process on it."""
    folder, chance = tmp_path_factory.mktemp("unbroken"), random.Random(0)
    lines = [" ".join(chance.choices(WORDS, k=chance.randint(2, 60))) for _ in range(90)]
    (folder / "in.txt").write_text("\n".join(lines), "utf-8")
    finish_on_cpu(train(folder / "in.txt", folder / "run"))
    return folder / "in.txt", folder / "run"


def test_a_killed_run_continues_and_equals_an_unbroken_one(cli, unbroken, flip_a_bit):
    data, reference = unbroken
    process = started(train(data, "run"), "run")
    process.kill()
    process.communicate()
    assert not Path("run").exists()
    assert "--lr was left out and is now 0.1" in cli(*train(data, "run", "--lr", 0.1)[2:]).err
    assert "other settings (width=32, " in cli(*train(data, "run", "--set=layers=3")[2:]).err
    checkpoint = max(Path("run.work/state/checkpoints").glob("step-*"))
    for name in ("__0_0.distcp", ".metadata", "history.json"):
        flip_a_bit(checkpoint / name)
        assert f"({name} is damaged)" in cli(*train(data, "run")[2:]).err
        flip_a_bit(checkpoint / name)
    assert "Continuing from step" in finish_on_cpu(train(data, "run"))
    assert_same("run", reference, error=0)


@POSIX
def test_two_processes_save_on_sigterm_and_one_continues(cli, unbroken):
    data, reference = unbroken
    process = started(train(data, "run", "--devices", 2), "run")
    process.send_signal(signal.SIGTERM)
    message = process.communicate()[1]
    assert process.returncode == 1 and "Traceback" not in message
    step = int(message.split("Stopped and saved at step ")[1].split(".")[0])
    (checkpoint,) = Path("run.work/state/checkpoints").iterdir()
    assert len(list(checkpoint.glob("*.distcp"))) == 2
    assert f"Continuing from step {step}." in finish_on_cpu(train(data, "run"))
    assert_same("run", reference)


@POSIX
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_slurm_script_requeues_and_two_processes_under_torchrun_equal_one(cli, unbroken):
    """Slurm's three commands are stand-ins here. The script, torchrun and the signal are real."""
    data, reference = unbroken
    run, options = "my $(run)", ("--devices", 2, "--slurm", "--set", "slurm.partition=gpu a")
    summary = cli.ok(*train(data, run, *options)[2:])
    script = Path(shlex.split(summary["notes"][-1].split("sbatch ")[1])[0])
    assert "#SBATCH --partition='gpu a'\n" in script.read_text() and not Path(run).exists()
    stand_ins = {
        "srun": 'shift; exec "$@"',
        "scontrol": '[ "$1" = show ] && echo 127.0.0.1 || echo "$@" > requeued',
    }
    for name, body in stand_ins.items():
        cli.write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)
    job = {"SLURM_JOB_ID": str(os.getpid()), "SLURM_JOB_NUM_NODES": "1"}
    env = NO_GPU | job | {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}
    first = subprocess.Popen(["bash", script], env=env, stderr=subprocess.PIPE, text=True)
    next(line for line in first.stderr if line.startswith("Using 2 x "))
    first.send_signal(signal.SIGUSR1)
    assert "Stopped and saved" in first.communicate()[1]
    assert Path("requeued").read_text() == f"requeue {os.getpid()}\n"
    script.write_text(script.read_text().replace(" train ", " train --json "))
    second = subprocess.run(["bash", script], env=env, capture_output=True, text=True)
    assert second.returncode == 0 and "Continuing from step" in second.stderr, second.stderr
    assert json.loads(second.stdout)["output"] == run
    assert_same(run, reference)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_gpu_processes_under_torchrun_equal_one_on_the_cpu(cli, unbroken):
    data, reference = unbroken
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=gpu"]
    assert "CPU" not in finish([*torchrun, *train(data, "run")], env=None)
    assert_same("run", reference, error=1e-3)
