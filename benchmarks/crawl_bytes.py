"""What a crawl costs in bytes: a WordPress site's API against its pages, and five kill -9s."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from corpora import DATA
from crawl_site import (
    PLAIN_SHELL,
    Server,
    newspaper_shell,
    paragraphs,
    site_pages,
    stories,
)


def crawl(server: Server, output: Path) -> list[str]:
    options = ["--delay", "0", "--quiet", "-o", str(output)]
    return [sys.executable, "-m", "afrocorpus", "crawl", server.url, *options]


def crawled(server: Server, output: Path) -> list[dict]:
    subprocess.run(crawl(server, output), check=True)
    return [json.loads(line) for line in output.read_bytes().splitlines()]


def wordpress(data: Path, scratch: Path) -> None:
    server, articles = Server(), stories(data, 300)
    pages = site_pages(newspaper_shell(data), articles)
    pages["/"] = pages["/habari/0/"]
    posts = [
        {
            "id": number,
            "date": "2025-01-23T09:00:00",
            "link": f"{server.url}/habari/{number}/",
            "title": {"rendered": story[0][:50]},
            "content": {"rendered": paragraphs(story), "protected": False},
            "categories": [1],
        }
        for number, story in enumerate(articles)
    ]

    def with_api(target: str) -> tuple[bytes | None, dict[str, str]]:
        if not target.startswith("/wp-json/wp/v2/posts"):
            return pages.get(target), {"Link": f'<{server.url}/wp-json/>; rel="https://api.w.org/"'}
        query = dict(parse_qsl(urlsplit(target).query))
        size, page = int(query["per_page"]), int(query["page"])
        headers = {"Content-Type": "application/json", "X-WP-TotalPages": str(-(-300 // size))}
        return json.dumps(posts[::-1][(page - 1) * size : page * size]).encode(), headers

    print("server      articles  by pages     by API  share")
    for server.compresses in (True, False):
        sent = []
        for answer in (lambda target: (pages.get(target), {}), with_api):
            server.answer, server.sent = answer, 0
            records = crawled(server, scratch / f"{server.compresses}{len(sent)}.jsonl")
            sent.append(server.sent)
        name = "gzip" if server.compresses else "plain"
        print(f"{name:11} {len(records):8} {sent[0]:10,} {sent[1]:9,} {sent[1] / sent[0]:6.1%}")


def kills(data: Path, scratch: Path) -> None:
    server, articles = Server(), stories(data, 2000)
    server.publish(site_pages(PLAIN_SHELL, articles))
    unbroken = crawled(server, scratch / "unbroken.jsonl")
    server.requests.clear()
    for moment in sorted(random.sample(range(1, len(articles)), 5)):
        with subprocess.Popen(crawl(server, scratch / "killed.jsonl")) as process:
            while len(server.requests) < moment and process.poll() is None:
                time.sleep(random.random() / 200)
            process.kill()
    same = crawled(server, scratch / "killed.jsonl") == unbroken
    twice = sum(count - 1 for count in Counter(server.requests).values())
    print(f"\n{len(unbroken):,} articles, 5 kills: same corpus {same}, fetched twice {twice}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in (wordpress, kills):
            part(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA, Path(folder))
