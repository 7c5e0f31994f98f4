"""Language codes, names and profiles."""

from afrocorpus.languages.codes import (
    UNDETERMINED,
    find,
    language_name,
    main_code,
    resolve,
    same_language,
)
from afrocorpus.languages.profile import Profile
from afrocorpus.languages.store import Profiles, has_profile, save_profile

__all__ = [
    "UNDETERMINED",
    "Profile",
    "Profiles",
    "find",
    "has_profile",
    "language_name",
    "main_code",
    "resolve",
    "same_language",
    "save_profile",
]
