"""Whole articles, and nothing else, from the layouts of common publishing systems."""

import pytest

from afrocorpus.formats.html import extract_article

TITLE = "Serikali yatangaza mpango mpya"
TEXT = [
    f"Aya ya {n} inaeleza jinsi wakulima wa mkoa huo walivyopata mbegu mpya za mahindi mwaka huu."
    for n in range(8)
]
OTHER = "Timu ya taifa imeshinda mechi yake ya kwanza, na mashabiki wamejaa furaha kote nchini."
H1 = f"<h1>{TITLE}</h1>"
CARDS = "".join(
    f'<div class="c"><h3><a href="/{n}">Habari nyingine ya {n}</a></h3><p>{OTHER}</p></div>'
    for n in range(7)
)
COMMENTS = f"<div><b>Juma</b><p>{OTHER}</p></div>" * 9


def p(start, end, classes=""):
    return "".join(f'<p class="{classes}">{line}</p>' for line in TEXT[start:end])


SHAPES = {
    "SPIP's lead": f"<div>{H1}</div><div class=chapo>{p(0, 1)}</div><div class=t>{p(1, 8)}</div>",
    "Joomla's lead": f"{H1}<div class=itemIntroText>{p(0, 1)}</div><div class=t>{p(1, 8)}</div>",
    "a lead in the header": f"<article><header>{H1}{p(0, 1, 'lead')}</header>{p(1, 8)}</article>",
    "a repeated lead": f"<article><header>{H1}{p(0, 1, 'lead')}</header>{p(0, 8)}</article>",
    "the rest in a box": (
        f"{H1}<div class=article-body>{p(0, 3)}<div class=subscriber-only>{p(3, 8)}</div></div>"
    ),
    "Tailwind's styles": f"<main>{H1}<div>{p(0, 8, 'print:text-black')}</div></main>{CARDS}",
    "Tailwind's hidden": f'<main>{H1}<div class="hidden md:block">{p(0, 8)}</div></main>{OTHER}',
    "an author's class": f'{H1}<article class="post author-juma">{p(0, 8)}</article>{CARDS}',
    "teasers below": f"<main>{H1}{p(0, 8)}<section>{CARDS}</section></main>",
    "teasers beside": f"<div>{H1}<div class=t>{p(0, 2)}</div></div><div>{CARDS}</div>",
    "a longer next article": (
        f"<article>{H1}{p(0, 3)}</article><article><h1>Soka</h1>{f'<p>{OTHER}</p>' * 12}</article>"
    ),
    "a hidden rest": f'{H1}<div>{p(0, 6)}<div style="display:none">{p(6, 8)}</div></div>',
    "a longer hidden rest": (
        f"{H1}<div>{p(0, 1)}<a href=#>Soma zaidi</a><div id=more hidden>{p(1, 8)}</div></div>"
    ),
    "a rest beside": f"{H1}<div class=a>{p(0, 7)}</div><div class=read-more-text>{p(7, 8)}</div>",
    "a rest in details": f"{H1}<div>{p(0, 1)}<details><summary>Zaidi</summary>{p(1, 8)}",
    "a hidden copy": f"{H1}<div>{p(0, 8)}<div hidden>{p(0, 8)}</div></div>",
    "more stories": f"{H1}<div>{p(0, 8)}<div class=more>{CARDS}</div></div>",
    "a hidden notice": f"{H1}<div>{p(0, 8)}<p hidden>Asante kwa kujisajili.</p></div>",
    "an interview": f"{H1}<div>{p(0, 1)}{p(1, 3, 'reply')}{p(3, 7)}{p(7, 8, 'reply')}</div>",
    "replies in boxes": f"{H1}<div>{p(0, 7)}<div class=reply>{TEXT[7]}</div></div>",
    "text around pictures": (
        f"{H1}<div>{p(0, 1, 'image-left')}{p(1, 7)}<div class='img right'>{p(7, 8)}</div>"
        f"<p class=image>{OTHER}</p></div>"
    ),
    "comments named in Swahili": f"{H1}<div>{p(0, 3)}</div><div id=maoni>{COMMENTS}</div>",
    "comments named in Hausa": f"{H1}<div>{p(0, 8)}<div class=jerin-sharhi>{COMMENTS}</div></div>",
    "comments under a heading": f"{H1}<div>{p(0, 3)}<h3>Maoni (9)</h3>{COMMENTS}</div>",
    "signed comments": f"{H1}<div>{p(0, 3)}<div><h3>Àwọn àsọyé</h3>{COMMENTS}</div></div>",
    "comments far longer": f"{H1}<div>{p(0, 1)}</div><div id=maoni>{f'<p>{OTHER}</p>' * 12}</div>",
    "an opinion piece": f"<div class=maoni>{H1}{p(0, 8)}</div>{CARDS}",
    "an opinion under its headline": f"{H1}<div class=maoni>{p(0, 8)}</div><aside>{OTHER * 9}",
    "a live report": H1
    + "".join(f"<article><div class=b>{p(n, n + 2)}</div></article>" for n in (0, 2, 4, 6)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_whole_article_is_found(shape):
    body = SHAPES[shape]
    article = extract_article(f"<title>{TITLE} | Gazeti</title><body>{body}".encode())
    assert article.paragraphs == [line for line in TEXT if line in body]
    assert not article.is_listing


@pytest.mark.parametrize(
    ("entry", "title", "whole"),
    [
        ("<h2>{}</h2>{}", "Mbegu ya {}", "{}"),
        ("<p><b>{}</b></p>{}", "Mbegu ya {}", "{}"),
        ("<li>{}{}</li>", "Mbegu ya {}", "<ol>{}</ol>"),
        ("<div class=item><h2>{}</h2>{}</div>", "{}. Mbegu", "<section>{}</section>"),
        ("<section><h2>{}</h2>{}</section>", "Mbegu ya {}", "{}"),
    ],
)
def test_an_article_that_is_a_list_is_whole(entry, title, whole):
    titles = {n: title.format(n) for n in range(2, 8)}
    entries = [entry.format(f"<a href=/{n}>{t}</a>", p(n, n + 1)) for n, t in titles.items()]
    body = H1 + p(0, 2) + whole.format("".join(entries))
    article = extract_article(f"<article>{body}</article>".encode())
    lines = [line for n, text in titles.items() for line in (text, TEXT[n])]
    assert (article.paragraphs, article.is_listing) == (TEXT[:2] + lines, False)


def test_a_category_with_a_description_is_a_listing():
    assert extract_article(f"<main>{H1}{p(0, 1)}{CARDS}</main>".encode()).is_listing


def test_a_section_about_opinions_is_no_comments():
    article = extract_article(f"{H1}<div>{p(0, 4)}<h2>Maoni</h2>{p(4, 8)}</div>".encode())
    assert article.paragraphs == [*TEXT[:4], "Maoni", *TEXT[4:]]
