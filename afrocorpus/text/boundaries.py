"""Whether a sentence mark ends its sentence, judged from the words on each side of it."""

from afrocorpus.text.buffers import Bytes
from afrocorpus.text.characters import (
    APOSTROPHE,
    DIGIT,
    INVISIBLE,
    KIND,
    LOWER,
    SPACE,
    SYMBOL,
    TAKES_APOSTROPHE_BEFORE,
    byte_at,
    read_character,
)
from afrocorpus.text.compiling import kernel
from afrocorpus.text.neighbours import (
    CAPITALS,
    CASELESS,
    FINAL_ABBREVIATION,
    INITIAL,
    NAME,
    NEVER_LAST,
    PLAIN_WORD,
    REACH,
    SMALL,
    word_after,
    word_before,
)
from afrocorpus.text.sentence_rules import (
    BULLET,
    CLOSER,
    HALF_MARK,
    LINE_BREAK,
    OPENER,
    QUOTATIVE,
    QUOTE,
    SENTENCE_MARK,
    SOFT_LINE_BREAK,
    STOP_WORD,
    SentenceRules,
)

_STOP, _COLON, _COMMA, _SEMICOLON, _SLASH, _AT, _BLANK, _W = map(ord, ".:,;/@ w")
_QUESTION, _EXCLAMATION, _ELLIPSIS, _RIGHT_QUOTE, _DOUBLE_QUOTE = map(ord, '?!…’"')
_LEFT_SQUARE, _RIGHT_SQUARE, _ZERO, _NINE, _FIRST_EMOJI = map(ord, "[]09☀")


@kernel
def sentence_end(
    data: Bytes, start: int, mark: int, end: int, rules: SentenceRules
) -> tuple[int, bool]:
    """Where the marks and closing signs from `mark` stop, and whether a sentence stops there."""
    classes, roles = rules.table.classes, rules.roles
    point, position = read_character(data, mark)
    before = data[mark - 1] if mark > start else _BLANK
    if roles[point] == HALF_MARK:
        if position == end or roles[read_character(data, position)[0]] != HALF_MARK:
            return position, False
        # Between ASCII letters, as in std::map, two colons are not the Ethiopic full stop.
        glued = position + 1 < end and _BLANK < data[position + 1] < 0x80
        if point == _COLON and glued and before < 0x80:
            return position + 1, False
    single_stop = point == _STOP and not (position < end and data[position] == _STOP)

    position, closed = _after_marks(data, start, position, end, classes, roles)
    word, spaced, following, elided = position, False, _BLANK, False
    while word < end and word < position + REACH:
        following, after = read_character(data, word)
        kind, role = classes[following] & KIND, roles[following]
        if SOFT_LINE_BREAK <= role <= LINE_BREAK:
            return position, False
        opens = role == OPENER or QUOTE <= role <= BULLET or kind == APOSTROPHE
        if kind > INVISIBLE and not opens:
            break
        word, spaced, elided = after, spaced or kind == SPACE, kind == APOSTROPHE
    if word == end or mark == start or following in (_COMMA, _SEMICOLON, _COLON):
        return position, False
    opening, lists = word_after(data, word, end, rules)
    if elided and opening == SMALL and classes[following] & TAKES_APOSTROPHE_BEFORE:
        opening = NAME  # Afrikaans 'n has no capital.
    if closed and lists & QUOTATIVE:
        return position, False
    if point not in (_STOP, _ELLIPSIS, _QUESTION, _EXCLAMATION):
        return position, True
    if not spaced and not closed:
        # After a space, ! is a click, as in !Nama.
        run_together = opening in (NAME, CASELESS) and (before != _BLANK or point == _STOP)
        if not run_together or _in_address(data, start, mark, end):
            return position, False
    if point in (_QUESTION, _EXCLAMATION):
        return position, opening != SMALL or (point == _QUESTION and not closed)
    if not single_stop:
        return position, opening >= CAPITALS

    previous = word_before(data, start, mark, rules)
    if previous == NEVER_LAST and not closed:
        return position, False
    if previous == INITIAL and not closed:
        return position, spaced and opening == NAME and lists & STOP_WORD != 0
    if previous in (NEVER_LAST, INITIAL, FINAL_ABBREVIATION):
        return position, opening >= CAPITALS
    if opening == SMALL or (opening == CASELESS and not spaced):
        return position, previous == PLAIN_WORD and not closed
    return position, True


@kernel
def _after_marks(
    data: Bytes, start: int, position: int, end: int, classes: Bytes, roles: Bytes
) -> tuple[int, bool]:
    """Pass what trails a sentence mark, and say whether a quote or bracket closed there."""
    closed = False
    while position < end:
        point, following = read_character(data, position)
        spaced = classes[point] & KIND == SPACE and roles[point] == 0 and following < end
        if spaced:  # As French sets its » and its ?
            point, following = read_character(data, following)
        kind, role = classes[point] & KIND, roles[point]
        next_class = classes[read_character(data, following)[0]] if following < end else SPACE
        after = next_class & KIND
        if kind == APOSTROPHE and next_class & LOWER:
            break
        if role == QUOTE or point == _RIGHT_QUOTE:
            if spaced and after != SPACE:
                break
            if (spaced or after >= DIGIT) and not _closes(data, start, position, point):
                break
            closed = True
        elif point == _LEFT_SQUARE and not spaced:  # A citation, as in [12]
            while following < end and _ZERO <= data[following] <= _NINE:
                following += 1
            if following == end or data[following] != _RIGHT_SQUARE:
                break
            following += 1
        elif kind != INVISIBLE and not (kind == SYMBOL and point >= _FIRST_EMOJI and role == 0):
            if (spaced and after >= DIGIT) or role not in (CLOSER, SENTENCE_MARK, HALF_MARK):
                break
            closed |= role == CLOSER
        elif spaced and kind == INVISIBLE:
            break
        position = following
    return position, closed


@kernel
def _closes(data: Bytes, start: int, position: int, quote: int) -> bool:
    """Whether a quote sign that could as well open the next sentence closes this one."""
    if quote != _DOUBLE_QUOTE:
        return quote == _RIGHT_QUOTE and byte_at(data, position) != _BLANK
    is_open = False
    for index in range(max(start, position - 8 * REACH), position):
        is_open ^= byte_at(data, index) == quote
    return is_open


@kernel
def _in_address(data: Bytes, start: int, mark: int, end: int) -> bool:
    """Whether the mark is inside a URL or an e-mail address."""
    position = mark
    while position > max(start, mark - 2 * REACH) and _BLANK < data[position - 1] < 0x80:
        position -= 1
    while position < min(end - 1, mark + REACH) and _BLANK < data[position] < 0x80:
        byte, following = data[position], data[position + 1]
        if byte == _AT or (position < mark and byte == _SLASH and following == _SLASH):
            return True
        if position + 2 <= mark and byte | 32 == following | 32 == data[position + 2] | 32 == _W:
            return True
        position += 1
    return False
