"""What reaches a terminal, and what reaches a pipe."""

import io
import re
import sys
from types import SimpleNamespace

import pytest

from fixhunt.cli.output import stderr, stdout, warn
from fixhunt.cli.progress import LoggedProgress, show_progress
from fixhunt.report.text import plain


class Terminal(io.StringIO):
    def isatty(self):
        return True


def written(monkeypatch, out, err):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stdout", out)
    monkeypatch.setattr(sys, "stderr", err)
    stdout().print(plain("result", "bold red"))
    with show_progress(stderr()) as progress:
        progress.chose("tests", "pytest", "")
        progress.stage("Copying")
    warn("careful")
    return out.getvalue(), err.getvalue()


@pytest.mark.parametrize(("value", "styled"), [("", True), ("1", False), ("0", False)])
def test_no_color_takes_every_style_off_a_terminal(monkeypatch, value, styled):
    monkeypatch.setenv("NO_COLOR", value)
    out, err = written(monkeypatch, Terminal(), Terminal())
    assert ("\x1b" in out, "\x1b[33m" in err, "\x1b[1m" in err) == (styled,) * 3


def test_pipes_get_neither_styles_nor_progress(monkeypatch):
    assert written(monkeypatch, io.StringIO(), io.StringIO()) == (
        "result\n",
        "tests    pytest\nWarning: careful\n",
    )


def test_a_long_wait_in_a_pipe_gets_a_line_with_an_estimate(monkeypatch):
    monkeypatch.setattr(sys, "stderr", err := io.StringIO())
    progress = LoggedProgress(stderr())
    progress.stage("Searching")
    progress.ran(12, 200)
    progress.expects(600)
    progress.report_until(SimpleNamespace(wait=lambda _: bool(err.getvalue())))
    line = r"working  Searching  \(12 runs of at most 200, \d+ s; about 10 min left in this step\)\n"
    assert re.fullmatch(line, err.getvalue())


def test_nothing_is_redrawn_beside_a_pager(monkeypatch):
    _, err = written(monkeypatch, io.StringIO(), Terminal())
    assert "Copying\n" in err
    assert "\x1b[?25l" not in err  # hides the cursor
