import json
import logging
import os
import random
import secrets
from pathlib import Path

import pytest

from afrocorpus.formats import parts

SWAHILI = """watoto walikwenda shuleni asubuhi na mwalimu alifundisha somo la historia kuhusu nchi
yetu wakulima wamepanda mahindi mengi mwaka huu kwa sababu mvua imenyesha vizuri serikali
imetangaza mpango mpya wa kujenga barabara katika vijiji vya mkoa"""


@pytest.fixture
def pages(cli):
    """Six files with copies across them, a blank record, and a column that only one file has."""
    rng, vocabulary = random.Random(0), SWAHILI.split()
    texts = [" ".join(rng.choices(vocabulary, k=rng.choice([9, 60]))) + "." for _ in range(300)]
    for number in range(6):
        chosen = [text + rng.choice(["", "", " Asante."]) for text in rng.choices(texts, k=80)]
        rows = [{"text": text, "lang": "swa"} for text in [*chosen, " ", "Piga +254 712 345 678"]]
        extra = {"year": 2020} if number == 3 else {}
        cli.write(f"pages/{number}.jsonl", [row | extra for row in rows])
    return "pages"


@pytest.fixture
def small_parts(monkeypatch):
    """Each of those files is a part."""
    monkeypatch.setattr(parts, "LEAST_PART_BYTES", 30_000)


@pytest.fixture
def corpus(cli):
    """All that a corpus folder and its rejections say, however they are cut into shards."""

    def described(name):
        found = []
        for folder in (name, f"{name}.rejected"):
            manifest = json.loads(Path(folder, "manifest.json").read_bytes())
            found += [cli.records(folder), manifest["counts"], manifest["steps"]]
        return found

    return described


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """A client of a mock S3 server. The settings keep each library from looking anywhere else."""
    moto = pytest.importorskip("moto.server")
    import boto3

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = moto.ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    absent = str(tmp_path_factory.mktemp("aws") / "absent")
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": absent,
        "AWS_SHARED_CREDENTIALS_FILE": absent,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in settings.items():
            patch.setenv(name, value)
        yield boto3.client("s3")
    server.stop()


class Bucket:
    def __init__(self, client):
        self._client, self._name = client, f"test-{secrets.token_hex(4)}"
        client.create_bucket(Bucket=self._name)

    def __truediv__(self, key):
        return f"s3://{self._name}/{key}"

    def put(self, key, content):
        self._client.put_object(Bucket=self._name, Key=key, Body=content)

    def download(self):
        """Every object by its key, each also saved under the current folder."""
        found = {}
        for entry in self._client.list_objects_v2(Bucket=self._name)["Contents"]:
            key = entry["Key"]
            found[key] = self._client.get_object(Bucket=self._name, Key=key)["Body"].read()
            if not key.endswith("/"):
                Path(key).parent.mkdir(parents=True, exist_ok=True)
                Path(key).write_bytes(found[key])
        return found


@pytest.fixture
def bucket(s3):
    return Bucket(s3)
