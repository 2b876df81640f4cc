import io
import subprocess
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from fixhunt.cli.keeping import write_sheets
from fixhunt.domain.finding import Grade, Label, Reproducer, UpstreamMatch
from fixhunt.report.markdown.sheet import evidence_sheet
from fixhunt.report.terminal import print_scan
from jobs.scans.check_text import check_report
from tests.report.samples import FINDING, GUILTY

URL = "https://github.com/astral-sh/ruff/issues/1"
TRICK = "<img src=x> [click](https://example.com) @someone \x1b[2J"
ANNOTATED = replace(
    FINDING, grade=Grade(Label.REAL, TRICK), upstream=(UpstreamMatch(URL, TRICK, "closed", "0.4.2"),)
)


def blocks(markdown):
    return [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"]


def in_a_terminal(result):
    console = Console(file=io.StringIO())
    print_scan(console, result)
    return console.file.getvalue()


def test_a_hunts_sheet_holds_all_that_it_takes():
    program, fixed = 'print("""\n```\n""")\n', "print()\n"
    reproducer = Reproducer(
        "program.py", program, fixed, "Python 3.11.7", ("python program.py", "ruff check")
    )
    sheet = evidence_sheet(GUILTY.tool, replace(FINDING, reproducer=reproducer))
    outputs = [FINDING.before.stdout, FINDING.after.stdout]
    assert blocks(sheet) == [program, fixed, FINDING.patch, *outputs, "python program.py\nruff check\n"]
    assert all(part in sheet for part in ["ruff 0.17.8", "Python 3.11.7", "No model graded", "not searched"])


def test_a_scans_commands_show_the_change_in_a_subfolder_with_windows_line_ends(tmp_path):
    project = tmp_path / "project"
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    project.mkdir()
    (project / "a.txt").write_bytes(b"caf\xe9\r\n")
    patch = "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-caf\udce9\r\n+tea\r\n"
    finding = replace(FINDING, rule="../style/x", patch=patch)
    [sheet] = write_sheets(project, GUILTY.tool, [finding], replace(GUILTY, command="cat a.txt"))
    done = subprocess.run(["sh", "-ec", blocks(sheet.read_text())[-1]], cwd=project, capture_output=True)
    assert (sheet.parent, done.stdout[:6], done.stdout[-5:]) == (project, b"caf\xe9\r\n", b"tea\r\n")


@pytest.mark.parametrize(
    "markdown",
    [evidence_sheet(GUILTY.tool, ANNOTATED), check_report(replace(GUILTY, findings=(ANNOTATED,))).summary],
    ids=["sheet", "check run"],
)
def test_advice_is_labelled_and_stays_text(markdown):
    html = MarkdownIt().render(markdown)
    assert "Grade (advisory" in html
    assert "advisory: said to be fixed in 0.4.2" in html
    assert (html.count("<a "), f'href="{URL}"' in html) == (1, True)
    assert not any(part in html for part in ["<img", "@someone", "\x1b"])


def test_a_fix_with_one_unsafe_site_is_not_called_safe():
    sites = tuple(replace(FINDING.sites[0], safe=safe) for safe in (True, False))
    assert "labels this fix unsafe" in evidence_sheet(GUILTY.tool, replace(FINDING, sites=sites))


def test_a_terminal_shows_advice_only_where_there_is_some():
    shown = in_a_terminal(replace(GUILTY, findings=(ANNOTATED,)))
    assert ("Grade  real  (advisory" in shown, URL in shown, "\x1b" in shown) == (True, True, False)
    assert not any(word in in_a_terminal(GUILTY) for word in ["Grade", "Upstream"])
