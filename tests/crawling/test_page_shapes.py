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
    "a live report": H1
    + "".join(f"<article><div class=b>{p(n, n + 2)}</div></article>" for n in (0, 2, 4, 6)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_whole_article_is_found(shape):
    body = SHAPES[shape]
    article = extract_article(f"<title>{TITLE} | Gazeti</title><body>{body}".encode())
    assert article.paragraphs == [line for line in TEXT if line in body]
    assert not article.is_listing
