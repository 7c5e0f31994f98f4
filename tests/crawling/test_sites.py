"""Finding a site's pages, and what becomes of them."""

import gzip
from pathlib import Path

import pytest
from warcio import ArchiveIterator


def test_a_site_gives_its_articles_with_their_facts(serve, pages, crawl):
    head = """<meta property="article:published_time" content="2024-03-09T08:00:00+03:00">
        <meta property="article:section" content="Kilimo">
        <link rel="license" href="https://creativecommons.org/licenses/by-sa/4.0/">
        <link rel="alternate" hreflang="en" href="/en/one">"""
    site = serve({"/": pages.index(["/moja"]), "/moja": pages.article(1, head=head)})
    site.routes["/en/one/"] = pages.article(2)
    site.redirect("/en/one", "/en/one/")
    crawled = crawl(site.url, "--lang", "swa")
    record = crawled.records[1]
    assert len(record.pop("id")) == 16
    assert record == {
        "text": pages.text(1),
        "lang": "swa",
        "title": "Habari 1",
        "date": "2024-03-09",
        "url": f"{site.url}/moja",
        "source": "127.0.0.1",
        "license": "CC-BY-SA-4.0",
        "category": "Kilimo",
        "translations": [f"{site.url}/en/one/"],
        "split": None,
    }
    assert crawled.reasons == {"/": "no_article"}
    assert all("afrocorpus/" in request.headers["User-Agent"] for request in site.requests)


def test_sitemaps_feeds_and_links_each_find_pages(serve, pages, crawl):
    feed = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    site = serve({f"/{name}": pages.article(name) for name in ("mapped", "fed", "linked")})
    site.routes |= {
        "/": pages.index(["/linked", "/photo.jpg", "/song.mp3"], head=feed),
        "/robots.txt": f"Sitemap: {site.url}/index.xml",
        "/index.xml": pages.sitemap([f"{site.url}/posts.xml.gz"], index=True),
        "/posts.xml.gz": gzip.compress(pages.sitemap([f"{site.url}/mapped"]).encode()),
        "/rss": f"<rss><channel><item><link>{site.url}/fed</link></item></channel></rss>",
    }
    assert crawl(site.url).by_path() == {
        f"/{n}": pages.text(n) for n in ("fed", "linked", "mapped")
    }
    assert not {"/photo.jpg", "/song.mp3"} & set(site.targets)


@pytest.mark.parametrize("name", ["/map.xml", "/map"])
def test_a_typed_sitemap_gives_its_entries_and_no_more(serve, pages, crawl, name):
    site = serve({"/a": pages.article("a", links=["/b"]), "/b": pages.article("b")})
    site.routes[name] = pages.sitemap([f"{site.url}/a"])
    crawled = crawl(site.url + name)
    assert (list(crawled.by_path()), crawled.reasons) == (["/a"], {})


def test_a_typed_folder_keeps_the_crawl_inside_it(serve, pages, crawl):
    site = serve({path: pages.article(path) for path in ("/sw/a", "/sw/b", "/swim", "/en/a")})
    site.routes["/sw"] = pages.index(["/sw/a", "/swim", "/en/a"])
    site.routes["/sitemap.xml"] = pages.sitemap([f"{site.url}/sw/b", f"{site.url}/en/a"])
    crawled = crawl(f"{site.url}/sw")
    assert list(crawled.by_path()) == ["/sw/a", "/sw/b"]
    assert not {"/swim", "/en/a"} & set(site.targets)
    assert f"Only links under {site.url}/sw/ were followed." in crawled.summary["notes"]


def test_a_file_of_urls_gives_those_pages_only(serve, pages, crawl, cli):
    one, two = serve({"/a": pages.article("a", ["/b"]), "/b": pages.article("b")}), serve()
    two.routes["/c"] = pages.article("c")
    cli.write(
        "urls.txt", f"\ufeffURL\r\n# mine\r\n {one.url}/a \r\n\r\n{two.url}/c#top\r\n{two.url}/d"
    )
    crawled = crawl("urls.txt")
    assert sorted(crawled.by_path()) == ["/a", "/c"]
    assert crawled.reasons == {"/d": "http_404"}


def test_other_hosts_are_never_asked(serve, pages, crawl):
    other = serve({"/a": pages.article("other")})
    head = f"""<link rel="canonical" href="{other.url}/a">
        <link rel="alternate" hreflang="en" href="{other.url}/a">
        <link rel="alternate" type="application/rss+xml" href="{other.url}/rss">
        <link rel="https://api.w.org/" href="{other.url}/wp-json/">"""
    site = serve(
        {"/a": pages.article(1, [f"{other.url}/b"], head), "/": pages.index(["/a", "/go"], head)}
    )
    site.routes["/robots.txt"] = f"Sitemap: {other.url}/sitemap.xml"
    site.routes["/sitemap.xml"] = pages.sitemap([f"{other.url}/c"])
    site.redirect("/go", f"{other.url}/a")
    crawled = crawl(site.url)
    assert crawled.reasons == {"/": "no_article", "/go": "off_site", "/c": "off_site"}
    assert other.requests == []


def test_lines_of_the_template_go_and_the_articles_stay_whole(serve, pages, crawl):
    plea = "Jiunge na kundi letu la WhatsApp ili upate habari hizi kila siku asubuhi na jioni."
    advert = "Tangaza biashara yako hapa kwa bei nafuu, wasiliana nasi leo kwa maelezo zaidi."
    sport = "Habari za michezo zinaletwa kwako na wadhamini wetu wa ligi kuu msimu huu."
    paths = [f"/{'michezo' if n < 4 else 'habari'}/{n}" for n in range(60)]
    site = serve({"/": pages.index(paths)})
    for n, path in enumerate(paths):
        story = pages.story(n)
        lines = [*story[: n % 3 + 1], advert, *story[n % 3 + 1 :], *[sport][: n < 4], plea]
        site.routes[path] = pages.article(n, paragraphs=lines)
    assert crawl(site.url).by_path() == {path: pages.text(n) for n, path in enumerate(paths)}


def test_editions_of_one_article_do_not_erase_it(serve, pages, crawl):
    paths = ["/a", "/a/print", "/a/amp"]
    site = serve(
        {path: pages.article(1, paragraphs=[*pages.story(1), f"Toleo {path}."]) for path in paths}
    )
    site.routes["/"] = pages.index(paths)
    assert all(text.startswith(pages.text(1)) for text in crawl(site.url).by_path().values())


@pytest.mark.parametrize("tag", ["h2", "span"])
def test_a_front_page_of_excerpts_is_no_article(serve, pages, crawl, tag):
    teasers = "".join(
        f'<div><{tag}><a href="/habari/{n}">Habari</a></{tag}><p>{pages.story(n)[0]}</p></div>'
        for n in range(5)
    )
    site = serve(pages.newspaper(5) | {"/": pages.page("Gazeti", teasers)})
    crawled = crawl(site.url)
    assert (len(crawled.records), crawled.reasons) == (5, {"/": "no_article"})


def test_the_archive_is_warc_and_enough_to_extract_again(serve, pages, crawl, cli):
    site = serve(pages.newspaper(3))
    site.compresses = True
    first = crawl(site.url)
    with Path("out.work/state/responses.warc.gz").open("rb") as stream:
        stored = {
            record.rec_headers["WARC-Target-URI"]: record.content_stream().read().decode()
            for record in ArchiveIterator(stream)
        }
    assert stored == {site.url + path: page for path, page in site.routes.items()}
    site.requests.clear()
    assert crawl(site.url, "--offline").records == first.records
    assert site.requests == []
    assert {path.name for path in Path("out").iterdir()} == {"README.md", "manifest.json", "data"}


def test_storybooks_gives_each_story_in_its_own_language(serve, crawl, data):
    site = serve()
    site.add_folder(data / "html/storybooks-site", "/storybooks-nigeria/")
    site.routes["/storybooks-nigeria/"] = "".join(
        f'<li><a href="stories/{code}/">{code}</a>' for code in ("en", "fr", "ha", "yo")
    )
    crawled = crawl(f"{site.url}/storybooks-nigeria/")
    stories = {path: text for path, text in crawled.by_path().items() if "#" not in path}
    assert len(stories) == 34
    story = "/storybooks-nigeria/stories/ha/0001/"
    assert stories[story].startswith("Hauyarshi gajera ce.\nKofarshi ‘yar gajera ce.\n")
    assert stories[story.replace("ha", "en")].startswith("His hoe was too short.\nHis doorway")
    assert crawled.by_path("lang")[story] == "hau"
    assert crawled.by_path("license")[story] == "CC-BY-3.0"
    assert site.url + story.replace("ha", "en") in crawled.by_path("translations")[story]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["urls.txt"], "urls.txt is not a URL, a file of URLs"),
        (["ftp://127.0.0.1/a"], "is not a URL"),
        (["http://me:secret@127.0.0.1/"], "password"),
        (["hf:nothing"], "hf:OWNER/NAME"),
        (["ebible:../x"], "names no translation"),
        (["http://127.0.0.1/", "--max-bytes", "much"], "a size such as 200MB"),
        (["http://127.0.0.1/", "--offline"], "Nothing has been fetched"),
    ],
)
def test_bad_usage_is_refused_before_any_request(cli, arguments, message):
    assert message in cli.refused("crawl", *arguments, "-o", "out")


def test_the_language_comes_from_the_text_and_a_wrong_one_is_named(serve, pages, crawl):
    english = [
        "The government said on Monday that schools will open again next week in all regions."
    ]
    site = serve(pages.newspaper(6) | {"/habari/0": pages.article(0, paragraphs=english)})
    langs = ["eng", *["swa"] * 5]
    assert [record["lang"] for record in crawl(site.url).records] == langs
    mistaken = crawl(site.url, "--lang", "yor", "--offline")
    assert [record["lang"] for record in mistaken.records] == langs
    assert "Did you mean --lang swa?" in mistaken.summary["notes"][-1]


def test_an_interview_is_not_taken_for_two_languages(serve, pages, crawl):
    lines = pages.story(1, 8)
    turns = "".join(f'<p class="{"qa"[n % 2]}">{line}</p>' for n, line in enumerate(lines))
    site = serve({"/a": pages.page("Mahojiano", turns)})
    assert crawl(f"{site.url}/a").by_path() == {"/a": "\n".join(lines)}


def test_a_page_to_which_missing_ones_redirect_is_no_article(serve, pages, crawl):
    site = serve(pages.newspaper(2) | {"/pole": pages.page("Pole", "<p>Ukurasa haupo tena.</p>")})
    del site.routes["/habari/1"]
    site.missing = lambda handler: handler.reply(status=302, Location="/pole")
    crawled = crawl(site.url)
    assert (list(crawled.by_path()), crawled.reasons["/pole"]) == (["/habari/0"], "soft_404")


def test_a_category_page_gives_the_articles_that_it_lists(serve, pages, crawl):
    site = serve({f"/{name}": pages.article(name, ["/c"]) for name in "abc"})
    site.routes["/michezo/"] = pages.index(["/a", "/michezo/page/2/"])
    site.routes["/michezo/page/2/"] = pages.index(["/b"])
    assert list(crawl(f"{site.url}/michezo/").by_path()) == ["/a", "/b"]
