"""Align, learn from the likeliest links, and align again."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from afrocorpus.alignment.anchors import Anchors
from afrocorpus.alignment.band import WIDEST, Points
from afrocorpus.alignment.bitext import SOURCE, TARGET, Bitext, Spans, sums
from afrocorpus.alignment.copies import are_copies
from afrocorpus.alignment.embeddings import Embeddings
from afrocorpus.alignment.endings import Endings
from afrocorpus.alignment.landmarks import with_landmarks
from afrocorpus.alignment.lattice import (
    SHAPES,
    SOURCE_GAP,
    START,
    Floats,
    Posteriors,
    forward_backward,
)
from afrocorpus.alignment.lengths import Lengths
from afrocorpus.alignment.lexicon import learn_lexicon
from afrocorpus.alignment.links import Links
from afrocorpus.alignment.model import TRANSLATED, Habits, Model
from afrocorpus.alignment.paragraphs import Paragraphs
from afrocorpus.alignment.segments import Segment, cut_segments
from afrocorpus.engine import map_ordered
from afrocorpus.progress import bar
from afrocorpus.text.buffers import Offsets

SURE = 0.9  # Only links this likely teach the lexicon or narrow the search.

_CONFIDENCE = 0.8  # Links that taught the lexicon look surer than they are.
_ROUNDS = 5
_MOST_ROUNDS = 7  # While long stretches are still being found.
_SETTLED = 0.02  # The doubt that is not worth another round, for each round spent on it.
_FIRST_SAMPLE = 8_000  # Sentences that the first round, which has no lexicon yet, looks at.
_MOST_LESSONS = 100_000  # Links that a lexicon is learned from.
_LONGEST_LESSON = 300  # In words: the cost is their square.
_SENTENCES_A_TASK = 2_000
_LUCKY_PASSAGE = 25.0  # A log ratio that no passage of two strangers reaches by chance.


@dataclass(frozen=True)
class Alignment:
    """`log_ratios` has, for each pair of documents, the evidence that they are translations."""

    links: Links
    steps: Floats  # By document, the expected number of each transition.
    log_ratios: Floats
    passages: Floats  # By document, the log ratio of its best passage alone.

    def given(self, related: Floats) -> "Alignment":
        """Allow for the chance that each pair of documents is a translation at all."""
        links = replace(self.links, scores=self.links.scores * related[self.links.documents])
        return replace(self, links=links, steps=self.steps * related[:, None, None])


class Aligner:
    def __init__(
        self,
        bitext: Bitext,
        habits: Habits = TRANSLATED,
        embeddings: Embeddings | None = None,
        paragraphs: Paragraphs | None = None,
        workers: int = 1,
    ) -> None:
        self.bitext, self.habits, self.embeddings = bitext, habits, embeddings
        self.paragraphs = paragraphs or Paragraphs.none(len(bitext.sentences))
        self.workers = workers
        self.anchors, self.endings = Anchors(bitext), Endings(bitext)

    def align(self, documents: Spans, guide: Links | None = None) -> Links:
        """Every likely link of each pair of documents. The search begins near the `guide`."""
        model = self.first_model(documents)
        segments = self.plan(model, documents, guide or Links.none())
        every = -(-sum(segment.sentences for segment in segments) // _FIRST_SAMPLE)
        sample = [*segments[:-1:every], segments[-1]]
        result = self.judged(self.decode(model, sample, documents.size), documents)
        unexplored = _unexplored(documents, result.links)
        for number in range(2, _MOST_ROUNDS + 1):
            model = self.learn(result, model.lengths)
            if every == 1 or number > 2 or guide is None:
                segments = self.plan(model, documents, result.links)
            result = self.judged(self.decode(model, segments, documents.size), documents)
            before, unexplored = unexplored, _unexplored(documents, result.links)
            finding = unexplored > 0 and (number == 2 or unexplored < before - WIDEST)
            if not finding and (
                number >= _ROUNDS or result.links.doubt() < _SETTLED * (number - 1)
            ):
                break
        return result.links.tempered(_CONFIDENCE)

    def first_model(self, documents: Spans) -> Model:
        steps = np.zeros((0, *self.habits.transitions.shape))
        nothing = Alignment(Links.none(), steps, np.zeros(0), np.zeros(0))
        return self.learn(nothing, Lengths.guess(self.bitext, documents))

    def learn(self, result: Alignment, lengths: Lengths) -> Model:
        bitext, links, habits = self.bitext, result.links, self.habits
        sure = links.spans.take(links.scores > SURE)
        sure = _shuffled(sure.take(~are_copies(bitext, sure)))
        lessons = sure.joined(_shuffled(bitext.seeds)).take(slice(_MOST_LESSONS))
        words = bitext.tokens.offsets[lessons.stops] - bitext.tokens.offsets[lessons.starts]
        lessons = lessons.take(words.max(axis=0) <= _LONGEST_LESSON)
        copied = self.anchors.chances(sure)
        source, target = map_ordered(
            lambda side: learn_lexicon(bitext, lessons, copied[side], side),
            (SOURCE, TARGET),
            self.workers,
        )
        shapes = sums(links.shapes, links.scores, len(habits.shapes)) + habits.worth * habits.shapes
        transitions = result.steps.sum(axis=0) + habits.worth / 2 * habits.transitions
        transitions[SOURCE_GAP:START] = habits.transitions[SOURCE_GAP:START]
        return Model(
            shapes / shapes.sum(),
            transitions / transitions.sum(axis=1, keepdims=True),
            lengths.fitted(links.spans, links.scores) if sure.size else lengths,
            self.endings.ratios(links.spans, links.scores),
            self.paragraphs.fitted(links.spans, links.scores),
            (source, target),
            self.embeddings.fitted(sure) if self.embeddings else None,
        )

    def plan(self, model: Model, documents: Spans, links: Links) -> list[Segment]:
        """Where to search: along the sure links, and by landmarks where there are none."""
        paths = _known_paths(documents, links)
        return [
            segment
            for document, path in enumerate(paths)
            for segment in cut_segments(document, with_landmarks(self.bitext, model, path))
        ]

    def decode(self, model: Model, segments: list[Segment], documents: int) -> Alignment:
        sizes = np.cumsum([segment.sentences for segment in segments])
        cuts = [0, *(np.flatnonzero(np.diff(sizes // _SENTENCES_A_TASK)) + 1), len(segments)]
        tasks = [segments[cuts[k] : cuts[k + 1]] for k in range(len(cuts) - 1)]
        found: list[Posteriors] = []
        with bar("aligning", int(sizes[-1]), "sentences") as progress:
            for part in map_ordered(partial(self._decode_each, model), tasks, self.workers):
                found += part
                progress.update(sizes[len(found) - 1] - sizes[len(found) - len(part)])

        owners = np.array([segment.document for segment in segments])
        firsts = np.array([segment.points[0] for segment in segments])
        of_link = np.repeat(np.arange(len(found)), [len(part.ends) for part in found])
        ends = np.concatenate([part.ends for part in found])
        stops = (ends[:, :2] + firsts[of_link]).T
        spans = Spans(stops - SHAPES[ends[:, 2]].T, stops)
        scores = np.concatenate([part.probabilities for part in found])
        steps = np.zeros((documents, *model.transitions.shape))
        np.add.at(steps, owners, [part.steps for part in found])
        log_ratios = sums(owners, np.array([part.log_ratio for part in found]), documents)
        passages = np.zeros(documents)
        np.maximum.at(passages, owners, [part.passage for part in found])
        links = Links(spans, owners[of_link], ends[:, 2], scores)
        return Alignment(links, steps, log_ratios, passages)

    def _decode_each(self, model: Model, segments: list[Segment]) -> list[Posteriors]:
        slots = np.zeros(len(self.bitext.pieces.kinds), np.int32)
        found = []
        for segment in segments:
            band, (src, tgt) = segment.band(), segment.points[0].tolist()
            links = model.weigh_links(self.bitext.tokens, band, src, tgt, slots)
            found.append(forward_backward(band, links, model.transitions))
        return found

    def judged(self, result: Alignment, documents: Spans) -> Alignment:
        """Short documents cannot prove that they are translations, so they are taken on trust."""
        shorter = (documents.stops - documents.starts).min(axis=0)
        evidence = result.log_ratios + np.maximum(self.habits.trust - 0.5 * shorter, -2)
        # Long untranslated or repeated stretches count against the whole, but disprove no passage.
        evidence = np.maximum(evidence, result.passages - _LUCKY_PASSAGE)
        looked_at = result.steps.any(axis=(1, 2))
        for_them, against = (evidence[looked_at] > 0).sum(), (evidence[looked_at] <= 0).sum()
        log_odds = evidence + np.log((for_them + 2) / (against + 2))
        return result.given(1 / (1 + np.exp(-log_odds.clip(-50, 50))))


def _known_paths(documents: Spans, links: Links) -> list[Points]:
    """For each pair of documents: its start, the end of each sure link, and its end."""
    points, owners = _known_points(documents, links)
    return np.split(points, np.flatnonzero(np.diff(owners)) + 1)


def _known_points(documents: Spans, links: Links) -> tuple[Points, Offsets]:
    sure, each = links.take(links.scores > SURE), np.arange(documents.size)
    owners = np.concatenate([each, sure.documents, each])
    order = np.argsort(owners, kind="stable")
    points = np.hstack([documents.starts, sure.spans.stops, documents.stops]).T
    return np.ascontiguousarray(points[order]), owners[order]


def _unexplored(documents: Spans, links: Links) -> int:
    """How many sentences lie in stretches with no sure link that are too big to search whole."""
    points, owners = _known_points(documents, links)
    sizes = np.diff(points, axis=0).min(axis=1)[np.diff(owners) == 0]
    return int(sizes[sizes > WIDEST].sum())


def _shuffled(spans: Spans) -> Spans:
    return spans.take(np.random.default_rng(0).permutation(spans.size))
