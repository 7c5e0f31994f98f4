import json
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from afrocorpus.corpus.manifest import checksum
from afrocorpus.engine import passes, saving
from afrocorpus.formats import files, parts

# The real program, which waits to be killed while it writes its fourth part.
STALLING = """
import time
from afrocorpus.cli import main
from afrocorpus.engine import saving
from afrocorpus.formats import parts

def stalled(batches):
    yield next(batches)
    print("stalled", flush=True)
    time.sleep(60)

parts.LEAST_PART_BYTES, saved = 30_000, saving._saved
saving._saved = lambda *given: saved(*given[:3], stalled(given[3]) if given[2] == 3 else given[3])
main()
"""


def killed(*arguments):
    with subprocess.Popen([sys.executable, "-c", STALLING, *arguments], stdout=-1) as process:
        line = process.stdout.readline()
        process.kill()
    assert line.strip() == b"stalled"


def refusal(cli, *arguments):
    """The message of a refusal that leaves the finished parts as they were."""
    before = sorted(Path("out.work/state").rglob("*"))
    result = cli(*arguments)
    assert result.code == 2 and sorted(Path("out.work/state").rglob("*")) == before
    return result.err


@pytest.mark.parametrize("command", ["convert", "dedupe", "dedupe --lines", "split"])
def test_a_job_in_parts_gives_the_same_corpus(cli, pages, corpus, command, monkeypatch):
    whole = cli.ok(*command.split(), pages, "-o", "whole")
    monkeypatch.setattr(parts, "LEAST_PART_BYTES", 30_000)
    monkeypatch.setattr(parts, "BATCH_BYTES", 9000)
    monkeypatch.setattr(files, "BLOCK_BYTES", 9000)
    assert cli.ok(*command.split(), pages, "-o", "cut") == whole | {"output": "cut"}
    cut, uncut = corpus("cut"), corpus("whole")
    for described in (cut, uncut):  # A batch's rejections come rule by rule.
        described[3].sort(key=lambda record: record["id"])
    assert cut == uncut
    listed = json.loads(Path("cut/manifest.json").read_bytes())["files"]
    paths = [Path("cut", entry["path"]) for entry in listed]
    assert len(paths) >= 6 and len({pq.read_schema(path) for path in paths}) == 1
    assert [entry["sha256"] for entry in listed] == list(map(checksum, paths))
    assert not Path("cut.work").exists()


def test_a_killed_job_continues_from_its_finished_shards(
    cli, pages, small_parts, corpus, monkeypatch
):
    expected = cli.ok("dedupe", pages, "-o", "whole")
    killed("dedupe", pages, "-o", "out")
    assert not Path("out").exists()
    saved, written = saving._saved, []
    monkeypatch.setattr(saving, "_saved", lambda *given: written.append(given[2]) or saved(*given))
    summary = cli.ok("dedupe", pages, "-o", "out")
    assert summary["notes"] == ["Continued an earlier run, which had finished 3 of 6 parts."]
    assert summary | {"notes": [], "output": "whole"} == expected
    assert corpus("out") == corpus("whole")
    assert written == [3, 4, 5]
    assert not Path("out.work").exists()


def test_other_work_is_refused_by_what_differs(cli, pages, small_parts, corpus):
    killed("convert", pages, "-o", "out")
    again = "convert", pages, "-o", "out"
    assert "--source was left out and is now web" in refusal(cli, *again, "--source", "web")
    assert "made by convert" in refusal(cli, "dedupe", pages, "-o", "out")
    assert "its inputs were pages" in refusal(cli, "convert", "pages/0.jsonl", "-o", "out")
    path = Path("pages/1.jsonl")
    path.write_bytes(path.read_bytes().replace(b"mvua", b"maji"))
    Path("pages/5.jsonl").rename("pages/6.jsonl")
    assert "6.jsonl is new; 5.jsonl is gone; 1.jsonl has changed" in refusal(cli, *again)
    assert cli.ok(*again, "--overwrite")["notes"] == []
    cli.ok("convert", pages, "-o", "fresh")
    assert corpus("out") == corpus("fresh")


def test_an_edited_profile_is_other_work(cli, pages, small_parts):
    cli.write("own/swa.toml", 'abbreviations = ["Dkt"]')
    arguments = "convert", pages, "-o", "out", "--profiles", "own"
    killed(*arguments)
    cli.write("own/swa.toml", 'abbreviations = ["Bw"]')
    assert "swa.toml has changed" in refusal(cli, *arguments)


def test_a_part_whose_shard_is_lost_is_done_again(cli, pages, small_parts, corpus):
    killed("convert", pages, "-o", "out")
    next(Path("out.work/state").glob("part-0-00001.*/kept-*")).write_bytes(b"PAR1")
    assert "2 of 6 parts" in cli.ok("convert", pages, "-o", "out")["notes"][0]
    cli.ok("convert", pages, "-o", "fresh")
    assert corpus("out") == corpus("fresh")


def test_bad_input_in_the_first_part_leaves_nothing(cli, pages, small_parts):
    with Path("pages/0.jsonl").open("ab") as file:
        file.write(b"\xff\n")
    assert "0.jsonl, line 83" in cli.refused("convert", pages, "-o", "new/out")


def test_parts_of_two_kinds_are_refused(cli, pages, small_parts):
    cli.write("pages/9.jsonl", [{"src": "one two", "tgt": "moja mbili"}] * 2000)
    assert "9.jsonl holds pair records" in cli.refused("dedupe", pages, "-o", "out")


def test_an_input_that_changes_between_the_passes_is_refused(cli, pages, small_parts, monkeypatch):
    noted = passes.Resolve._noted

    def then_emptied(*arguments):
        yield from noted(*arguments)
        Path("pages/5.jsonl").write_bytes(b"")

    monkeypatch.setattr(passes, "HELD_BYTES", 0)
    monkeypatch.setattr(passes.Resolve, "_noted", then_emptied)
    assert "An input changed" in cli("dedupe", pages, "-o", "out.jsonl").err
    assert not Path("out.jsonl").exists()
