"""Commands as people type them."""

import pytest

from ghapp.slash import find_command
from jobs.request import ScanCommand, UsageCommand


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("/fixhunt scan", ScanCommand()),
        ("\ufeff  /FixHunt \t\u00a0SCAN  \r\n", ScanCommand()),
        ("Thanks!\r\n/fixhunt scan --ALL\r\nLet's see.", ScanCommand(everywhere=True)),
        ("> /fixhunt scan --all\n\n/fixhunt scan --unsafe", ScanCommand(unsafe=True)),
        ("```\n/fixhunt scan --all\n```\n/fixhunt scan", ScanCommand()),
        ("/fixhunt scan \u2014unsafe", ScanCommand(unsafe=True)),
        (
            "/fixhunt scan --rules F401, SIM300 ,UP --all",
            ScanCommand(rules=("F401", "SIM300", "UP"), everywhere=True),
        ),
        ("/fixhunt scan --rules F401, --all", ScanCommand(rules=("F401",), everywhere=True)),
        (
            "/fixhunt scan --Rules=style/useTemplate --rules `B009`",
            ScanCommand(rules=("style/useTemplate", "B009")),
        ),
        ('/fixhunt scan --rules "F401,F541"', ScanCommand(rules=("F401", "F541"))),
    ],
)
def test_a_scan(comment, expected):
    assert find_command(comment) == expected


@pytest.mark.parametrize(
    "comment",
    [
        "",
        "Try /fixhunt scan here.",
        "/fixhunter scan",
        "`/fixhunt scan`",
        "`code` /fixhunt scan",
        "<code>/fixhunt scan</code>",
        "> /fixhunt scan",
        "> Somebody wrote:\n/fixhunt scan",
        "```\r\n/fixhunt scan\r\n```",
        "~~~~text\n~~~\n/fixhunt scan",
        "    /fixhunt scan",
        "<!--\n\n/fixhunt scan\n\n-->",
        "- /fixhunt scan",
        pytest.param("/fixhunt scan\n" + "x" * 70_000, id="longer than GitHub allows"),
    ],
)
def test_no_command(comment):
    assert find_command(comment) is None


@pytest.mark.parametrize(
    ("comment", "complaint"),
    [
        ("/fixhunt scan --unsaef", "--unsafe"),
        ("/fixhunt scan --rules", "requires an argument"),
        ("/fixhunt scan --rules --all", "names of rules"),
        ("/fixhunt scan --rules=,", "names of rules"),
        ("/fixhunt scan --rules F401;ls", "names of rules"),
        ("/fixhunt scan F401", "F401"),
        ("/fixhunt scna", "no command `scna`"),
        pytest.param("/fixhunt scan --rules " + "F401," * 1000, "4,000", id="too long"),
    ],
)
def test_a_mistake_is_named(comment, complaint):
    assert complaint in find_command(comment).complaint


@pytest.mark.parametrize("comment", ["/fixhunt", "/fixhunt help", "/fixhunt scan --help"])
def test_help(comment):
    assert find_command(comment) == UsageCommand(complaint="")
