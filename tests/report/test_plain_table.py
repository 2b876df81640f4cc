import io

import pytest
from rich.console import Console

from fixhunt.report.page import listing


@pytest.mark.parametrize(
    ("width", "lines"),
    [
        (80, ["Rule  Name", "A     日本語 and more", "B"]),
        (14, ["Rule  Name", "A     日本語", "      and more", "B"]),
    ],
)
def test_no_line_ends_in_spaces(width, lines):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    console.print(listing(["Rule", "Name"], [["A", "日本語 and more"], ["B", ""]]))
    assert console.file.getvalue().splitlines() == lines
