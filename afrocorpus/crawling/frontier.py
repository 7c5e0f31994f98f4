"""The state of a crawl in SQLite: each address and what became of it, and the text found.

Whatever one response changes is one transaction, so a kill at any moment leaves a state that
an unbroken crawl also passes through.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

from afrocorpus.crawling.addresses import site_of
from afrocorpus.crawling.responses import Failure, Response
from afrocorpus.errors import InputError

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE addresses (
    id INTEGER PRIMARY KEY, url TEXT UNIQUE, site TEXT, role TEXT, rank INTEGER,
    status TEXT DEFAULT 'waiting', hops INTEGER, version TEXT, facts TEXT,
    etag TEXT, modified TEXT, offset INTEGER, length INTEGER,
    redirect TEXT, reason TEXT, detail TEXT, may_pass INTEGER
);
CREATE INDEX waiting ON addresses (site, rank, id) WHERE status = 'waiting';
CREATE TABLE pages (
    url TEXT PRIMARY KEY, site TEXT, number INTEGER, kind TEXT, offset INTEGER, length INTEGER,
    article TEXT
);
CREATE INDEX pages_of_site ON pages (site, url);
CREATE TABLE notes (topic TEXT, name TEXT, value TEXT, PRIMARY KEY (topic, name)) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_MOST_REMEMBERED = 200_000


class Role(StrEnum):
    """Why an address is wanted, most urgent first."""

    START = "start"  # typed: the crawl spreads from here
    SINGLE = "single"  # a line of a list: wanted for itself
    FILE = "file"
    PROBE = "probe"  # does not exist: shows how the site says so
    CATEGORIES = "categories"
    POSTS = "posts"
    LISTED = "listed"  # in a sitemap or a feed
    LISTING = "listing"  # a sitemap or a feed
    LINKED = "linked"

    @property
    def is_page(self) -> bool:
        return self in (Role.START, Role.SINGLE, Role.LISTED, Role.LINKED)


_RANKS = {role: rank for rank, role in enumerate(Role)}


@dataclass(frozen=True)
class Address:
    """`version` is what a listing says of it: when that changes, it is fetched again.

    Among `facts`, `guess` marks an address that may well not exist, whose failure is no news.
    """

    url: str
    role: Role
    hops: int = 0
    version: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    etag: str | None = None
    modified: str | None = None
    offset: int | None = None
    length: int | None = None


_COLUMNS = ", ".join(column.name for column in fields(Address))


class Frontier:
    def __init__(self, folder: Path) -> None:
        path = folder / "frontier.sqlite"
        self.database = sqlite3.connect(path)
        self.run = self.database.execute
        # Without shared memory, the log also works on a network drive.
        self.run("PRAGMA locking_mode = EXCLUSIVE")
        (version,) = self.run("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            self.database.close()
            raise InputError(
                f"{folder.parent} has format version {version}, and this afrocorpus reads up to "
                f"{FORMAT_VERSION}. Upgrade afrocorpus to continue this crawl."
            )
        # A script runs to its end. Left at its first row, this would fail where nobody listens.
        self.database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if not version:
            self.database.executescript(_SCHEMA)
        self._known: set[str] = set()
        # Sites that have had an address added since the scheduler last looked.
        self.woken: dict[str, None] = dict.fromkeys(self.waiting_by_site())
        self.page_count: int = self.one("SELECT count(number) FROM pages")

    def one(self, query: str, *values: Any) -> Any:
        row = self.run(query, values).fetchone()
        return row[0] if row else None

    def where(self, condition: str, *values: Any) -> list[Address]:
        rows = self.run(f"SELECT {_COLUMNS} FROM addresses WHERE {condition}", values)
        return [Address(r[0], Role(r[1]), r[2], r[3], json.loads(r[4]), *r[5:]) for r in rows]

    def next_of(self, site: str) -> Address | None:
        found = self.where("status = 'waiting' AND site = ? ORDER BY rank, id LIMIT 1", site)
        return found[0] if found else None

    def waiting_by_site(self) -> dict[str, int]:
        query = "SELECT site, count(*) FROM addresses WHERE status = 'waiting' GROUP BY site"
        return dict(self.run(query + " ORDER BY min(id)"))

    def knows(self, url: str) -> bool:
        if url in self._known:
            return True
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if found := bool(self.one("SELECT 1 FROM addresses WHERE url = ?", url)):
            self._known.add(url)
        return found

    def add(self, address: Address, *, urgent: bool = False, again: bool = False) -> None:
        """Queue a new address. A known one moves up if it has a better claim now."""
        url, role, site = address.url, address.role, site_of(address.url)
        rank = -1 if urgent else _RANKS[role]
        values = {"url": url, "site": site, "role": role, "rank": rank, "again": again}
        values |= {"hops": address.hops, "version": address.version}
        self.run(
            """INSERT INTO addresses (url, site, role, rank, hops, version, facts)
            VALUES (:url, :site, :role, :rank, :hops, :version, :facts)
            ON CONFLICT (url) DO UPDATE SET
                rank = min(rank, :rank),
                role = iif(role = 'linked' OR (:again AND :role = 'file'), :role, role),
                facts = iif(:facts = '{}', facts, :facts),
                status = iif(:again OR version != :version, 'waiting', status),
                version = coalesce(:version, version)""",
            values | {"facts": json.dumps(address.facts)},
        )
        self.woken[site] = None

    def update(self, url: str, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self.run(f"UPDATE addresses SET {assignments} WHERE url = ?", [*columns.values(), url])

    def settle(self, url: str, status: str = "done", **columns: Any) -> None:
        self.update(url, status=status, **{"reason": None, "redirect": None} | columns)

    def received(self, url: str, response: Response, status: str, **columns: Any) -> None:
        etag, modified = response.headers.get("etag"), response.headers.get("last-modified")
        self.settle(url, status, etag=etag, modified=modified, **columns)

    def fail(self, url: str, failure: Failure) -> None:
        reason, detail = failure.reason, failure.detail or None
        self.settle(url, "failed", reason=reason, detail=detail, may_pass=failure.may_pass)

    def store_page(
        self, url: str, kind: str, source: Address, article: dict[str, Any], counts: bool = True
    ) -> None:
        """Keep what was extracted from the response to `source`."""
        number = self.one("SELECT number FROM pages WHERE url = ?", url)
        if number is None and counts:
            number = self.page_count = self.page_count + 1
        content = json.dumps(article, ensure_ascii=False)
        row = (url, site_of(url), number, kind, source.offset, source.length, content)
        self.run("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def has_page(self, url: str) -> bool:
        return bool(self.one("SELECT 1 FROM pages WHERE url = ?", url))

    def note(self, topic: str, name: str, value: Any = True) -> None:
        self.run("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", (topic, name, json.dumps(value)))

    def noted(self, topic: str, name: str, default: Any = None) -> Any:
        value = self.one("SELECT value FROM notes WHERE topic = ? AND name = ?", topic, name)
        return default if value is None else json.loads(value)

    def notes(self, topic: str) -> Iterator[tuple[str, Any]]:
        rows = self.run("SELECT name, value FROM notes WHERE topic = ?", (topic,)).fetchall()
        return ((name, json.loads(value)) for name, value in rows)

    def forget(self, topic: str) -> None:
        self.run("DELETE FROM notes WHERE topic = ?", (topic,))

    def requeue(self, condition: str, values: Iterable[Any] = ()) -> None:
        self.run(f"UPDATE addresses SET status = 'waiting' WHERE {condition}", tuple(values))
        self.woken |= dict.fromkeys(self.waiting_by_site())

    def commit(self) -> None:
        self.database.commit()

    def close(self) -> None:
        self.database.close()
