"""The catalogue."""

import shlex

import pytest

from afrocorpus.crawling import catalogue
from afrocorpus.crawling.sources import parse_sources
from afrocorpus.languages import resolve


@pytest.fixture
def ebible(serve, monkeypatch):
    site = serve()
    monkeypatch.setenv("AFROCORPUS_EBIBLE_URL", site.url)
    return site


def listed(cli, *arguments):
    summary = cli.ok("sources", *arguments)
    (rows,) = summary["tables"].values()
    return {row["name"]: row for row in rows}, summary["notes"]


def test_a_language_has_its_bibles_with_licence_size_and_command(cli, ebible):
    rows, commands = listed(cli, "--lang", "Wolaytta")
    bible = rows["eBible wal, Latin script"]
    assert (bible["license"], bible["size"]) == ("CC-BY-NC-ND-4.0", "26,944 verses")
    assert commands[0] == " 1  afrocorpus crawl ebible:wal -o OUT"
    assert rows["EthioMT"]["size"] == "29,000 pairs"
    assert ebible.requests == []


def test_a_macrolanguage_finds_its_main_member(cli, ebible):
    rows, commands = listed(cli, "--lang", "sw")
    assert {"eBible swhonen, Latin script", "Global Voices", "MasakhaNEWS"} <= rows.keys()
    assert any("hf:allenai/wmt22_african/eng-swh " in command for command in commands)


def test_every_command_names_a_source_that_crawl_accepts(cli, ebible):
    rows, _ = listed(cli)
    codes = {
        code for name, row in rows.items() for code in row["languages"].split() if name != "eBible"
    }
    commands = {
        r["command"] for code in codes - {"any"} for r in catalogue.sources_for(resolve(code))
    }
    assert len(commands) > 400
    for command in filter(None, commands):
        sources = parse_sources(shlex.split(command)[2:3], None, "utf-8")
        assert len(sources.addresses + sources.hub) == 1


def test_refresh_adds_translations_and_learns_of_withdrawn_rights(cli, ebible):
    assert cli("sources", "--refresh").code == 1
    ebible.routes["/Scriptures/translations.csv"] = (
        '\ufeff"languageCode","translationId","Redistributable","OTverses","NTverses"\r\n'
        '"wal","wal","False","19000","7944"\r\n"wal","walNew","True","0","7900"\r\n'
    )
    cli.ok("sources", "--refresh")
    rows, _ = listed(cli, "--lang", "wal")
    assert rows["eBible wal"]["license"] == "not-redistributable"
    assert rows["eBible walNew"]["size"] == "7,900 verses"
