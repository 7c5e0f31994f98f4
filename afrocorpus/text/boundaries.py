"""Whether a sentence mark ends its sentence, judged from the words on each side of it."""

from afrocorpus.text.buffers import Bytes
from afrocorpus.text.characters import (
    APOSTROPHE,
    DIGIT,
    INVISIBLE,
    KIND,
    LETTER,
    LOWER,
    MARK,
    SPACE,
    UPPER,
    byte_at,
    previous_start,
    read_character,
)
from afrocorpus.text.compiling import inlined, kernel
from afrocorpus.text.sentence_rules import (
    BULLET,
    CAPITAL_FINAL,
    CAPITAL_TITLE,
    CLOSER,
    FINAL,
    HALF_MARK,
    LINE_BREAK,
    OPENER,
    QUOTATIVE,
    QUOTE,
    SENTENCE_MARK,
    SOFT_LINE_BREAK,
    STOP_WORD,
    TITLE,
    SentenceRules,
    find_word,
)

# No rule looks further than this many bytes, so that the time is linear whatever the text.
_REACH = 96
_MAX_PREFIX = 5
_STOP, _COLON, _COMMA, _SEMICOLON, _HYPHEN, _SLASH, _AT, _BLANK, _W = map(ord, ".:,;-/@ w")
_QUESTION, _EXCLAMATION, _ELLIPSIS, _RIGHT_QUOTE, _DOUBLE_QUOTE = map(ord, '?!…’"')
_VOWELS = sum(1 << ord(vowel) - ord("a") for vowel in "aeiouy")

# How the word after the mark begins. A NAME is capitalised, or is so after a prefix (uThabo).
_OTHER, _NUMBER, _SMALL, _CASELESS, _CAPITALS, _NAME = range(6)
# What the word before a full stop is.
_NO_WORD, _WORD, _PLAIN_WORD, _INITIAL, _TITLE, _FINAL, _ITEM_NUMBER = range(7)


@kernel
def sentence_end(
    data: Bytes, start: int, mark: int, end: int, rules: SentenceRules
) -> tuple[int, bool]:
    """Where the marks and closing signs from `mark` stop, and whether a sentence stops there."""
    classes, roles = rules.table.classes, rules.roles
    point, position = read_character(data, mark)
    before = read_character(data, previous_start(data, mark))[0] if mark > start else _BLANK
    if roles[point] == HALF_MARK:
        if position == end or roles[read_character(data, position)[0]] != HALF_MARK:
            return position, False
        # Between ASCII letters, as in std::map, two colons are not the Ethiopic full stop.
        glued = position + 1 < end and data[position + 1] > _BLANK and data[position + 1] < 0x80
        if point == _COLON and glued and before < 0x80:
            return position + 1, False
    single_stop = point == _STOP and not (position < end and data[position] == _STOP)
    certain = point > 0x7F and point != _ELLIPSIS or point == _COLON

    position, closed = _after_marks(data, start, position, end, rules)
    word, spaced = position, False
    following = _BLANK
    while word < min(end, position + _REACH):
        following, after = read_character(data, word)
        kind, role = classes[following] & KIND, roles[following]
        if role in (SOFT_LINE_BREAK, LINE_BREAK):
            return position, False
        if kind > INVISIBLE and kind != APOSTROPHE and role not in (OPENER, QUOTE, BULLET):
            break
        word, spaced = after, spaced or kind == SPACE
    if word == end or mark == start or following in (_COMMA, _SEMICOLON, _COLON):
        return position, False
    opening, lists = _word_after(data, word, end, rules)
    if closed and lists & QUOTATIVE:
        return position, False
    if certain:
        return position, True
    if not spaced and not closed:
        run_together = opening in (_NAME, _CASELESS) and before != _BLANK
        if not run_together or _in_address(data, start, mark, end):
            return position, False
    if not single_stop:
        if point in (_QUESTION, _EXCLAMATION):
            asked = point == _QUESTION and not closed
            return position, opening != _SMALL or asked
        return position, opening >= _CAPITALS

    previous = _word_before(data, start, mark, rules)
    if previous in (_TITLE, _ITEM_NUMBER) and not closed:
        return position, False
    if previous == _INITIAL and not closed:
        return position, spaced and opening == _NAME and lists & STOP_WORD != 0
    if previous == _FINAL:
        return position, opening >= _CAPITALS
    if opening == _SMALL:
        return position, previous == _PLAIN_WORD and not closed
    return position, True


@inlined
def _after_marks(
    data: Bytes, start: int, position: int, end: int, rules: SentenceRules
) -> tuple[int, bool]:
    """Pass further marks, closing quotes and brackets. Also says if there was a closing one."""
    classes, roles = rules.table.classes, rules.roles
    closed = False
    while position < end:
        point, following = read_character(data, position)
        spaced = classes[point] & KIND == SPACE and roles[point] == 0 and following < end
        if spaced:  # As French sets its » and its ?
            point, following = read_character(data, following)
        role = roles[point]
        after = classes[read_character(data, following)[0]] & KIND if following < end else SPACE
        if role == QUOTE or point == _RIGHT_QUOTE:
            if spaced and after != SPACE:
                break
            if (spaced or after >= DIGIT) and not _quote_is_open(data, start, position, point):
                break
            closed = True
        elif role == CLOSER:
            if spaced and after >= DIGIT:
                break
            closed = True
        elif role not in (SENTENCE_MARK, HALF_MARK) or (spaced and after >= DIGIT):
            break
        position = following
    return position, closed


@inlined
def _quote_is_open(data: Bytes, start: int, position: int, quote: int) -> bool:
    if quote != _DOUBLE_QUOTE:
        return quote == _RIGHT_QUOTE
    is_open = False
    for index in range(max(start, position - 8 * _REACH), position):
        is_open ^= byte_at(data, index) == quote
    return is_open


@inlined
def _word_after(data: Bytes, start: int, end: int, rules: SentenceRules) -> tuple[int, int]:
    """How the word at `start` begins, and the lists that it is on."""
    classes = rules.table.classes
    first = byte_at(classes, read_character(data, start)[0])
    if first & KIND != LETTER:
        return _NUMBER if first & KIND == DIGIT else _OTHER, 0
    position, letters, small, point = start, 0, 0, 0
    while position < min(end, start + _REACH):
        point, following = read_character(data, position)
        current = byte_at(classes, point)
        if current & KIND not in (LETTER, MARK) or (first & LOWER and current & UPPER):
            break
        letters += current & KIND == LETTER
        small += current & LOWER != 0
        position, point = following, 0
    lists = byte_at(rules.word_lists, find_word(data, start, position, rules)[0])
    if first & UPPER:
        if letters == 1 and point == _STOP:
            return _CAPITALS, 0
        return _NAME if small or letters == 1 else _CAPITALS, lists
    if not first & LOWER:
        return _CASELESS, lists
    if point == _HYPHEN and position + 1 < end:
        point = read_character(data, position + 1)[0]
    return _NAME if letters <= _MAX_PREFIX and classes[point] & UPPER else _SMALL, lists


@inlined
def _word_before(data: Bytes, start: int, mark: int, rules: SentenceRules) -> int:
    """What kind of word the full stop at `mark` follows."""
    classes = rules.table.classes
    first, letters, digits, marks, vowels, right, point = mark, 0, 0, 0, 0, 0, 0
    while first > max(start, mark - _REACH):
        position = previous_start(data, first)
        point = read_character(data, position)[0]
        current = byte_at(classes, point)
        inner_apostrophe = current & KIND == APOSTROPHE and first < mark
        # A capital after a small letter starts the word, as in uMnu. and noDkt.
        if (current & KIND < MARK and not inner_apostrophe) or (right & UPPER and current & LOWER):
            break
        letters += current & KIND == LETTER
        digits += current & KIND == DIGIT
        marks += current & KIND < DIGIT
        vowels += not current & LOWER or point > 0x7F or _VOWELS >> (point - 97) & 1
        first, right, point = position, current, 0
    if letters == 0:
        number_starts = first
        while number_starts > max(start, mark - 12) and _is_numeric(data[number_starts - 1]):
            number_starts -= 1
        return _ITEM_NUMBER if 0 < digits < 4 and number_starts == start else _NO_WORD
    # With its inner stops and slashes, as in a.m. and ዶ/ር.
    whole = first
    while point in (_STOP, _SLASH) and whole > max(start, mark - _REACH):
        position = previous_start(data, whole)
        inner = read_character(data, position)[0]
        if classes[inner] & KIND < MARK and inner not in (_STOP, _SLASH):
            break
        whole = position
    lists = byte_at(rules.word_lists, find_word(data, whole, mark, rules)[0])
    capital = right & UPPER != 0
    if lists & TITLE or (capital and lists & CAPITAL_TITLE):
        return _TITLE
    if lists & FINAL or (capital and lists & CAPITAL_FINAL):
        return _FINAL
    if digits:
        return _WORD
    if letters == 1 and (capital or (not right & LOWER and not marks)):
        return _INITIAL
    if letters <= 2 and point == _STOP:
        return _INITIAL if capital or not right & LOWER else _FINAL
    if capital and 1 < letters <= 4 and vowels == 1 and not marks and not lists:  # Dkt., Nkk.
        return _TITLE
    return _PLAIN_WORD if letters > 3 or lists & STOP_WORD else _WORD


@inlined
def _is_numeric(byte: int) -> bool:
    return 48 <= byte <= 57 or byte == _STOP


@inlined
def _in_address(data: Bytes, start: int, mark: int, end: int) -> bool:
    """Whether the mark is inside a URL or an e-mail address."""
    position = mark
    while position > max(start, mark - 2 * _REACH) and _BLANK < data[position - 1] < 0x80:
        position -= 1
    while position < min(end - 1, mark + _REACH) and _BLANK < data[position] < 0x80:
        byte, following = data[position], data[position + 1]
        if byte == _AT or (position < mark and byte == _SLASH and following == _SLASH):
            return True
        if position + 2 <= mark and byte | 32 == following | 32 == data[position + 2] | 32 == _W:
            return True
        position += 1
    return False
