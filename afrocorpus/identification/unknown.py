"""The chance that a passage is in a language that the model knows at all."""

import numpy as np

from afrocorpus.identification.model import SCARCITY, Model
from afrocorpus.identification.scoring import FAMILIAR, GAIN, JUDGED, RIVALS, SWITCHED, Scores
from afrocorpus.identification.vocabulary import Floats

FEATURES = 12


def fit_features(model: Model, scores: Scores) -> Floats:
    """What `Model.calibration` weighs, a row for each feature. Fit tells more in a longer text."""
    judged = np.maximum(scores.evidence[:, JUDGED], 1)
    features = np.empty((2, FEATURES // 2, len(judged)))
    features[0, 0] = 1
    features[0, 1] = scores.evidence[:, GAIN] / judged
    features[0, 2] = scores.evidence[:, FAMILIAR] / judged
    features[0, 3] = scores.evidence[:, SWITCHED]
    features[0, 4] = model.tables.traits[scores.winners, SCARCITY]
    features[0, 5] = scores.evidence[:, RIVALS]
    features[1] = features[0] * np.sqrt(judged / 50)
    return features.reshape(FEATURES, -1)


def known_chances(model: Model, scores: Scores, log_odds: float = 0) -> Floats:
    """`log_odds` is what is known beforehand."""
    weighed = np.einsum("f,fp->p", model.calibration, fit_features(model, scores))
    return 1 / (1 + np.exp(-(weighed + log_odds).clip(-30, 30)))
