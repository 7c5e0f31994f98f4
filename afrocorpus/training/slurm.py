"""A Slurm job script that saves before its time is up, requeues itself and continues."""

import re
import shlex
import sys
from pathlib import Path

from afrocorpus.errors import InputError
from afrocorpus.training.stopping import STOP_FILE

SECONDS_TO_SAVE = 300
CORES_PER_DEVICE = 4

_SCRIPT = """\
#!/bin/bash
{directives}

cd {folder} || exit
export HF_HUB_OFFLINE=1
first=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)

# Slurm warns us before the time limit, and train saves and stops when it finds this file.
trap {warned} USR1

srun --kill-on-bad-exit {python} -m torch.distributed.run \\
    --nnodes "$SLURM_JOB_NUM_NODES" --nproc-per-node {devices} --rdzv-backend c10d \\
    --rdzv-id "$SLURM_JOB_ID" --rdzv-endpoint "$first:$((20000 + SLURM_JOB_ID % 10000))" \\
    -m afrocorpus {arguments} &
job=$!

# A signal ends a wait early.
wait $job
status=$?
if [ -n "$warned" ]; then
    wait $job
    status=$?
    [ $status = 0 ] || scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
"""


def directives(name: str, devices: int, given: dict[str, str]) -> str:
    plain = re.sub(r"[^\w.-]", "_", name)
    usual = {
        "job-name": plain,
        "nodes": "1",
        "ntasks-per-node": "1",
        "gpus-per-node": str(devices),
        "cpus-per-task": str(CORES_PER_DEVICE * devices),
        "time": "24:00:00",
        "output": f"{plain}-%j.log",
        "open-mode": "append",
        "signal": f"B:USR1@{SECONDS_TO_SAVE}",
        "requeue": "true",
    }
    lines = []
    for key, value in (usual | given).items():
        if not re.fullmatch(r"[a-z][a-z-]*", key) or not value.isprintable():
            raise InputError(f"slurm.{key} must name an option of sbatch, and be one line.")
        if value != "false":
            lines.append(f"#SBATCH --{key}" + f"={shlex.quote(value)}" * (value != "true"))
    return "\n".join(lines)


def job_script(header: str, devices: int, arguments: list[str], work: Path) -> str:
    return _SCRIPT.format(
        directives=header,
        folder=shlex.quote(str(Path.cwd())),
        warned=shlex.quote(f"warned=1; touch {shlex.quote(str(work.resolve() / STOP_FILE))}"),
        python=shlex.quote(sys.executable),
        devices=devices,
        arguments=shlex.join(arguments),
    )
