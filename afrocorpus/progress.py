"""Progress bars and notices on stderr. They are silent unless the command line turns them on."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


@dataclass
class _Terminal:
    enabled: bool = False
    display: "Progress | None" = None


_terminal = _Terminal()


@contextmanager
def shown(enabled: bool = True) -> Iterator[None]:
    """Show notices, and bars if stderr is a terminal, for the length of the block."""
    before, _terminal.enabled = _terminal.enabled, enabled
    try:
        yield
    finally:
        _terminal.enabled = before


def is_shown() -> bool:
    return _terminal.enabled


def notice(message: str) -> None:
    """Tell the user one line now, such as what was chosen for them."""
    if _terminal.enabled:
        tell(message)


def tell(message: str) -> None:
    """A line that is printed even under --quiet."""
    with suppress(OSError):  # Hours of work do not end because nobody is listening.
        print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Text from the web must not drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


@dataclass(frozen=True)
class Bar:
    """One row of the display. Any thread may update it."""

    display: "Progress | None" = None
    task: "TaskID | None" = None

    def update(
        self, advance: float = 0, *, total: float | None = None, status: str | None = None
    ) -> None:
        if self.display is not None and self.task is not None:
            fields = {} if status is None else {"status": printable(status)}
            self.display.update(self.task, advance=advance, total=total, **fields)  # type: ignore[arg-type]


@contextmanager
def bar(description: str, total: float | None = None, unit: str = "records") -> Iterator[Bar]:
    """A bar with rate and time left. The unit `bytes` is shown as kB, MB and GB."""
    if not (_terminal.enabled and sys.stderr.isatty()):
        yield Bar()
        return
    with ExitStack() as stack:
        display = _terminal.display
        if display is None:
            display = _terminal.display = stack.enter_context(_new_display())
            stack.callback(setattr, _terminal, "display", None)
        task = display.add_task(printable(description), total=total, unit=unit, status="")
        stack.callback(display.remove_task, task)
        yield Bar(display, task)


def _new_display() -> "Progress":
    from rich import filesize, progress
    from rich.console import Console
    from rich.text import Text

    class Rate(progress.ProgressColumn):
        def render(self, task: progress.Task) -> Text:
            done, speed, unit = int(task.completed), task.speed or 0, task.fields["unit"]
            if unit == "bytes":
                return Text(f"{filesize.decimal(done)}, {filesize.decimal(int(speed))}/s")
            return Text(f"{done:,} {unit}, {speed:,.1f}/s")

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        Rate(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[status]}", markup=False),
        # Whatever is written to stderr under a bar goes through this console.
        console=Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )
