"""The books of the Bible: their codes, names and chapter lengths."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Book:
    number: int
    """Its place in `books()`, from 0."""
    code: str
    names: tuple[str, ...]
    chapter_lengths: tuple[int, ...]
    """In Original numbering; empty for a book that it does not cover."""


def table_rows(name: str) -> list[list[str]]:
    """The rows of one of this package's tables of facts."""
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


@cache
def books() -> tuple[Book, ...]:
    return tuple(
        Book(number, code, tuple(names.split(", ")), tuple(map(int, "".join(lengths).split())))
        for number, (code, names, *lengths) in enumerate(table_rows("books.tsv"))
    )


def find_book(name: str) -> Book | None:
    """The book with this USFM, OSIS or CES code or English name, in any letter case."""
    return _books_by_name().get(_name_key(name))


@cache
def _books_by_name() -> dict[str, Book]:
    return {_name_key(name): book for book in books() for name in (book.code, *book.names)}


def _name_key(name: str) -> str:
    return "".join(name.replace(".", " ").replace("_", " ").split()).upper()
