"""Object storage, against moto's S3 server on loopback."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from afrocorpus.corpus import store
from afrocorpus.engine import saving


def test_files_in_a_bucket_read_as_they_do_on_a_disk(cli, bucket):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("test.txt", "Ẹ kú àárọ̀\n")
    contents = {
        "texts/a.txt": "Báwo ni?\nO dàbọ̀\n".encode(),
        "texts/deep/b.jsonl.gz": gzip.compress(b'{"text": "Mo dupe"}\n'),
        "texts/c.zip": archive.getvalue(),
        "texts/README.md": b"About",
    }
    for name, content in contents.items():
        bucket.put(name, cli.write(name, content).read_bytes())
    assert cli.convert(bucket / "texts") == cli.convert("texts")
    assert [row["text"] for row in cli.convert(bucket / "texts/a.txt")] == ["Báwo ni?", "O dàbọ̀"]
    assert f"{bucket / 'none'} does not exist" in cli.refused("convert", bucket / "none", "-o", "-")


@pytest.mark.parametrize("in_parts", [False, True])
def test_a_corpus_goes_to_a_bucket_and_back(cli, bucket, pages, corpus, request, in_parts):
    if in_parts:
        request.getfixturevalue("small_parts")
    cli.ok("dedupe", pages, "-o", "here")
    assert cli.ok("dedupe", pages, "-o", bucket / "out")["output"] == bucket / "out"
    assert {name.split("/")[0] for name in bucket.download()} == {"out", "out.rejected"}
    assert corpus("out") == corpus("here")
    assert cli.convert(bucket / "out") == cli.convert("here")


def test_what_is_in_a_bucket_is_replaced_only_as_on_a_disk(cli, bucket, pages):
    out = bucket / "out"
    bucket.put("theirs/notes.txt", b"Habari")
    bucket.put("busy.work/notes.txt", b"Habari")
    cli.ok("split", pages, "-o", out)
    before = bucket.download()
    for arguments, expected in [
        ((pages, "-o", out), "it was made by split"),
        ((out, "-o", out, "--overwrite"), "holds an input"),
        ((pages, "-o", bucket / "theirs", "--overwrite"), "did not write it"),
        ((pages, "-o", bucket / "busy"), "is in the way"),
        ((pages, "-o", bucket / "out.jsonl"), "no corpus folder"),
        ((cli.write("bad.txt", b"\xff\n"), "-o", out, "--overwrite"), "line 1"),
    ]:
        assert expected in cli.refused("convert", *arguments)
    assert bucket.download() == before
    cli.ok("convert", bucket / "theirs", "-o", out, "--overwrite")
    shards = [content for name, content in bucket.download().items() if "out/data/" in name]
    assert [pq.read_table(io.BytesIO(one))["text"].to_pylist() for one in shards] == [["Habari"]]


def test_a_job_that_stopped_continues_in_a_bucket(
    cli, bucket, pages, small_parts, corpus, monkeypatch
):
    saved, transfer = saving._saved, store.transfer
    arguments = "convert", pages, "-o", bucket / "out"

    def gone():
        raise OSError("The network is gone.")

    with monkeypatch.context() as patch:
        patch.setattr(saving, "_saved", lambda *given: gone() if given[2] == 4 else saved(*given))
        assert cli(*arguments).code == 1
    with monkeypatch.context() as patch:
        last = bucket / "out/data/train-00005.parquet"
        patch.setattr(store, "transfer", lambda a, b: gone() if str(b) == last else transfer(a, b))
        assert cli(*arguments).code == 1
    assert "is not whole" in cli.refused("convert", bucket / "out", "-o", "-")
    assert "6 of 6 parts" in cli.ok(*arguments)["notes"][0]
    cli.ok("convert", pages, "-o", "here")
    assert not any(".work" in name for name in bucket.download())
    assert corpus("out") == corpus("here")
    assert json.loads(Path("out/manifest.json").read_bytes())["steps"][0]["inputs"] == ["pages"]
