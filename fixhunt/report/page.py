"""Lays lines out on a console."""

from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import cast

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.table import Column, Table
from rich.text import Text

from fixhunt.report.text import plain

INDENT = "  "


class Page:
    def __init__(self, console: Console) -> None:
        self.console = console

    def gap(self) -> None:
        self.console.print()

    def heading(self, text: str) -> None:
        self.gap()
        self.line(plain(text, "bold"), margin="")

    def line(self, text: Text, margin: str = INDENT) -> None:
        self._print(text, plain(margin, "dim"), plain(margin, "dim"))

    def labelled(self, label: Text, text: Text) -> None:
        self._print(text, label, Text(" " * label.cell_len))

    def lines(self, texts: Sequence[Text], limit: int, margin: str = INDENT) -> None:
        shown = texts if len(texts) <= limit + 1 else texts[:limit]
        for text in shown:
            self.line(text, margin)
        if len(shown) < len(texts):
            self.more(len(texts) - limit, margin)

    def more(self, count: int, margin: str = INDENT) -> None:
        """End a list that was cut short."""
        self.line(plain(f"… {count:,} more; --json has them all", "dim"), margin)

    def command(self, text: str) -> None:
        """Print a command, never wrapped, so that it can be copied."""
        self.console.print(plain(indent(text, INDENT * 2), "cyan"), soft_wrap=True)

    def snippet(self, text: str) -> None:
        """Print lines neither wrapped nor indented, so that they can be pasted into a file."""
        self.console.print(plain(text.rstrip("\n"), "cyan"), soft_wrap=True)

    def _print(self, text: Text, first_margin: Text, margin: Text) -> None:
        """A terminal gets it wrapped inside the margin; a pipe gets it whole, for grep."""
        width = max(self.console.width - margin.cell_len, 10)
        parts = text.wrap(self.console, width, overflow="fold") if self.console.is_terminal else text.split()
        for index, part in enumerate(parts):
            whole = (margin if index else first_margin) + part
            whole.rstrip()
            self.console.print(whole, soft_wrap=True)


class _Trimmed(Table):
    """rich pads each line to the table's width, which shows in a file, a diff or `grep 'word$'`."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        drawn = cast(Iterable[Segment], super().__rich_console__(console, options))
        for line in Segment.split_lines(drawn):
            width = len("".join(segment.text for segment in line).rstrip(" "))
            for segment in line:
                yield segment._replace(text=segment.text[:width])
                width = max(width - len(segment.text), 0)
            yield Segment.line()


def listing(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """A table without borders. On a narrow terminal a cell is folded, never cut."""
    columns = [Column(header, overflow="fold") for header in headers]
    table = _Trimmed(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    return table
