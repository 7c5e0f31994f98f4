import re

STORY = """\
# Ọkùnrin *gíga*

##
Ó ṣe ọwọ ọkọ́
gígùn **púpọ̀** kan. ![aworan](1.png)

##
* License: [CC-BY]
* Text: Cornelius Gulere
* Language: yo
"""
MARKUP = """\
---
title: "Habari"
lang: sw
---
> Tazama [tovuti](http://example.org) yetu[^1] &amp; `zaidi`\\*<!-- siri -->

    Aya iliyoingizwa ndani.

1. Moja\x20\x20
   mbili
2. <b>Tatu</b> <nne na tano>

| Neno | Maana |
|---|---|
| ng'ombe | ~~cow~~ |

```python
print(1)
```

<div><p>Sita</p><script>x()</script>saba</div>

[^1]: Maelezo ya chini.
"""


def test_a_storybook_is_its_story_and_the_credits_become_columns(cli):
    [story] = cli.convert(cli.write("0001.md", STORY))
    assert story["text"] == "Ọkùnrin gíga\n\nÓ ṣe ọwọ ọkọ́ gígùn púpọ̀ kan."
    assert (story["lang"], story["license"], story["title"]) == ("yor", "CC-BY", "Ọkùnrin gíga")
    assert "Text: Cornelius Gulere" in story["credits"]


def test_markup_is_not_text(cli):
    records = cli.convert(cli.write("a.md", MARKUP.replace("\n", "\r\n")), "--unit", "paragraph")
    assert [record["text"] for record in records] == [
        "Tazama tovuti yetu & zaidi*",
        "Aya iliyoingizwa ndani.",
        "Moja\nmbili",
        "Tatu <nne na tano>",
        *("Neno", "Maana", "ng'ombe", "cow", "Sita", "saba"),
        "Maelezo ya chini.",
    ]
    assert (records[0]["title"], records[0]["lang"]) == ("Habari", "swa")


def test_a_last_list_that_gives_no_licence_is_text(cli):
    [record] = cli.convert(cli.write("a.md", "- Mama: Njoo\n- Baba: Nenda\n"))
    assert record["text"] == "Mama: Njoo\n\nBaba: Nenda"


def test_nesting_past_the_limit_is_refused_not_dropped(cli):
    assert "nested" in cli.refused(
        "convert", cli.write("a.md", "a\n\n" + ">" * 500 + " b"), "-o", "x"
    )


def test_every_storybook_converts_with_its_licence(cli, data):
    listing = (data / "align-gold/SOURCES.md").read_text(encoding="utf-8")
    folders = re.findall(r"`(storybooks/\w+)/`.*\| (\w{3}) \| (\d+) stories", listing)
    assert len(folders) == 11
    for folder, lang, count in folders:
        stories = cli.convert(data / "align-gold" / folder)
        assert [story["lang"] for story in stories] == [lang] * int(count)
        assert all(story["license"].startswith("CC") for story in stories)
        assert not any(re.search("##|License:|Illustration:", story["text"]) for story in stories)


def test_damaged_markdown_gives_only_clear_errors(fuzz):
    fuzz("a.md", MARKUP + STORY)
