"""Web addresses: one spelling for each, which site they belong to, and which are worth a visit."""

import ipaddress
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urljoin

from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

MOST_URL_LENGTH = 2000
_DEFAULT_PORTS = {"http": 80, "https": 443}
_TRACKING = re.compile(
    r"(?:utm_\w*|pk_\w+|mtm_\w+|mc_[ce]id|_ga|_gl|_hs\w+|at_(?:medium|campaign|custom\d)|"
    r"(?:fb|g|d|ms|y|tt|tw)clid|[gw]braid|gad_source|igshid|mkt_tok|ref_src|ocid|xtor|"
    r"phpsessid|jsessionid|sessionid|session_id|replytocom)(?:=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|og[gv]|opus|wav|webm|avi|mov|"
    r"mkv|wm[av]|flv|3gp|aac|amr|css|js|json|xml|rss|atom|woff2?|ttf|otf|eot|pdf|docx?|xlsx?|"
    r"pptx?|odt|epub|mobi|zip|gz|tgz|bz2|xz|rar|7z|tar|exe|apk|dmg|iso|ics)$|"
    r"/(?:wp-admin|wp-json|cdn-cgi)/|/(?:wp-login|xmlrpc)\.php$|/feed/?$",
    re.IGNORECASE,
)
_VARYING = re.compile(r"=[^&]*|[0-9a-f]*\d[0-9a-f]*")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@lru_cache(maxsize=20_000)
def normalized(url: str, keep_tracking: bool = False) -> str | None:
    """The address as it is requested, or None if it is no plain http(s) address."""
    try:
        parts = parse_url(url)
    except (LocationParseError, UnicodeError):
        return None
    if parts.scheme not in _DEFAULT_PORTS or not parts.host or parts.auth:
        return None
    port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    path, query = parts.path or "/", parts.query or ""
    if not keep_tracking:
        path = _SESSION_IN_PATH.sub("", path)
        query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return f"{parts.scheme}://{parts.host}{port}{path}{'?' if query else ''}{query}"


def resolved(base: str, href: str, keep_tracking: bool = False) -> str | None:
    """Where a link on the page `base` leads."""
    try:
        return normalized(urljoin(base, href.strip()), keep_tracking)
    except ValueError:
        return None


def links_from(base: str, hrefs: Iterable[str]) -> list[str]:
    """Where the links of a page lead, each once. Most need no joining, and are in the cache."""
    origin = origin_of(base)
    links = []
    for href in dict.fromkeys(map(str.strip, hrefs)):
        if href.startswith(("http://", "https://")):
            links.append(normalized(href))
        elif href[:1] == "/" and href[:2] != "//":
            links.append(normalized(origin + href))
        elif href[:1] != "#":
            links.append(resolved(base, href))
    return list(dict.fromkeys(filter(None, links)))


def origin_of(url: str) -> str:
    """Scheme, host and port of a normalised address."""
    return url[: url.index("/", len("https://"))]


@lru_cache(maxsize=20_000)
def site_of(url: str) -> str:
    """Host and port: `http` and `https`, with `www.` and without, are one site."""
    return url.split("/", 3)[2].removeprefix("www.")


def host_of(url: str) -> str:
    return re.sub(r":\d+$", "", site_of(url))


def target_of(url: str) -> str:
    """Path and query."""
    return url[len(origin_of(url)) :]


@lru_cache(maxsize=20_000)
def path_of(url: str) -> str:
    return target_of(url).partition("?")[0]


def folder_of(url: str) -> str:
    """The part of a site that a typed address stands for: `/wal/` for `/wal/index.htm`."""
    folder, _, name = path_of(url).rpartition("/")
    return f"{folder}/" if not name or "." in name else f"{folder}/{name}/"


def is_under(url: str, folders: Iterable[str]) -> bool:
    return (path_of(url) + "/").startswith(tuple(folders))


@lru_cache(maxsize=20_000)
def may_be_page(url: str) -> bool:
    """False for media and machinery, and for the ever longer paths of broken relative links."""
    path = path_of(url)
    if len(url) > MOST_URL_LENGTH or _NOT_A_PAGE.search(path):
        return False
    segments = [segment for segment in path.split("/") if segment and not segment.isdigit()]
    return len(segments) < 4 or max(Counter(segments).values()) < 4


@lru_cache(maxsize=20_000)
def shape_of(url: str) -> str:
    """The address without its numbers and values: all the months of a calendar share one."""
    return site_of(url) + _VARYING.sub("", target_of(url))


def is_public(address: str) -> bool:
    """Whether an IP address is on the internet, not on this machine or its own network."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast
