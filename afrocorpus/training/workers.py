"""--devices N: a process for each device, watched by the one that prepared the run.

Each is this module run anew, since multiprocessing would run the user's own script again.
"""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path

from torch.distributed import FileStore

from afrocorpus import progress
from afrocorpus.errors import AfrocorpusError
from afrocorpus.training.session import Orders, Seat, train_here
from afrocorpus.training.stopping import signals_ask_to_stop


def train_on_devices(work: Path, orders: Orders, devices: int, scratch: Path) -> None:
    with ThreadPoolExecutor(devices) as pool, ExitStack() as stack:
        stack.enter_context(signals_ask_to_stop(work))
        workers = {}
        for rank in range(devices):
            # In a session of its own, so that Ctrl-C comes to us alone.
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                start_new_session=True,
                # So that it finds this afrocorpus, also where that is not installed.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            )
            stack.enter_context(worker)
            stack.callback(worker.kill)
            assert worker.stdin
            seat, shown = Seat(rank, devices, rank, devices), progress.is_shown() and rank == 0
            pickle.dump((work, orders, seat, scratch, shown), worker.stdin)
            worker.stdin.flush()
            workers[pool.submit(worker.wait)] = rank
        for ended in as_completed(workers):
            if code := ended.result():
                raise _failure(scratch, workers[ended], code)


def _failure(scratch: Path, rank: int, code: int) -> BaseException:
    """The first process to end may only have lost one that knew the cause."""
    for report in scratch.glob("failure-*"):
        return pickle.loads(report.read_bytes())
    return AfrocorpusError(
        f"Process {rank} ended with code {code}. If the system ended it for want of memory, lower "
        "--set micro_batch_tokens.\nThe same command continues from the last checkpoint."
    )


def _work() -> None:
    work, orders, seat, scratch, shown = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        with progress.shown(shown):
            train_here(work, orders, seat, FileStore(str(scratch / "store"), seat.size))
    except (AfrocorpusError, OSError) as error:
        draft = scratch / f"draft-{seat.rank}"
        draft.write_bytes(pickle.dumps(error))
        draft.replace(scratch / f"failure-{seat.rank}")
        os._exit(1)


def _end_with_parent() -> None:
    """The pipe closes however the parent ends, and with it goes the lock on the work folder."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    _work()
