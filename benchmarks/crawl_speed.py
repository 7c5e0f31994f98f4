"""Pages a second, end to end with no delay: afrocorpus beside Scrapy with trafilatura.

Both run as fresh processes against one server on loopback. Scrapy keeps its default of eight
requests at a time, and trafilatura runs in its fast mode without metadata.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpora import DATA
from crawl_site import PLAIN_SHELL, Server, newspaper_shell, site_pages, stories

SPIDER = """
import sys, trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

url, output, by = sys.argv[1:]

def article(self, response):
    text = trafilatura.extract(response.text, fast=True, include_comments=False)
    return {"url": response.url, "text": text}

class Links(CrawlSpider):
    name, start_urls, allowed_domains, article = "links", [url + "/"], ["127.0.0.1"], article
    rules = [Rule(LinkExtractor(), callback="article", follow=True)]

class Sitemap(SitemapSpider):
    name, sitemap_urls, parse = "sitemap", [url + "/sitemap.xml"], article

settings = {"LOG_LEVEL": "ERROR", "ROBOTSTXT_OBEY": True, "DOWNLOAD_DELAY": 0}
settings |= {"TELNETCONSOLE_ENABLED": False, "FEEDS": {output: {"format": "jsonlines"}}}
process = CrawlerProcess(settings)
process.crawl(Links if by == "links" else Sitemap)
process.start()
"""


def timed(command: list[str], output: Path) -> tuple[int, float, float]:
    """Records written, seconds, and CPU seconds."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, check=True, cwd=output.parent)
    seconds, after = time.perf_counter() - start, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    return output.read_bytes().count(b"\n"), seconds, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--pages", type=int, default=2000, help="of the plain site")
    parser.add_argument("--peer-python", default=sys.executable, help="has Scrapy and trafilatura")
    arguments = parser.parse_args()
    articles, server = stories(arguments.data, arguments.pages), Server()
    sites = {
        "newspaper": site_pages(newspaper_shell(arguments.data), articles[: len(articles) // 2]),
        "plain": site_pages(PLAIN_SHELL, articles),
    }
    crawl = [sys.executable, "-m", "afrocorpus", "crawl", server.url, "--delay", "0", "--quiet"]
    print("site       kB  found by  pages  afrocorpus  Scrapy  ratio  by CPU time")
    with tempfile.TemporaryDirectory() as scratch:
        server.publish(sites["plain"])
        # Kernels are compiled on the first run only.
        subprocess.run([*crawl, "--max-pages", "9", "-o", f"{scratch}/warm"], check=True)
        for name, pages in sites.items():
            urls = "".join(f"<url><loc>{server.url}{path}</loc></url>" for path in pages)
            for by, extra in {
                "links": {},
                "sitemap": {"/sitemap.xml": f"<urlset>{urls}</urlset>".encode()},
            }.items():
                server.publish(pages | extra)
                ours, theirs = (Path(scratch, f"{name}-{by}-{who}.jsonl") for who in "ab")
                count, seconds, cpu = timed([*crawl, "-o", str(ours)], ours)
                peer = [
                    arguments.peer_python,
                    "-Wignore",
                    "-c",
                    SPIDER,
                    server.url,
                    theirs.name,
                    by,
                ]
                peer_count, peer_seconds, peer_cpu = timed(peer, theirs)
                speed, peer_speed = count / seconds, peer_count / peer_seconds
                size = len(pages["/habari/0/"]) / 1000
                print(
                    f"{name:9} {size:3.0f}  {by:8} {count:6} {speed:9.0f}/s "
                    f"{peer_speed:5.0f}/s {speed / peer_speed:5.1f}x {peer_cpu / cpu:11.1f}x"
                )


if __name__ == "__main__":
    main()
