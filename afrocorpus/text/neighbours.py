"""What the words on each side of a sentence mark are like."""

from afrocorpus.text.buffers import Bytes
from afrocorpus.text.characters import (
    APOSTROPHE,
    DIGIT,
    KIND,
    LETTER,
    LOWER,
    MARK,
    UPPER,
    byte_at,
    previous_start,
    read_character,
)
from afrocorpus.text.compiling import kernel
from afrocorpus.text.sentence_rules import (
    CAPITAL_FINAL,
    CAPITAL_TITLE,
    FINAL,
    STOP_WORD,
    TITLE,
    SentenceRules,
    find_word,
)

# No rule looks further than a few times this many bytes, so the time is linear whatever the text.
REACH = 96

# How the word after a mark begins. A NAME is capitalised, or is so after a prefix (uThabo).
NOT_A_LETTER, SMALL, CASELESS, CAPITALS, NAME = range(5)
# What the word before a full stop is. A PLAIN_WORD is surely no abbreviation.
SHORT_WORD, PLAIN_WORD, INITIAL, NEVER_LAST, FINAL_ABBREVIATION = range(5)

_MAX_PREFIX = 5
_STOP, _HYPHEN, _SLASH, _ZERO, _NINE, _A, _Z = map(ord, ".-/09az")
_FIRST_ETHIOPIC, _LAST_ETHIOPIC = 0x1200, 0x139F
_VOWELS = sum(1 << ord(vowel) - _A for vowel in "aeiouy")


@kernel
def word_after(data: Bytes, start: int, end: int, rules: SentenceRules) -> tuple[int, int]:
    """How the word at `start` begins, and the lists that it is on."""
    classes = rules.table.classes
    first = byte_at(classes, read_character(data, start)[0])
    if first & KIND != LETTER:
        return NOT_A_LETTER, 0
    position, letters, small, point = start, 0, 0, 0
    while position < end and position < start + REACH:
        point, following = read_character(data, position)
        current = byte_at(classes, point)
        if current & KIND not in (LETTER, MARK) or (first & LOWER and current & UPPER):
            break
        letters += current & KIND == LETTER
        small += current & LOWER != 0
        position, point = following, 0
    lists = byte_at(rules.word_lists, find_word(data, start, position, rules)[0])
    if first & UPPER:
        if letters == 1 and (point == _STOP or classes[point] & KIND == DIGIT):
            return CAPITALS, 0
        return NAME if small or letters == 1 else CAPITALS, lists
    if not first & LOWER:
        return CASELESS, lists
    if point == _HYPHEN and position + 1 < end:
        point = read_character(data, position + 1)[0]
    return NAME if letters <= _MAX_PREFIX and classes[point] & UPPER else SMALL, lists


@kernel
def word_before(data: Bytes, start: int, mark: int, rules: SentenceRules) -> int:
    """What kind of word the full stop at `mark` follows, in the sentence from `start`."""
    classes = rules.table.classes
    limit = max(start, mark - REACH)
    first, opening, letters, digits, marks, consonants, point = mark, 0, 0, 0, 0, 0, 0
    is_ethiopic = False
    while first > limit:
        position = previous_start(data, first)
        point = read_character(data, position)[0]
        current = byte_at(classes, point)
        if current & KIND < MARK and not (current & KIND == APOSTROPHE and first < mark):
            break
        # A capital after a prefix starts the word, as in uMnu., UMnu. and uJ., but not in CoV.
        if opening & UPPER and current & UPPER and classes[data[mark - 1] & 0x7F] & LOWER:
            break
        if opening & UPPER and current & LOWER:
            inner = position > start and classes[data[position - 1] & 0x7F] & UPPER
            if letters > 1 or not inner:
                break
        letters += current & KIND == LETTER
        digits += current & KIND == DIGIT
        marks += current & KIND < DIGIT
        consonants += _A <= point | 32 <= _Z and not _VOWELS >> (point | 32) - _A & 1
        is_ethiopic |= _FIRST_ETHIOPIC <= point <= _LAST_ETHIOPIC
        first, opening, point = position, current, 0
    if letters == 0:
        while first > limit and (_ZERO <= data[first - 1] <= _NINE or data[first - 1] == _STOP):
            first -= 1
        if 0 < digits < 4:  # The number of an item, or an ordinal
            return NEVER_LAST if first == start else SHORT_WORD
        return PLAIN_WORD

    is_dotted = point == _STOP
    while point in (_STOP, _SLASH) and first > limit:  # The whole of n.k. or ዶ/ር.
        position = previous_start(data, first)
        inner = read_character(data, position)[0]
        if classes[inner] & KIND < MARK and inner != _STOP and inner != _SLASH:
            break
        first = position
    lists = byte_at(rules.word_lists, find_word(data, first, mark, rules)[0])
    capital, caseless = opening & UPPER != 0, opening & (UPPER | LOWER) == 0
    if lists & TITLE or (capital and lists & CAPITAL_TITLE):
        return NEVER_LAST
    # Ethiopic has its own full stop, and spells each letter of an acronym in up to three.
    if is_ethiopic and letters <= 3:
        return INITIAL
    if letters == 1 and not digits and (capital or (caseless and not marks)):
        return INITIAL
    if lists & FINAL or (capital and lists & CAPITAL_FINAL):
        return FINAL_ABBREVIATION
    if letters <= 2 and is_dotted and not digits:
        return INITIAL if capital or caseless else FINAL_ABBREVIATION
    is_acronym = classes[data[mark - 1] & 0x7F] & UPPER != 0 and data[mark - 1] < 0x80
    if capital and not is_acronym and consonants == letters <= 4 and not (marks or digits or lists):
        return NEVER_LAST  # No vowel, as in Dkt. and Nkk.
    return PLAIN_WORD if letters > 3 or is_acronym or lists & STOP_WORD else SHORT_WORD
