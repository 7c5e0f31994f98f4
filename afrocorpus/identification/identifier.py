"""The bundled identifier, with the languages that a user has taught it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from afrocorpus.errors import InputError
from afrocorpus.identification.additions import added_columns
from afrocorpus.identification.model import PRIOR, SIZE, Model
from afrocorpus.identification.passages import empty_ranking, passages_of, rank_languages
from afrocorpus.identification.scoring import Scores, empty_scores, score_passages
from afrocorpus.identification.shortlist import EXCLUDED, SKETCH_STEP
from afrocorpus.identification.unknown import known_chances
from afrocorpus.identification.verdicts import Verdicts, matching
from afrocorpus.languages import UNDETERMINED
from afrocorpus.text.buffers import Bytes, Offsets, Texts, text_buffers

WELL_KNOWN_SIZE = 80_000  # Letters and spaces of training text.

_SHORTLIST_PRIOR_WEIGHT = 4
_AMONG_LOG_ODDS = 4.0  # Whoever lists the languages expects few others.


class Identifier:
    """Threads may share one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.languages = (UNDETERMINED, *dict.fromkeys(model.codes))
        self._label_of = np.array([self.languages.index(code) for code in model.codes])
        self._lenders = model.codes.index("eng"), model.codes.index("fra")

    def identify(self, texts: Texts, among: Sequence[str] = ()) -> Verdicts:
        offsets, data = text_buffers(texts)
        cuts, firsts = passages_of(offsets, data)
        scores = self.score(cuts, data, among)
        known = known_chances(self.model, scores, _AMONG_LOG_ODDS if among else 0)
        ranking = empty_ranking(len(texts))
        rank_languages(cuts, firsts, scores, known, self._label_of, ranking)
        return Verdicts(self.languages, ranking)

    def score(self, cuts: Offsets, data: Bytes, among: Sequence[str] = ()) -> Scores:
        """The evidence for each passage."""
        tables = self.model.tables
        own = np.rint(tables.traits[:, PRIOR] * _SHORTLIST_PRIOR_WEIGHT / SKETCH_STEP)
        if among:
            allowed = matching(self.model.codes, tuple(among))
            if not allowed.any():
                raise InputError(f"The identifier knows none of {', '.join(among)}.")
            own[~allowed] = EXCLUDED
        priors = np.full(2 * tables.sketch.shape[1], EXCLUDED, np.int16)
        priors[: len(own)] = own
        scores = empty_scores(len(cuts) - 1)
        score_passages(cuts, data, tables, priors, self._lenders, scores)
        return scores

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
