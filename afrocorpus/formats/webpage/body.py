"""Choose the blocks that are the article.

The box whose own paragraphs hold the most prose is the anchor. The choice then widens to an
outer box for as long as that adds more prose than clutter, which joins an article that
advertisements cut into parts. Only the heading of the comments is known by its words.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from unicodedata import normalize

from afrocorpus.formats.webpage.blocks import COMMENTS, HEADINGS, LABEL_SIZE, Block, Box

_PROSE_SIZE = 80
_MOST_WIDENINGS = 12
_CARD_LINES = 4
_DIGEST_SHARE = 0.45
# "Read also: ..." in any language.
_LABELLED = re.compile(r".{2,30}?[:|»>፦]")
_NUMBERED = re.compile(r"\W?(\d{1,3})\W")
_CUT_SHORT = re.compile(r"(?:…|\.\.\.)\W?$")
_COUNTED = re.compile(r"^\d{1,3} |[ (]\d{1,3}\)?$")
_FEWEST_ENTRIES = 3
_TOP = ("h1", "h2")
_PARAGRAPH_TAGS = HEADINGS | {"p", "li", "ul", "ol", "blockquote", "pre", "dd", "dt", "dl", "tr"}


@dataclass(frozen=True)
class Body:
    blocks: list[Block]
    # The page only points at other pages: a front page, a category, an archive.
    is_listing: bool


def choose_body(blocks: list[Block], boxes: list[Box], title: str | None, claimed: bool) -> Body:
    """The article among a page's blocks. `claimed` is whether the page says that it has one."""
    if not blocks:
        return Body([], is_listing=True)
    headings = [i for i, b in enumerate(blocks) if b.text == title and b.box.tag in HEADINGS]
    headline = min(headings, key=lambda i: blocks[i].box.tag, default=None)
    _mark_furniture(blocks, boxes, headline)
    if headline is not None:
        _mark_comments(blocks, boxes, headline)
        _adopt_list(blocks, headline)
        _mark_other_articles(blocks, boxes, headline)
    box = _widen(_anchor(blocks, headline), blocks, headline)
    inside = _without_headline(own_blocks(box, blocks), title)
    kept = _trim(_without_labels(_without_link_lists(inside)))
    is_digest = not claimed and _is_digest(blocks, kept, title)
    lead = [] if headline is None else _lead(blocks[headline + 1 : box.end], kept)
    return Body(lead + kept, is_digest or _is_only_links(box, blocks, kept))


def whole_body(blocks: list[Block], boxes: list[Box]) -> list[Block]:
    """The text of markup that has no page around it: all but captions, buttons and links."""
    _mark_furniture(blocks, boxes, headline=None)
    own = [block for block in blocks if not block.box.furniture_depth]
    if 2 * _prose(own) < _prose(blocks):
        own = blocks
    return _without_link_lists(own)


def _mark_furniture(blocks: list[Block], boxes: list[Box], headline: int | None) -> None:
    """Add pictures to the furniture, and take out wrappers that are only named like it."""
    prose = [0, *accumulate(block.prose for block in blocks)]
    bodies = [box for box in boxes if box.named_body]
    body = max(bodies, key=lambda box: prose[box.end] - prose[box.start], default=None)
    for box in boxes:
        held = prose[box.end] - prose[box.start]
        if box.may_continue and (before := _unfolds_from(box, blocks)):
            box.furniture, box.continues = False, before
        elif box.furniture and held > prose[-1] / 4:
            has_body = body is not None and box.start <= body.start and body.end <= box.end
            # The rest of an article is often in a box named `subscriber-only` or `read-more`.
            in_body = body is not None and body.holds(box.start)
            opens = headline is not None and headline < box.start
            opens = opens and prose[box.start] - prose[headline or 0] < 2 * _PROSE_SIZE
            if box.named_comments:
                # Such words name opinion pieces too, which no other text comes before.
                has_body = in_body = False
                opens = prose[box.start] - prose[headline or 0] < _PROSE_SIZE
            is_text = has_body or ((in_body or opens) and _is_running_text(box, blocks))
            box.furniture = not box.holds(headline) and not is_text
        elif box.end - box.start <= 3 and held < min(400, prose[-1] / 4) and box.is_picture:
            inside = blocks[box.start : box.end]
            is_text = any(_is_quoted(block) or _flows_around(box, block) for block in inside)
            box.furniture = box.furniture or not is_text
    _count_furniture(boxes)


def _count_furniture(boxes: list[Box]) -> None:
    for box in boxes:
        own = box.furniture * (1 + box.named_comments)
        box.furniture_depth = own + (box.parent.furniture_depth if box.parent else 0)


def _unfolds_from(box: Box, blocks: list[Block]) -> Box | None:
    """The text that a box carries on, if it holds new sentences and no links to others."""
    inside, before = blocks[box.start : box.end], blocks[max(box.start - 3, 0) : box.start]
    sentences = [block for block in inside if block.is_sentence and block.prose]
    last = next((block for block in reversed(before) if block.prose >= LABEL_SIZE), None)
    size = sum(block.size for block in inside)
    # A short hidden sentence is mostly a form's answer, such as its thanks.
    if not last or _prose(sentences) < max(0 if box.is_named_more else _PROSE_SIZE, 0.7 * size):
        return None
    if any(block.is_link and block.box.tag in HEADINGS for block in inside):
        return None
    # A page may hold its text twice, for other screens or for search engines.
    opening, holder = sentences[0].text[:40], _holder(last)
    is_copy = any(opening in block.text for block in blocks[: box.start] + blocks[box.end :])
    is_beside = holder.holds(box.start) or holder.parent is box.parent
    return holder if is_beside and not is_copy else None


def _flows_around(picture: Box, block: Block) -> bool:
    is_paragraph = picture.tag == "p" or block.prose >= _PROSE_SIZE
    return block.is_sentence and is_paragraph and picture.is_beside_picture


def _mark_comments(blocks: list[Block], boxes: list[Box], headline: int) -> None:
    """The boxes under a heading such as "Maoni", if it counts them or a name comes first.

    Otherwise it heads a section about opinions.
    """
    for number, (block, after) in enumerate(pairwise(blocks[headline + 2 :]), headline + 2):
        if block.box.tag not in HEADINGS or len(block.text.split()) > 4:
            continue
        if not COMMENTS.search(re.sub("[\u0300-\u036f]", "", normalize("NFD", block.text.lower()))):
            continue
        holder = _holder(block)
        is_name = after.prose < LABEL_SIZE and not after.is_sentence
        is_name &= after.box.tag not in ("h2", "h3", "figcaption") and _holder(after) is not holder
        if (is_name or _COUNTED.search(block.text)) and _prose(blocks[headline + 1 : number]):
            for box in boxes:
                box.furniture |= box.parent is holder and box.start >= number
            _count_furniture(boxes)


def _adopt_list(blocks: list[Block], headline: int) -> None:
    """In an article that is a list, the linked titles are text, and point at no other articles.

    Unlike a category's page, it numbers its entries, or sets them among its own paragraphs.
    """
    after = [block for block in blocks[headline + 1 :] if not block.box.furniture_depth]
    entries = {
        title: text
        for title, text in pairwise(after)
        if title.is_link and text.prose >= LABEL_SIZE and _holder(title) is _holder(text)
    }
    if len(entries) < _FEWEST_ENTRIES or any(_CUT_SHORT.search(b.text) for b in entries.values()):
        return
    titles = list(entries)
    opening = [b for b in after[: after.index(titles[0])] if b.is_sentence and b.prose]
    if _prose(opening) > _prose(entries.values()):
        return
    numbers = [int(found[1]) for title in titles if (found := _NUMBERED.match(title.text))]
    steps = {b - a for a, b in pairwise(numbers)}
    is_numbered = len(numbers) >= _FEWEST_ENTRIES and steps in ({1}, {-1})
    is_counted = str(len(titles)) in re.findall(r"\d+", blocks[headline].text)
    holder = _holder(opening[0] if opening else titles[0])
    own = [title for title in titles if _holder(title) is holder]
    if is_numbered:
        titles = [title for title in titles if _NUMBERED.match(title.text)]
    elif not (opening and is_counted):
        has_place = _within_named_body(holder) or (
            holder.tag == "article" and holder.holds(headline)
        )
        inside = [title for title in titles if holder.start <= title.box.start < holder.end]
        titles = inside if opening and has_place else own if opening or has_place else []
        least = _DIGEST_SHARE * _prose(own_blocks(holder, blocks))
        if len(titles) < _FEWEST_ENTRIES or _prose(map(entries.__getitem__, titles)) < least:
            return
    for title in titles:
        title.is_link, title.link_size = False, 0
        if (card := _holder(title)) is not holder and not card.holds(holder.start):
            card.continues = holder


def _is_running_text(box: Box, blocks: list[Block]) -> bool:
    """Whether the box is mostly one run of paragraphs, which a list of other things is not."""
    if box.tag not in ("div", "section", "article"):
        return False
    inside = blocks[box.start : box.end]
    holder = _holder(max(inside, key=lambda block: block.prose))
    run = [block for block in inside if block.box.tag == "p" and block.box.parent is holder]
    return len(run) > 1 and _prose(run) > 0.8 * sum(block.size for block in inside)


def _mark_other_articles(blocks: list[Block], boxes: list[Box], headline: int) -> None:
    """Once an article has begun under the headline, teasers and whole next ones are furniture."""
    excerpts = _excerpts(blocks, blocks[headline].text)
    cards = [_holder(block) for block in excerpts]
    others = [card for card in cards if _is_teaser(card, blocks)]
    for box in boxes:
        if box.tag == "article" and any(b.box.tag == "h1" for b in blocks[box.start : box.end][:4]):
            others.append(box)
    others = [box for box in others if box.start > headline]
    opening = blocks[headline + 1 : min((box.start for box in others), default=0)]
    if sum(b.is_sentence and b.prose > 0 and not b.box.furniture_depth for b in opening) > 1:
        for box in others:
            box.furniture = True
        _count_furniture(boxes)


def _is_teaser(card: Box, blocks: list[Block]) -> bool:
    if card.end - card.start > _CARD_LINES:
        return False
    lines = blocks[card.start : card.end]
    return any(b.is_link for b in lines) and sum(b.prose >= LABEL_SIZE for b in lines) == 1


def _lead(after_headline: list[Block], kept: list[Block]) -> list[Block]:
    """The opening paragraph, where a site sets it apart from the rest and does not repeat it."""
    if not kept or kept[0] not in after_headline:
        return []
    text = " ".join(block.text for block in kept)
    return [
        block
        for block in after_headline[: after_headline.index(kept[0])]
        if block.is_sentence and block.prose >= _PROSE_SIZE and block.text[:40] not in text
        if any(box and box.is_lead and not box.furniture for box in (block.box, block.box.parent))
    ]


def _is_quoted(block: Block) -> bool:
    box = block.box
    return box.tag in ("blockquote", "tr") or (
        box.parent is not None and box.parent.tag == "blockquote"
    )


def own_blocks(box: Box, blocks: list[Block]) -> list[Block]:
    """The blocks of `box` that are not in furniture within it."""
    return [b for b in blocks[box.start : box.end] if b.box.furniture_depth <= box.furniture_depth]


def _prose(blocks: Iterable[Block]) -> float:
    return sum(block.prose for block in blocks)


def _without_headline(blocks: list[Block], title: str | None) -> list[Block]:
    """Further down, the same words are part of the text, as a story's refrain is."""
    return [
        block
        for number, block in enumerate(blocks)
        if block.text != title or block.box.tag == "p" or (number and block.box.tag not in _TOP)
    ]


def _holder(block: Block) -> Box:
    """The box in which this block is one paragraph among others."""
    box = block.box
    while box.parent and (box.tag in _PARAGRAPH_TAGS or box.end - box.start == 1):
        if box.continues:
            break
        box = box.parent
    return box.continues or box


def _anchor(blocks: list[Block], headline: int | None) -> Box:
    scores: dict[Box, float] = defaultdict(float)
    for block in blocks:
        if prose := block.prose:
            scores[_holder(block)] += prose * 0.2**block.box.furniture_depth
    if not scores:
        return _holder(blocks[0])
    if max(scores.values()) < 3 * _PROSE_SIZE:
        scores = _pooled(scores)

    def weight(box: Box) -> float:
        score = scores[box] * (2 if _within_named_body(box) else 1)
        if headline is None:
            return score
        if box.end <= headline:
            return score / 3
        # An article follows its headline: prose in between counts against a box.
        between = _prose(b for b in blocks[headline : box.start] if not b.box.furniture_depth)
        return score * score / (score + between)

    return max(sorted(scores, key=scores.__getitem__, reverse=True)[:8], key=weight)


def _pooled(scores: dict[Box, float]) -> dict[Box, float]:
    """A picture book has a line in each of many like boxes, which together are its text."""
    pools: dict[tuple[Box | None, str, str], float] = defaultdict(float)
    for box, score in scores.items():
        pools[box.parent, box.tag, box.classes] += score
    return {box: pools[box.parent, box.tag, box.classes] for box in scores}


def _within_named_body(box: Box) -> bool:
    outer: Box | None = box
    for _ in range(3):
        if outer is None or outer.named_body:
            break
        outer = outer.parent
    return outer is not None and outer.named_body


def _widen(anchor: Box, blocks: list[Block], headline: int | None) -> Box:
    best, box = anchor, anchor
    held = _prose(own_blocks(anchor, blocks))
    for _ in range(_MOST_WIDENINGS):
        # Each entry of a live report is an <article>, and the headline is above them all.
        is_whole = box.tag == "article" and (headline is None or box.start <= headline)
        if box.parent is None or box.furniture or box.tag == "main" or is_whole:
            break
        box = box.parent
        gain = clutter = kin = 0.0
        for block in blocks[box.start : best.start] + blocks[best.end : box.end]:
            if block.box.furniture_depth > anchor.furniture_depth or block.box.tag == "h1":
                continue
            prose, holder = block.prose, _holder(block)
            if holder.classes == anchor.classes and _same_place(holder, anchor):
                kin += prose
            else:
                gain += prose
            clutter += 2 * block.link_size + (0 if prose >= LABEL_SIZE or block.is_sentence else 10)
        needed = held * (1 if _within_named_body(best) and not box.named_body else 0.3)
        completes = box.named_body and not best.named_body and gain > clutter
        if completes or kin > clutter / 2 or gain + kin - clutter > needed:
            best, held = box, held + gain + kin
    return best


def _same_place(one: Box, other: Box) -> bool:
    """Whether the two boxes are parts of one thing, judged by the markup around them."""
    if one.tag != other.tag or one.parent is None or other.parent is None:
        return False
    if one.parent is other.parent:
        return True
    return bool(one.classes) and one.parent.classes == other.parent.classes


def _without_link_lists(blocks: list[Block]) -> list[Block]:
    """Drop lines that are links, unless they read as a sentence of the text or are an address."""

    def points_elsewhere(block: Block) -> bool:
        if block.link_size <= block.size / 2 or block.text.startswith(("http", "www.")):
            return False
        is_sentence = block.is_sentence and block.link_size < block.size
        return not is_sentence and (block.is_link or bool(_LABELLED.match(block.text)))

    return [block for block in blocks if not points_elsewhere(block)]


def _without_labels(blocks: list[Block]) -> list[Block]:
    """Where the text is in proper paragraphs, short lines outside them are labels and dates."""
    in_paragraphs = sum(block.size for block in blocks if block.box.tag in _PARAGRAPH_TAGS)
    if in_paragraphs < 0.8 * sum(block.size for block in blocks):
        return blocks
    return [
        block
        for block in blocks
        if block.box.tag in _PARAGRAPH_TAGS
        or block.size > _PROSE_SIZE
        or block.is_sentence
        or block.box.end - block.box.start in range(3, len(blocks))
    ]


def _trim(blocks: list[Block]) -> list[Block]:
    """Drop a headline at the start, and headings at the end whose section was not kept."""
    start, end = 0, len(blocks)
    if sum(block.box.tag in HEADINGS for block in blocks) * 2 < len(blocks):
        while blocks[end - 1].box.tag in HEADINGS and blocks[end - 1].prose < LABEL_SIZE:
            end -= 1
    if start < end and blocks[start].box.tag == "h1":
        start += 1
    return blocks[start:end]


def _is_only_links(box: Box, blocks: list[Block], kept: list[Block]) -> bool:
    prose = _prose(kept)
    if not kept or (box.furniture_depth and prose < 5 * _PROSE_SIZE):
        return True
    if prose >= 2 * _PROSE_SIZE:
        return False
    links = [block for block in own_blocks(box, blocks) if block.is_link]
    outnumber = len(links) >= max(2, len(kept)) and not any(block.is_sentence for block in kept)
    return outnumber or sum(block.size for block in links) > prose


def _is_digest(blocks: list[Block], kept: list[Block], title: str | None) -> bool:
    """Whether the text is mostly short excerpts of other pages."""
    excerpts = _excerpts(blocks, title)
    own = excerpts.intersection(kept)
    share = _DIGEST_SHARE if len(own) > 2 else 0.8
    return len(excerpts) > 1 and share * _prose(kept) < _prose(own) < 8 * _PROSE_SIZE * len(own)


def _excerpts(blocks: list[Block], title: str | None) -> set[Block]:
    """The first prose after each linked heading, and after each link in a small box with it."""
    found, lines_left = set(), 0
    for block in blocks:
        if block.is_link and (block.box.tag in HEADINGS or _heads_a_card(block)):
            lines_left = 4 if block.text != title else 0
        elif lines_left and block.prose >= LABEL_SIZE and not block.box.furniture_depth:
            found.add(block)
            lines_left = 0
        elif lines_left:
            lines_left -= 1
    return found


def _heads_a_card(link: Block) -> bool:
    card = link.box if link.box.end - link.box.start > 1 else _holder(link)
    return card.end - card.start <= _CARD_LINES and not card.furniture_depth and card.tag != "body"
