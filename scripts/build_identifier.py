"""Rebuild the bundled language identifier and the table of its model card.

    python scripts/build_identifier.py [DATA]

Each source is held out in turn. Its sentences give the card its figures and calibrate `und`.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from identifier_sources import Source, training_sources

from afrocorpus.identification.estimation import estimate_background, estimate_column
from afrocorpus.identification.identifier import WELL_KNOWN_SIZE, Identifier
from afrocorpus.identification.letters import letter_table
from afrocorpus.identification.model import BUNDLED, SIZE, Column, Model
from afrocorpus.identification.relatives import sisterhood
from afrocorpus.identification.unknown import FEATURES, fit_features
from afrocorpus.identification.verdicts import sister_groups
from afrocorpus.identification.vocabulary import Vocabulary, count_tokens, merge, vocabulary_of
from afrocorpus.languages import language_name

CARD = BUNDLED.with_name("MODEL_CARD.md")
LEAST_SIZE = 1200  # Letters and spaces that a language needs to be in the model.
COLLOQUIAL_COUNT = 40
SENTENCES = 150  # Tested from each source.
UNKNOWN_SHARE = 0.25  # The presumed share of text in languages that the model lacks.
# Log odds for languages that are met far more often than their training text suggests: those
# with millions of speakers, and Standard Arabic beside its dialects.
PRIORS = {"ara": 0.8} | dict.fromkeys(
    ["bem", "dje", "fon", "kam", "kik", "lua", "mlg", "run", "sid", "tiv", "tum"], 0.0
)


@dataclass(frozen=True)
class Part:
    source: Source
    vocabulary: Vocabulary
    sentences: list[str]


@dataclass(frozen=True)
class Fold:
    """A model that has not seen these sentences. `kind` is what was held out."""

    kind: str
    model: Model
    tests: list[tuple[str, str]]


class Training:
    def __init__(self, data: Path) -> None:
        self.letters = letter_table()
        parts = defaultdict(list)
        for source in training_sources(data):
            parts[source.code].append(self.part(source))
        self.parts = {
            code: parts[code] for code in sorted(parts) if size(parts[code]) >= LEAST_SIZE
        }
        whole = list(map(merged, self.parts.values()))
        self.background = estimate_background(whole, self.letters)
        self.columns = {code: self.column(parts) for code, parts in self.parts.items()}
        self.drop_mislabelled_stories()

    def drop_mislabelled_stories(self) -> None:
        """Some stories are filed under the wrong language. Test sentences stay as they are."""
        splits = [without(parts, "storybook") for parts in self.parts.values()]
        splits = [(kept, held) for kept, held in splits if held and size(kept) >= WELL_KNOWN_SIZE]
        judge = Identifier(self.fold("source", splits).model)
        trusted = np.isin(judge.model.codes, [kept[0].source.code for kept, _ in splits])
        groups = sister_groups(judge.model.codes)
        for kept, (stories, *more) in splits:
            code, lines = stories.source.code, stories.source.lines
            lines = lines.filter(pc.not_equal(lines, ""))
            winners = judge.score(lines, [], most=1)[1].winners
            wrong = trusted[winners] & (groups[winners] != groups[judge.model.codes.index(code)])
            cleaned = self.part(replace(stories.source, lines=lines.filter(~wrong)))
            self.parts[code] = [*kept, *more, replace(cleaned, sentences=stories.sentences)]
            self.columns[code] = self.column(self.parts[code])

    def part(self, source: Source) -> Part:
        vocabulary = vocabulary_of(*count_tokens(source.lines), self.letters)
        return Part(source, vocabulary, sample_sentences(source.lines))

    def column(self, parts: list[Part]) -> Column:
        source, vocabularies = parts[0].source, [part.vocabulary for part in parts]
        if source.code == "ara":
            vocabularies.append(self.shared_by_dialects(merged(parts)))
        prior = PRIORS.get(source.code)
        return estimate_column(source.code, source.script, vocabularies, self.background, prior)

    def shared_by_dialects(self, standard: Vocabulary) -> Vocabulary:
        """The words that Egyptian and Moroccan share, less the commonest that Standard lacks.

        Only the dialects have encyclopaedic text, so any learned word would count for them.
        """
        egyptian, moroccan = merged(self.parts["arz"]), merged(self.parts["ary"])
        colloquial = (egyptian.counts > COLLOQUIAL_COUNT) & ~np.isin(egyptian.keys, standard.keys)
        shared = np.isin(egyptian.keys, moroccan.keys)
        return egyptian.where(shared & ~colloquial, egyptian.counts)

    def model(self, changed: dict[str, Column]) -> Model:
        empty = Model.empty(self.background, np.zeros(FEATURES))
        return empty.with_columns(list((self.columns | changed).values()))

    def fold(self, kind: str, splits: list[tuple[list[Part], list[Part]]]) -> Fold:
        splits = [(kept, held) for kept, held in splits if held and size(kept) >= LEAST_SIZE]
        changed = {kept[0].source.code: self.column(kept) for kept, _ in splits}
        tests = [(p.source.code, text) for _, held in splits for p in held for text in p.sentences]
        return Fold(kind, self.model(changed), tests)

    def folds(self) -> Iterator[Fold]:
        languages = self.parts.values()
        for name in sorted({part.source.name for parts in languages for part in parts}):
            yield self.fold("source", [without(parts, name) for parts in languages])
        alone = [parts[0] for parts in languages if len({p.source.name for p in parts}) == 1]
        yield self.fold("lines", [self.divided(p, len(p.source.lines) * 4 // 5) for p in alone])
        # Most weakly known languages have a few stories, and will be asked about news.
        thinned = []
        for number, parts in enumerate(languages):
            others, stories = without(parts, "storybook")
            if others and stories:
                lines = stories[0].source.lines
                count = len(lines) * (3000 << number % 4) // lines.nbytes
                thinned.append((self.divided(stories[0], count)[0], others[-2:]))
        yield self.fold("most", thinned)

    def divided(self, part: Part, count: int) -> tuple[list[Part], list[Part]]:
        first, rest = part.source.lines[:count], part.source.lines[count:]
        return [self.part(replace(part.source, lines=first))], [
            self.part(replace(part.source, lines=rest))
        ]


def size(parts: list[Part]) -> float:
    return sum(part.vocabulary.size for part in parts)


def merged(parts: list[Part]) -> Vocabulary:
    return merge([part.vocabulary for part in parts], [1.0] * len(parts))


def without(parts: list[Part], name: str) -> tuple[list[Part], list[Part]]:
    return [p for p in parts if p.source.name != name], [p for p in parts if p.source.name == name]


def sample_sentences(lines: pa.Array) -> list[str]:
    """Sentences of at least 45 bytes. Lines that have lost their punctuation are cut at random."""
    chance, found = random.Random(0), []
    for row in chance.sample(range(len(lines)), min(len(lines), 3 * SENTENCES)):
        for text in re.split(r"(?<=[.?!።])\s+", lines[row].as_py())[:3]:
            if len(text) > 250:
                text = " ".join(text[: chance.randint(70, 220)].split()[1:-1])
            if len(text.encode()) >= 45:
                found.append(text)
    chance.shuffle(found)
    return found[:SENTENCES]


def evidence(model: Model, texts: list[str], among: list[str]) -> tuple[np.ndarray, list[str]]:
    """The features of the sentences, and then of their first 30 characters, with the winners."""
    texts = texts + [text[:30] for text in texts]
    _, scores = Identifier(model).score(pa.array(texts, pa.string()), among, most=1)
    return fit_features(model, scores).T, [model.codes[column] for column in scores.winners]


def calibrate(training: Training, model: Model, folds: list[Fold]) -> np.ndarray:
    """Logistic regression of held-out sentences against those of hidden groups of sisters."""
    known, unknown = [], []
    for fold in folds:
        features, winners = evidence(fold.model, [text for _, text in fold.tests], [])
        pairs = zip(winners, fold.tests * 2, strict=True)
        known.append(features[[sisterhood(won) == sisterhood(code) for won, (code, _) in pairs]])
    for hidden in sorted(set(map(sisterhood, model.codes)) - set(map(sisterhood, ("eng", "fra")))):
        parts = [p for code, ps in training.parts.items() if sisterhood(code) == hidden for p in ps]
        texts = [text for part in parts for text in part.sentences]
        others = [code for code in model.codes if sisterhood(code) != hidden]
        unknown.append(evidence(model, texts[:: len(texts) // SENTENCES + 1], others)[0])
    features = np.concatenate(known + unknown)
    is_known = np.arange(len(features)) < sum(map(len, known))
    emphasis = np.where(is_known, 1, UNKNOWN_SHARE * is_known.sum() / (~is_known).sum())
    weights = np.zeros(FEATURES)
    for _ in range(20):  # Newton's method.
        chances = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * emphasis * chances * (1 - chances)) @ features + np.eye(FEATURES)
        weights += np.linalg.solve(
            curvature, features.T @ (emphasis * (is_known - chances)) - weights
        )
    return weights.round(3)


def held_out_results(folds: list[Fold], calibration: np.ndarray, kind: str) -> list[tuple]:
    """For each sentence: its code, the answer, the score, and whether the code is well known."""
    results = []
    for fold in (fold for fold in folds if fold.kind == kind and fold.tests):
        codes, texts = zip(*fold.tests, strict=True)
        identifier = Identifier(replace(fold.model, calibration=calibration))
        verdicts, well = identifier.identify(pa.array(texts)), cache(identifier.knows_well)
        said = verdicts.codes.to_pylist()
        results += zip(codes, said, verdicts.scores, map(well, codes), strict=True)
    return results


def f1_scores(results: list[tuple]) -> dict[str, float]:
    true, said = Counter(row[0] for row in results), Counter(row[1] for row in results)
    right = Counter(row[0] for row in results if row[0] == row[1])
    return {code: 2 * right[code] / (true[code] + said[code]) for code in true}


def write_card(training: Training, model: Model, results: dict[str, list[tuple]]) -> None:
    identifier, rows = Identifier(model), []
    scores = {kind: f1_scores(found) for kind, found in results.items()}
    mistakes = Counter(row[:2] for found in results.values() for row in found if row[0] != row[1])
    for code, letters in zip(model.codes, model.tables.traits[:, SIZE], strict=True):
        sources = [part.source for part in training.parts[code]]
        kind = next((kind for kind in scores if code in scores[kind]), None)
        wrong = [
            said for (true, said), count in mistakes.most_common() if true == code and count > 2
        ]
        cells = [
            f"`{code}`",
            language_name(code),
            "yes" if sources[0].african else "no",
            f"{letters / 1000:,.0f}",
            "" if identifier.knows_well(code) else "weak",
            f"{scores[kind][code]:.2f} ({kind})" if kind else "",
            " ".join(wrong[:3]),
            ", ".join(dict.fromkeys(source.name for source in sources)),
        ]
        rows.append(f"| {' | '.join(cells)} |\n")
    text, rule = CARD.read_text(encoding="utf-8"), "|---" * 8 + "|\n"
    CARD.write_text(text[: text.index(rule)] + rule + "".join(rows), encoding="utf-8", newline="\n")


def report(training: Training, model: Model, results: list[tuple]) -> None:
    african = {code for code, parts in training.parts.items() if parts[0].source.african}
    print(f"{len(model.codes)} languages, {len(african)} African; {BUNDLED.stat().st_size:,} bytes")
    scores = f1_scores(results)
    for name, codes in (("all", set(scores)), ("African", african & set(scores))):
        mean = np.mean([scores[code] for code in codes])
        print(f"macro-F1 on held-out sources, {name} ({len(codes)} languages): {mean:.3f}")
    ample = [row for row in results if row[3]]
    scores = {code: score for code, score in f1_scores(ample).items() if code in african}
    mean = np.mean(list(scores.values()))
    print(f"  African, where the language is still well known ({len(scores)}): {mean:.3f}")
    for low, high in ((0.2, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1)):
        band = [(score, true == said) for true, said, score, _ in results if low < score <= high]
        score, right = np.mean(band, axis=0)
        print(f"scores of {low} to {high}: {len(band):,}, mean {score:.3f}, right {right:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).parents[2] / "shared" / "data"
    parser.add_argument("data", type=Path, nargs="?", default=default)
    training = Training(parser.parse_args().data)
    model, folds = training.model({}), list(training.folds())
    model = replace(model, calibration=calibrate(training, model, folds))
    model.save(BUNDLED)
    results = {
        kind: held_out_results(folds, model.calibration, kind) for kind in ("source", "lines")
    }
    write_card(training, model, results)
    report(training, model, results["source"])


if __name__ == "__main__":
    main()
