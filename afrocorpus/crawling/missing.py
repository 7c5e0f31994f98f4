"""Soft 404s: pages that answer 200 and only say that there is no such page."""

import re
from urllib.parse import unquote

from afrocorpus.crawling.addresses import path_of, target_of

# The most characters of such a notice: alone, and with the page around it.
SHORT_NOTICE, LONG_NOTICE = 400, 2000
# Servers say it in these languages whatever the site's own.
_SAYS_MISSING = re.compile(
    r"^\W*(?:(?:error|erreur|erro|http)\W*)?404\b|^\W*(?:\w+\W+)?not found\W*$|"
    r"\bpage\b[^.]{0,60}(?:(?:not|n.t)(?: be)? found|(?:not|n.t) exist|introuvable|non trouvée)|"
    r"página não encontrada",
    re.IGNORECASE,
)


def says_missing(title: str | None, text: str) -> bool:
    lines = (title or "", text.partition("\n")[0])
    return len(text) < SHORT_NOTICE and any(map(_SAYS_MISSING.search, lines))


def page_name(url: str) -> str:
    return re.sub(r"/(?:index\.\w+)?$", "", path_of(url)).rpartition("/")[2]


def wordings(url: str, text: str) -> set[str]:
    """A possible notice as it stands, and without its own address, which it often repeats."""
    if len(text) > LONG_NOTICE:
        return set()
    found = {text}
    for part in (url, target_of(url), path_of(url), path_of(url).strip("/"), page_name(url)):
        if len(part) > 1:
            text = text.replace(part, "").replace(unquote(part), "")
            found.add(text)
    return found
