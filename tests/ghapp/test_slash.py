"""Commands as people type them."""

import pytest

from fixhunt.github.repository import RepositoryRef
from ghapp.webhook.comment_commands import find_command
from jobs.commands.answer import AnswerSpec
from jobs.commands.request import ApplyCommand, FixCommand, HuntCommand, RiskCommand, UsageCommand
from jobs.scans.target import AdoptCommand, ScanCommand, VerifyCommand


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("/fixhunt scan", ScanCommand()),
        ("/fixhunt Verify", VerifyCommand()),
        ("/fixhunt adopt --rules UP, B --unsafe", AdoptCommand(rules=("UP", "B"), unsafe=True)),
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
    ("comment", "expected"),
    [
        ("/fixhunt Apply\r\n", ApplyCommand()),
        ("<blockquote>\n\n/fixhunt scan\n\n</blockquote>\n\n/FIXHUNT   RISK", RiskCommand()),
        ("/fixhunt fix", FixCommand()),
        ("/fixhunt scan", ScanCommand()),
        ("/fixhunt help me", UsageCommand()),
        ("/fixhunt HUNT `style/useTemplate`", HuntCommand(rule="style/useTemplate")),
        ("/fixhunt hunt --Unsafe \u201c@scope/no-x\u201d", HuntCommand(rule="@scope/no-x", unsafe=True)),
        ("/fixhunt hunt --rule B010", HuntCommand(rule="B010")),
    ],
)
def test_each_command_is_read_and_survives_storage(comment, expected):
    request = AnswerSpec(
        repository=RepositoryRef(1, 2, "a/b"), number=1, sender="a", command=find_command(comment)
    )
    assert AnswerSpec.model_validate(request.model_dump(mode="json")).command == expected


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
        "<blockquote>\n\n/fixhunt scan\n\n</blockquote>",
        "<details><CODE>\n\n/fixhunt scan",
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
        ("/fixhunt scna", "no command `scna`. Did you mean `/fixhunt scan`?"),
        ("/fixhunt APLY", "`/fixhunt apply`"),
        ("/fixhunt rsik", "`/fixhunt risk`"),
        ("/fixhunt hnut B010", "`/fixhunt hunt`"),
        ("/fixhunt hlep", "`/fixhunt help`"),
        ("/fixhunt fxi", "`/fixhunt fix`"),
        ("/fixhunt verify --all", "`verify` takes no arguments"),
        ("/fixhunt hunt", "one rule"),
        ("/fixhunt hunt B010, B013", "one rule"),
        ("/fixhunt hunt B010 B013", "one rule"),
        ("/fixhunt hunt B010;ls", "one rule"),
        pytest.param("/fixhunt scan --rules " + "F401," * 1000, "4,000", id="too long"),
    ],
)
def test_a_mistake_is_named(comment, complaint):
    assert complaint in find_command(comment).complaint


@pytest.mark.parametrize("comment", ["/fixhunt", "/fixhunt help", "/fixhunt scan --help", "/fixhunt hunt -h"])
def test_help(comment):
    assert find_command(comment) == UsageCommand(complaint="")
