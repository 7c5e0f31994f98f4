"""Learning a profile from trusted text. The bundled profiles are made by the same function."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from afrocorpus.errors import InputError
from afrocorpus.languages import Profile, Profiles
from afrocorpus.languages.profile import ANY_LETTER, Replacements
from afrocorpus.languages.scripts import script_names
from afrocorpus.text.buffers import Texts
from afrocorpus.text.calibration import MIN_WORDS, calibrate
from afrocorpus.text.characters import APOSTROPHES
from afrocorpus.text.look_alikes import known_look_alikes, repair_look_alikes
from afrocorpus.text.measures import script_class
from afrocorpus.text.normalization import to_nfc
from afrocorpus.text.words import split_words

_MAX_BYTES = 8_000_000  # More text changes nothing that a profile holds.
_MIN_SCRIPT_SHARE = 0.2
_MIN_LETTER_SHARE = 5e-5
_MIN_REPAIRED_SHARE = 2e-4
_MIN_APOSTROPHE_SHARE = 0.015
_MIN_COUNT = 4
_STOP_WORDS = 60
_PARTS = 24

_LETTERS = r"\p{L}\p{M}"
# A short word, without a prefix such as the u of uMnu., then its full stop and what follows.
_SHORT_WORD = regex.compile(
    rf"(?<![{_LETTERS}\d.'’/@])(?:\p{{Ll}}{{1,4}}(?=\p{{Lu}}\p{{Ll}}))?"
    rf"((?:[{_LETTERS}]{{1,2}}[./]){{0,3}}[{_LETTERS}]{{1,5}})"
    rf"(?![{_LETTERS}\d'’])(\.(?: ?[^\s.])?)?"
)


def derive_profile(
    code: str, texts: Texts | Sequence[str], base: Profile | None = None, limits: bool = True
) -> Profile:
    """Learn scripts, alphabet, repairs, apostrophes, stop words, abbreviations and limits.

    What text cannot tell is kept from `base`, by default the bundled profile, and so are its
    repairs and abbreviations. Pass `limits=False` for text that has lost its punctuation.
    """
    profile = base or Profiles().get(code)
    sample = _sample(texts)
    letters = _letter_counts(sample)
    if not letters:
        raise InputError(f"There are no words to learn {profile.name} from.")
    profile = replace(profile, scripts=_scripts(letters) or profile.scripts)
    profile = replace(profile, repairs=_repairs(letters, profile))
    sample = repair_look_alikes(sample, profile)
    any_apostrophe = replace(profile, apostrophe_before=("*",), apostrophe_after=("*",))
    words = split_words(sample, any_apostrophe).flatten()
    if len(words) < MIN_WORDS and not profile.is_generic:
        return profile
    profile = replace(profile, alphabet=_alphabet(_letter_counts(sample), profile))
    if len(words) >= MIN_WORDS:
        before, after = _edge_apostrophes(words)
        profile = replace(
            profile,
            apostrophe_before=_with_known(before, profile.apostrophe_before),
            apostrophe_after=_with_known(after, profile.apostrophe_after),
        )
    titles, finals = _abbreviations(sample, profile)
    profile = replace(
        profile,
        stop_words=_stop_words(split_words(sample, profile).flatten()),
        abbreviations=profile.abbreviations + titles,
        final_abbreviations=profile.final_abbreviations + finals,
    )
    return calibrate(profile, sample) if limits else profile


def _sample(texts: Texts | Sequence[str]) -> pa.Array:
    """Evenly spaced texts, in NFC, of about `_MAX_BYTES` at most."""
    column = (
        texts
        if isinstance(texts, pa.Array | pa.ChunkedArray)
        else pa.array(texts, pa.large_string())
    )
    column = column.drop_null()
    step = 1 + (pc.sum(pc.binary_length(column)).as_py() or 0) // _MAX_BYTES
    column = pc.utf8_slice_codeunits(column[::step], 0, _MAX_BYTES).cast(pa.string())
    return to_nfc(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)


def _letter_counts(texts: pa.Array) -> Counter[str]:
    """Letters and marks, without capitals."""
    points = np.frombuffer("".join(texts.to_pylist()).encode("utf-32-le"), "<u4")
    counts = np.bincount(points)
    letters: Counter[str] = Counter()
    for point in np.flatnonzero(counts):
        category = unicodedata.category(chr(point))
        if (category[0] in "LM" or category == "Co") and chr(point) not in APOSTROPHES:
            letters[chr(point).lower()[0]] += int(counts[point])
    return letters


def _scripts(letters: Counter[str]) -> tuple[str, ...]:
    shares, unclaimed = Counter[str](), "".join(letters)
    for script in script_names():
        if (inside := script_class(script)) and script not in ("Aran", "Hans", "Hant", "Jpan"):
            shares[script] = sum(
                letters[letter] for letter in regex.findall(f"[{inside}]", unclaimed)
            )
            unclaimed = regex.sub(f"[{inside}]", "", unclaimed)
    least = max(1, _MIN_SCRIPT_SHARE * shares.total())
    return tuple(script for script, count in shares.most_common() if count >= least)


def _repairs(letters: Counter[str], profile: Profile) -> Replacements:
    """The look-alikes of each letter that the text uses, rightly typed or not."""
    if profile.scripts != ("Latn",):
        return profile.repairs
    decomposed: Counter[str] = Counter()
    for letter, count in letters.items():
        decomposed.update(dict.fromkeys(unicodedata.normalize("NFD", letter), count))
    greek = regex.findall(r"\p{Greek}|\p{Cyrillic}", "".join(decomposed))
    typed = {look_alike.lower() for look_alike, _ in known_look_alikes()}
    least = max(_MIN_COUNT, _MIN_REPAIRED_SHARE * letters.total())
    quotes_greek = sum(decomposed[letter] for letter in greek if letter not in typed) >= least
    used = decomposed.copy()
    for look_alike, letter in known_look_alikes():
        # Whole texts are typed with stand-ins for these two. Others could stand for any letter.
        if letter in "ɛɔ" and look_alike in greek and not quotes_greek:
            used[letter] += decomposed[look_alike]
    found = {
        look_alike: letter
        for look_alike, letter in known_look_alikes()
        # A Latin look-alike, such as ð, may be a letter of this language in its own right.
        if used[letter.lower()] >= least
        and (look_alike.lower() in greek or used[look_alike.lower()] < used[letter.lower()])
    }
    return tuple((found | dict(profile.repairs)).items())


def _alphabet(letters: Counter[str], profile: Profile) -> tuple[str, ...]:
    scripts = "".join(map(script_class, profile.scripts))
    native = regex.compile(rf"[{scripts}\p{{sc=Zinh}}\p{{Co}}\p{{Lm}}]")
    least = _MIN_LETTER_SHARE * letters.total()
    found = [letter for letter, count in letters.items() if count >= least and native.match(letter)]
    return tuple(sorted(found, key=lambda letter: unicodedata.normalize("NFD", letter)))


def _edge_apostrophes(words: pa.Array) -> tuple[set[str], set[str]]:
    """The letters that have an apostrophe at a word's edge far more often than quoting explains."""
    words = pc.replace_substring_regex(words, f"[{APOSTROPHES}]", "'")
    found = []
    for pattern in (r"^(?P<sign>'?)(?P<letter>\pL)", r"(?P<letter>\pL)\pM*(?P<sign>'?)$"):
        edges = pa.Table.from_struct_array(pc.extract_regex(words, pattern).drop_null())
        edges = edges.append_column("signs", pc.binary_length(edges["sign"]))
        totals = edges.group_by("letter").aggregate([("signs", "sum"), ("signs", "mean")])
        found.append(
            {
                unicodedata.normalize("NFD", row["letter"])[0]
                for row in totals.to_pylist()
                if row["signs_sum"] >= 2 * _MIN_COUNT
                and row["signs_mean"] >= _MIN_APOSTROPHE_SHARE
                and not row["letter"].isupper()
            }
        )
    return found[0], found[1]


def _with_known(found: set[str], known: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted((found | set(known)) - {ANY_LETTER}))


def _stop_words(words: pa.Array) -> tuple[str, ...]:
    """Words that are common throughout, so that no one story or topic supplies them."""
    words = pc.replace_substring_regex(words, f"[{APOSTROPHES}]", "'")
    # Names have capitals, and a stop word is mostly written without.
    words = words.filter(pc.invert(pc.match_substring_regex(words, r"[\p{Lu}\pN]")))
    encoded = words.dictionary_encode()
    parts = np.array_split(encoded.indices.to_numpy(), _PARTS)
    counts = np.stack([np.bincount(part, minlength=len(encoded.dictionary)) for part in parts])
    spread = np.log1p(counts).sum(axis=0)
    best = np.argsort(-spread, kind="stable")[:_STOP_WORDS]
    return tuple(encoded.dictionary.take(best[counts.sum(axis=0)[best] >= _MIN_COUNT]).to_pylist())


def _abbreviations(texts: pa.Array, profile: Profile) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Short words that nearly always have a full stop, inside a line (after Kiss and Strunk 2006).

    A word that ends many sentences has one too, so it must also have a capital, as a title
    does, or inner stops, or mostly a small letter or a digit after it.
    """
    seen, stopped, inside, run_on = (Counter[str]() for _ in range(4))
    for (word, stop), count in Counter(_SHORT_WORD.findall("\n".join(texts.to_pylist()))).items():
        seen[word] += count
        stopped[word] += count * bool(stop)
        inside[word] += count * stop[1:].strip().isalnum()
        run_on[word] += count * (stop[-1:].islower() or stop[-1:].isdigit())
    known = {word.lower() for word in profile.abbreviations + profile.final_abbreviations}
    titles: list[str] = []
    finals: list[str] = []
    for word, count in sorted(inside.items()):
        if count < _MIN_COUNT or len(word) < 2 or f"{word.lower()}." in known:
            continue
        if "." in word or "/" in word or count < 0.8 * stopped[word]:
            continue
        # A name often ends a sentence, and is mostly longer than a title.
        if word.istitle() and stopped[word] >= (0.6 if len(word) < 4 else 0.95) * seen[word]:
            (finals if run_on[word] > count / 2 else titles).append(f"{word}.")
        elif stopped[word] >= 0.9 * seen[word] and run_on[word] >= 0.8 * count:
            finals.append(f"{word}.")
    return tuple(titles), tuple(finals)
