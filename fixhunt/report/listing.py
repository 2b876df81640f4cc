"""A plain table for the commands that list things."""

from collections.abc import Iterable, Sequence

from rich.table import Column, Table
from rich.text import Text

from fixhunt.report.text import plain


def listing(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """On a narrow terminal a cell is folded, never cut."""
    columns = [Column(header, overflow="fold") for header in headers]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    return table
