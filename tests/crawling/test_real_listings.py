"""robots.txt files, sitemaps and feeds as real sites serve them."""

import re
from urllib.parse import unquote

import pytest

from afrocorpus.crawling.listings import entries


def rules_for_everyone(text):
    """The rules of the `*` groups, read plainly from RFC 9309."""
    rules, agents, in_rules = [], [], False
    for line in text.splitlines():
        name, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if name.lower() == "user-agent":
            agents, in_rules = [*([] if in_rules else agents), value], False
        elif name.lower() in ("allow", "disallow", "crawl-delay"):
            in_rules = True
            if "*" in agents and value.startswith(("/", "*")):
                rules.append((value, name.lower() == "allow"))
    return rules


def is_allowed(target, rules):
    matches = [
        (len(pattern), allows)
        for pattern, allows in rules
        if re.match(
            re.escape(unquote(pattern)).replace(r"\*", ".*").replace(r"\$", "$"), unquote(target)
        )
    ]
    return max(matches, default=(0, True))[1]


def test_no_disallowed_path_of_a_real_robots_file_is_requested(serve, pages, crawl, data):
    sites, tempted = {}, 0
    for path in sorted((data / "html/robots").iterdir()):
        # The files' own delays, of up to minutes, have a test of their own.
        content = re.sub(rb"(?i)(crawl-delay\s*:\s*)[\d.]+", rb"\g<1>0", path.read_bytes())
        rules = rules_for_everyone(content.decode("utf-8-sig", "replace"))
        links = ["/" + p.lstrip("/").replace("*", "x").rstrip("$") for p, _ in rules]
        tempted += sum(not is_allowed(link, rules) for link in links)
        site = serve({"/robots.txt": content, "/": pages.article(path.name, links)})
        sites[path.name] = site, rules
    crawled = crawl(*(site.url for site, _ in sites.values()))
    assert (len(sites), tempted > 1000) == (47, True)
    for name, (site, rules) in sites.items():
        assert [t for t in site.targets[1:] if not is_allowed(t, rules)] == [], name
    assert len(crawled.records) == sum(is_allowed("/", rules) for _, rules in sites.values())


def test_feeds_give_the_links_that_feedparser_finds(data):
    feedparser = pytest.importorskip("feedparser")
    for path in (data / "html/feeds").iterdir():
        with path.open("rb") as stream:
            found = feedparser.parse(stream).entries
        # For an empty link, feedparser gives the address of the feed itself.
        expected = [e.id if e.link.endswith("/wp-atom.php") else e.link.strip() for e in found]
        assert [entry.href for entry in entries(path.read_bytes())] == expected, path.name


def test_sitemaps_are_read_in_each_form(data):
    found = {
        path.name: list(entries(path.read_bytes())) for path in (data / "html/sitemaps").iterdir()
    }
    assert all(entry.href.startswith("http") for listed in found.values() for entry in listed)
    assert {name: {entry.is_sitemap for entry in listed} for name, listed in found.items()} == {
        "sitemap.xml": {False},
        "sitemap.xml.gz": {False},
        "sitemap2.xml": {True},
        "sitemap-hreflang.xml": {False, True},
    }
    assert any(len(entry.translations) > 1 for entry in found["sitemap-hreflang.xml"])


def test_a_careless_sitemap_still_gives_whole_addresses():
    rows = "<url><loc> /a?x=1&y=2 </loc></url><url><loc><![CDATA[/b?x=1&y=2]]></loc></url>"
    sitemap = f"\n<?xml version='1.0'?><urlset>{rows}<url><loc>/c?x=1&amp;y=2</loc></url><url>"
    assert [entry.href for entry in entries(sitemap.encode())] == [f"/{n}?x=1&y=2" for n in "abc"]
