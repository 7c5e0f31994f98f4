"""The same work on Ray Data, which places each part on a node and repeats it if the node dies."""

import logging
import os
import pickle
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager, nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pyarrow as pa

from afrocorpus import progress
from afrocorpus.engine.threads import Work
from afrocorpus.errors import AfrocorpusError, InputError

LOOPBACK = "127.0.0.1"
TESTED_RAY = "2.61"
_CONNECT_SECONDS = 10
_MOST_COPIED_BYTES = 64 << 20


class Cluster:
    """Connects when it is first given work. `local` starts Ray here, with `workers` cores."""

    def __init__(self, address: str, workers: int) -> None:
        if find_spec("ray") is None:
            raise InputError('--ray needs Ray. Install it with: pip install "ray[data]"')
        host, _, port = address.rpartition(":")
        if address not in ("local", "auto") and not (host and port.isdigit() and "/" not in host):
            raise InputError(f"--ray takes the head's HOST:PORT, auto or local, not {address}.")
        self.address, self.workers = address, workers
        self._connection: ExitStack | None = None

    def over[Item, Result](
        self, work: Work[Item, Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        if not items:
            return
        self._connect()
        import ray.data

        threads = _threads_each(len(items))
        task = partial(_task, ray.put(_packed_work(work)), Path.cwd(), threads)
        rows = [{"item": ray.cloudpickle.dumps(item)} for item in items]
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
        dataset.context.execution_options.preserve_order = True
        dataset.context.enable_progress_bars = False
        blocks: dict[str, Any] = {"batch_size": None, "batch_format": "pyarrow"}
        for block in dataset.map_batches(task, num_cpus=threads, **blocks).iter_batches(**blocks):
            for packed in block["result"]:
                result = pickle.loads(packed.as_buffer())
                if isinstance(result, Exception):
                    raise result
                yield result

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _connect(self) -> None:
        if self._connection is None:
            self._connection = ExitStack()
            self._connection.enter_context(connected(self.address, self.workers))


@contextmanager
def connected(address: str, cores: int) -> Iterator[None]:
    """A connection that the program has made already is used, and left open."""
    host, _, port = address.rpartition(":")
    if host:
        _check_listening(host, int(port))
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        if address == "local" or host in (LOOPBACK, "localhost"):
            stack.enter_context(confined())
        import ray.data

        # Ray tells of a lost node on standard output, where the records or the summary go.
        stack.enter_context(patch("ray._private.worker.print_to_stdstream", _notice, create=True))
        if not ray.is_initialized():
            options = node_options() | {"num_cpus": cores} if address == "local" else {}
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
            except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
                raise InputError(f"Cannot use Ray at {address}: {error}") from None
            logging.getLogger("ray.data").setLevel(logging.ERROR)
        yield


def _notice(message: dict[str, Any], *_: object, **__: object) -> None:
    progress.notice("Ray: " + " ".join(message["lines"]).strip().partition("\n")[0])


@contextmanager
def confined() -> Iterator[None]:
    """Ray that is started inside this block listens on loopback, and contacts nothing else."""
    # With clusters on, Ray swaps 127.0.0.1 for the address that routes to a public server.
    settings = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    with patch.dict(os.environ, settings), ExitStack() as stack:
        with _private_names():
            stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            # Even with the dashboard and statistics off, this server asks for cloud metadata.
            stack.enter_context(patch("ray._private.node.Node.start_api_server"))
        yield


@contextmanager
def _private_names() -> Iterator[None]:
    """Ray has no public way to do these things, and any release may rename the private one."""
    try:
        yield
    except (AttributeError, ImportError) as error:
        raise InputError(
            "This version of Ray cannot be kept to this machine. Leave out --ray, or run: "
            f'pip install "ray[data]=={TESTED_RAY}.*"'
        ) from error


def node_options() -> dict[str, Any]:
    """For a node inside `confined`. Ray looks for no accelerator whose number it is told."""
    with _private_names():
        from ray._private.accelerators import get_all_accelerator_resource_names

    others = dict.fromkeys(get_all_accelerator_resource_names() - {"GPU"}, 0)
    return {"include_dashboard": False, "num_gpus": 0, "resources": others}


def _check_listening(host: str, port: int) -> None:
    """Ray itself would go on trying for minutes."""
    try:
        socket.create_connection((host.strip("[]"), port), _CONNECT_SECONDS).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"No Ray cluster answers at {host}:{port} ({error}). Start one, or use --ray local."
        ) from None


def _threads_each(tasks: int) -> int:
    """One, unless there are too few tasks to fill the cluster."""
    import ray

    cores = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    return max(1, min(sum(cores) // tasks, min(filter(None, cores), default=1)))


def _packed_work[Item, Result](work: Work[Item, Result]) -> tuple[bytes, list[np.ndarray]]:
    """Large arrays, as in a resolution, are kept apart for the tasks of a node to share.

    Small ones are copied: shared arrays are read-only, and kernels would be compiled anew for that.
    """
    import ray

    large: list[np.ndarray] = []

    def is_copied(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes <= _MOST_COPIED_BYTES:
            return True
        large.append(np.frombuffer(buffer.raw(), np.uint8))
        return False

    return ray.cloudpickle.dumps(work, protocol=5, buffer_callback=is_copied), large


def _task(work: Any, folder: Path, threads: int, block: pa.Table) -> Iterator[pa.Table]:
    """Runs on a worker. What a user should see of a failure goes back as a result."""
    import ray

    def packed(result: object) -> pa.Table:
        return pa.table({"result": pa.array([pickle.dumps(result, 5)], pa.large_binary())})

    items = [pickle.loads(item) for item in block["item"].to_pylist()]
    try:
        with chdir(folder) if folder.is_dir() else nullcontext():
            pickled, large = ray.get(work)
            yield from map(packed, pickle.loads(pickled, buffers=large)(items, threads))
    except FileNotFoundError as error:
        problem = f"The Ray node {socket.gethostname()} cannot see {error.filename or error}."
        yield packed(InputError(f"{problem} Keep inputs and output on storage that nodes share."))
    except (AfrocorpusError, OSError, MemoryError) as error:
        yield packed(error)
