"""Cleaning as a list of stages."""

from functools import partial

from afrocorpus.cleaning.editing import edited
from afrocorpus.cleaning.filtering import filtered
from afrocorpus.cleaning.rules import Group
from afrocorpus.cleaning.settings import Settings
from afrocorpus.corpus.batch import Stage
from afrocorpus.corpus.records import Kind
from afrocorpus.languages import Profiles


def stages(settings: Settings, profiles: Profiles) -> list[Stage]:
    editing = partial(edited, settings=settings, profiles=profiles)
    filtering = partial(filtered, settings=settings, profiles=profiles)
    if not settings.edits(Kind.DOCUMENT, Group.STRIPS):
        return [editing, filtering]
    # Filters need the signs and numbers to know junk by, and must then pass what is left.
    return [
        editing,
        partial(filtering, reporting=False),
        partial(editing, stripping=True),
        filtering,
    ]
