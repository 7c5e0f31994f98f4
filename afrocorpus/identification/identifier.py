"""The bundled identifier, with the languages that a user has taught it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from afrocorpus.errors import InputError
from afrocorpus.identification.additions import added_columns
from afrocorpus.identification.model import PRIOR, SIZE, Model
from afrocorpus.identification.passages import Passages, passages_of
from afrocorpus.identification.ranking import (
    MOST_PASSAGES,
    UNKNOWN,
    Ranking,
    empty_ranking,
    rank_languages,
)
from afrocorpus.identification.scoring import Scores, empty_scores, score_passages
from afrocorpus.identification.shortlist import EXCLUDED, SKETCH_STEP
from afrocorpus.identification.unknown import known_chances
from afrocorpus.identification.verdicts import Verdicts, matching, sister_groups
from afrocorpus.languages import UNDETERMINED
from afrocorpus.text.buffers import Texts, text_buffers

WELL_KNOWN_SIZE = 80_000  # Letters and spaces of training text.

_FIRST_SAMPLE = 6
_LEAST_MIXTURE = 0.05
_SHORTLIST_PRIOR = 4
_AMONG_LOG_ODDS = 4.0  # Whoever lists the languages expects few others.


class Identifier:
    """Threads may share one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.languages = (UNDETERMINED, *dict.fromkeys(model.codes))
        self._label_of = np.array([self.languages.index(code) for code in model.codes])
        self._sisters = sister_groups(self.languages)
        self._lenders = model.codes.index("eng"), model.codes.index("fra")

    def identify(self, texts: Texts, among: Sequence[str] = ()) -> Verdicts:
        """A long text is sampled, and read more closely if the sample is not all one language."""
        ranking, passages = self._rank(texts, among, _FIRST_SAMPLE)
        sampled = np.flatnonzero(passages.totals > _FIRST_SAMPLE)
        labels, groups = ranking.labels[sampled], self._sisters[ranking.labels[sampled]]
        strangers = (groups != groups[:, :1]) & (labels != UNKNOWN)
        again = sampled[(ranking.chances[sampled] * strangers).sum(axis=1) > _LEAST_MIXTURE]
        if len(again):
            closer, _ = self._rank(texts.take(again), among, MOST_PASSAGES)
            for whole, part in zip(ranking, closer, strict=True):
                whole[again] = part
        return Verdicts(self.languages, ranking)

    def _rank(self, texts: Texts, among: Sequence[str], most: int) -> tuple[Ranking, Passages]:
        passages, scores = self.score(texts, among, most)
        known = known_chances(self.model, scores, _AMONG_LOG_ODDS if among else 0)
        ranking = empty_ranking(len(texts))
        rank_languages(passages.firsts, scores, known, self._label_of, ranking)
        return ranking, passages

    def score(self, texts: Texts, among: Sequence[str], most: int) -> tuple[Passages, Scores]:
        """The evidence for up to `most` passages of each text."""
        tables = self.model.tables
        # Languages that the user names are all as likely, however little text they had.
        priors = tables.traits[:, PRIOR] * (not among)
        allowed = matching(self.model.codes, tuple(among)) if among else np.ones(len(priors), bool)
        if not allowed.any():
            raise InputError(f"The identifier knows none of {', '.join(among)}.")
        head_starts = np.full(2 * tables.sketch.shape[1], EXCLUDED, np.int16)
        head_starts[np.flatnonzero(allowed)] = priors[allowed] * _SHORTLIST_PRIOR / SKETCH_STEP
        offsets, data = text_buffers(texts)
        passages = passages_of(offsets, data, most)
        scores = empty_scores(len(passages.starts))
        score_passages(passages, data, tables, priors, head_starts, self._lenders, scores)
        return passages, scores

    def knows_well(self, code: str, script: str | None = None) -> bool:
        """Whether the model has read enough of a language, in this script if one is given."""
        columns = matching(self.model.codes, (code,))
        if script:
            columns = columns & (np.array(self.model.scripts) == script)
        return bool(self.model.tables.traits[columns, SIZE].sum() >= WELL_KNOWN_SIZE)


def load_identifier(profiles: Path | None = None) -> Identifier:
    """The bundled identifier, with the additions that `learn` wrote to the folder `profiles`."""
    model = bundled_model()
    columns = added_columns(Path(profiles), model.background) if profiles else []
    return Identifier(model.with_columns(columns))


@cache
def bundled_model() -> Model:
    return Model.load()
