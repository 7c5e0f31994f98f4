"""Language identification: a bundled model that can be taught, or any fastText model."""

from afrocorpus.identification.declared import (
    OtherLanguages,
    other_languages,
    wrong_language_message,
)
from afrocorpus.identification.identifier import Identifier, load_identifier
from afrocorpus.identification.verdicts import Verdicts

__all__ = [
    "Identifier",
    "OtherLanguages",
    "Verdicts",
    "load_identifier",
    "other_languages",
    "wrong_language_message",
]
