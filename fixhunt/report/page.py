"""Lays lines out on a console."""

from collections.abc import Sequence
from textwrap import indent

from rich.console import Console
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
            self.line(plain(f"… {len(texts) - limit:,} more; --json has them all", "dim"), margin)

    def command(self, text: str) -> None:
        """Never wrapped, so that it can be copied."""
        self.console.print(plain(indent(text, INDENT * 2), "cyan"), soft_wrap=True)

    def snippet(self, text: str) -> None:
        """Neither wrapped nor indented, so that it can be pasted into a file."""
        self.console.print(plain(text.rstrip("\n"), "cyan"), soft_wrap=True)

    def _print(self, text: Text, first_margin: Text, margin: Text) -> None:
        """A terminal gets it wrapped inside the margin; a pipe gets it whole, for grep."""
        width = max(self.console.width - margin.cell_len, 10)
        parts = text.wrap(self.console, width, overflow="fold") if self.console.is_terminal else text.split()
        for index, part in enumerate(parts):
            whole = (margin if index else first_margin) + part
            whole.rstrip()
            self.console.print(whole, soft_wrap=True)
