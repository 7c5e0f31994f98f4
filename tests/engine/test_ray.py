"""A real cluster of two nodes, which listen on loopback and contact nothing else."""

import os
import socket
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from afrocorpus.engine import cluster as engine
from afrocorpus.engine import saving

NOTICING_DEATH_SOON = {"health_check_period_ms": 500, "health_check_failure_threshold": 4}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, s3):
    """Its nodes inherit the settings of `s3`."""
    with pytest.MonkeyPatch.context() as patch:
        # Ray keeps the token of a new cluster in the home folder.
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        pytest.importorskip("ray")
        with engine.confined():
            from ray.cluster_utils import Cluster

            nodes = Cluster(shutdown_at_exit=True)
            try:
                for own in ({"_system_config": NOTICING_DEATH_SOON}, {}):
                    nodes.add_node(node_ip_address=engine.LOOPBACK, **engine.node_options(), **own)
                # One connection for all the tests spares starting the workers for each.
                with engine.connected(nodes.address, cores=0):
                    yield nodes
            finally:
                nodes.shutdown()


@pytest.mark.parametrize(
    "command",
    [
        "convert --sentences",
        "clean",
        "langid --keep swa",
        "dedupe --lines --against pages/5.jsonl",
        "split",
    ],
)
def test_ray_gives_the_same_corpus(cli, cluster, pages, small_parts, corpus, command):
    name, *options = command.split()
    expected = cli.ok(name, pages, "-o", "here", *options)
    summary = cli.ok(name, pages, "-o", "there", *options, "--ray", cluster.address)
    assert summary == expected | {"output": "there"}
    assert corpus("there") == corpus("here")
    assert len(list(Path("there/data").iterdir())) >= 5


def test_an_archive_goes_through_ray_to_one_file(cli, cluster, pages, small_parts):
    with zipfile.ZipFile("pages.zip", "w") as archive:
        for path in Path(pages).iterdir():
            archive.write(path)
    assert cli.convert("pages.zip", "--ray", cluster.address) == cli.convert("pages.zip")


def test_workers_read_and_write_a_bucket(cli, cluster, bucket, pages, small_parts, corpus):
    for path in Path(pages).iterdir():
        bucket.put(path.as_posix(), path.read_bytes())
    cli.ok("dedupe", pages, "-o", "here")
    cli.ok("dedupe", bucket / pages, "-o", bucket / "there", "--ray", cluster.address)
    bucket.download()
    assert corpus("there") == corpus("here")


def test_bad_input_on_a_worker_is_named_and_leaves_nothing(cli, cluster):
    cli.write("bad.txt", b"habari\n\xff\n")
    error = cli.refused("convert", "bad.txt", "-o", "out", "--ray", cluster.address)
    assert "bad.txt, line 2" in error and "Traceback" not in error


def test_a_job_that_stopped_on_ray_continues(cli, cluster, pages, small_parts, corpus, monkeypatch):
    saved = saving._saved

    def failing(state, stem, number, batches):
        if number >= 3:
            raise OSError("The storage is gone.")
        return saved(state, stem, number, batches)

    arguments = "convert", pages, "-o", "out", "--ray", cluster.address
    with monkeypatch.context() as patch:
        patch.setattr(saving, "_saved", failing)
        assert cli(*arguments).code == 1
    assert "3 of 6 parts" in cli.ok(*arguments)["notes"][0]
    cli.ok("convert", pages, "-o", "here")
    assert corpus("out") == corpus("here")


def test_a_node_killed_midway_loses_nothing(cli, cluster, pages, small_parts, corpus, monkeypatch):
    expected = cli.ok("dedupe", pages, "-o", "here")
    monkeypatch.setattr(engine, "_MOST_COPIED_BYTES", 0)  # As for a large input.
    [doomed] = cluster.worker_nodes
    doomed_id, saved, sign = doomed.node_id, saving._saved, Path("writing").resolve()

    def stalling(batches):
        import ray

        yield next(batches)
        is_doomed = ray.get_runtime_context().get_node_id() == doomed_id
        if is_doomed:
            sign.touch()
        # The other node waits too, lest it finish every part alone.
        for _ in range(600):
            time.sleep(0.1 if is_doomed or not sign.exists() else 0)
        yield from batches

    def kill():
        for _ in range(600):
            if sign.exists():
                return cluster.remove_node(doomed, allow_graceful=False) or "killed"
            time.sleep(0.1)
        return None

    monkeypatch.setattr(saving, "_saved", lambda *given: saved(*given[:3], stalling(given[3])))
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill)
        summary = cli.ok("dedupe", pages, "-o", "there", "--ray", cluster.address)
    assert killing.result() == "killed"
    assert summary == expected | {"output": "there"}
    assert corpus("there") == corpus("here")
    assert not Path("there.work").exists()


def test_ray_local_starts_and_ends_by_itself(cli, pages, corpus, tmp_path):
    pytest.importorskip("ray")
    own = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    arguments = "convert", pages, "-o", "there", "--ray", "local", "--workers", "1", "--quiet"
    process = cli.process(*arguments, env=own | {"HOME": str(tmp_path)})
    # The pipes close only when every process that inherited them has ended.
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    cli.ok("convert", pages, "-o", "here")
    assert corpus("there") == corpus("here")


def test_without_ray_one_line_says_what_to_install(cli, pages, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    error = cli.refused("convert", pages, "-o", "out", "--ray", "local")
    assert error == 'error: --ray needs Ray. Install it with: pip install "ray[data]"\n'


def test_a_ray_that_cannot_be_confined_is_not_started(cli, pages, monkeypatch):
    ray = pytest.importorskip("ray")
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("It was started."))
    monkeypatch.delattr("ray._private.node.Node.start_api_server")
    error = cli.refused("convert", pages, "-o", "out", "--ray", "local")
    assert f'pip install "ray[data]=={engine.TESTED_RAY}.*"' in error
    pins = (Path(__file__).parents[2] / "constraints.txt").read_text("utf-8")
    assert f"\nray=={engine.TESTED_RAY}." in pins


def test_a_wrong_address_is_refused_at_once(cli, pages):
    pytest.importorskip("ray")
    assert "HOST:PORT" in cli.refused("convert", pages, "-o", "out", "--ray", "head")
    with socket.socket() as silent:
        silent.bind((engine.LOOPBACK, 0))
        address = f"{engine.LOOPBACK}:{silent.getsockname()[1]}"
        error = cli.refused("convert", pages, "-o", "out", "--ray", address)
    assert f"No Ray cluster answers at {address}" in error
