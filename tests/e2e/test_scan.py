"""`/fixhunt scan` through the real `fixhunt serve`, ruff and sandbox, against the stand-in."""

import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.standin import openapi
from tests.standin.github import GitHub
from tests.standin.repository import example_files
from tests.standin.service import RunningApp

SHOP = example_files()
CONFIG = ".github/fixhunt.yml"
# The evidence beyond the tests takes most of a scan's time. The test of script/demo has the App gather it.
BY_TESTS = {**SHOP, CONFIG: SHOP[CONFIG] + b"tests_only: true\n"}


def touched(*names):
    return {name: SHOP[name] + b"# Changed.\n" for name in names}


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    openapi.download()
    with GitHub(tmp_path_factory.mktemp("github"), openapi.violations) as github:
        yield github


@pytest.fixture(scope="module")
def app(github, tmp_path_factory):
    with RunningApp(tmp_path_factory.mktemp("app"), github.environment) as app:
        yield app


@pytest.fixture
def scan(github, app):
    def scan(changes, flags="", *, base=BY_TESTS, fork=False):
        repository = github.create_repository(base)
        pull = repository.open_pull_request(changes, fork=fork)
        payload = github.comment_payload(repository, pull.number, f"/fixhunt scan {flags}")
        assert app.deliver(github.delivery(payload)).status_code == 202
        run = app.completed_check_run(repository)
        assert (run.fields["name"], run.fields["head_sha"]) == ("fixhunt", pull.head_sha)
        assert run.statuses == ["queued", "in_progress", "completed"]
        assert github.violations == []
        assert not any(token in app.log for token in github.tokens)
        app.wait_for(lambda: not any((app.home / "checkouts").iterdir()))
        return repository, run

    return scan


def test_a_finding_and_a_safe_patch_that_passes_the_tests(scan):
    repository, run = scan(touched("shop/receipt.py"), "--all")
    assert run.conclusion == "failure", run.output
    [note] = run.annotations
    assert (note["path"], note["start_line"], note["annotation_level"]) == ("shop/checkout.py", 3, "failure")
    assert "F401" in note["message"]
    assert "test_winter_coupon" in note["message"]
    assert "| `F401` | **finding** | 2 | 1 |" in run.output["summary"]
    [patch] = [token.content for token in MarkdownIt().parse(run.output["text"]) if token.type == "fence"]
    repository.git("checkout", run.fields["head_sha"])
    repository.git("apply", stdin=patch.encode())
    assert "import math" not in (repository.folder / "shop/cart.py").read_text()
    assert subprocess.run([sys.executable, "-m", "unittest"], cwd=repository.folder).returncode == 0


def test_only_the_changed_files_are_scanned(scan):
    _, run = scan(touched("shop/cart.py"))
    assert (run.conclusion, run.annotations) == ("success", []), run.output
    assert "shop/cart.py" in run.output["text"]
    assert "shop/checkout.py" not in run.output["text"]


def test_no_fixes(scan):
    _, run = scan(touched("shop/seasonal.py"))
    assert (run.conclusion, run.output["title"]) == ("neutral", "No fixes to test"), run.output


def test_undecided(scan):
    config = "run: python3 -c 'import shop.cart, os; print(os.urandom(40))'\n"
    _, run = scan(touched("shop/cart.py"), base={**SHOP, CONFIG: config})
    assert run.conclusion == "action_required", run.output
    assert "differ" in run.output["summary"]
    assert run.fields["details_url"].endswith("/pull/1")


def test_a_fork_cannot_configure_its_own_scan(scan):
    changes = {
        **touched("shop/checkout.py"),
        CONFIG: "run: python3 -c 'import shop.checkout'\nexclude: [F401]\n",
    }
    _, run = scan(changes, fork=True)
    assert run.conclusion == "failure", run.output
    assert "`python3 -m unittest`" in run.output["summary"]


def test_rules_narrow_a_scan_that_has_no_configuration(scan):
    base = {name: content for name, content in SHOP.items() if name != CONFIG}
    _, run = scan(touched("shop/checkout.py"), "--rules SIM300", base=base)
    assert (run.conclusion, run.output["title"]) == ("success", "No difference from 1 fix"), run.output


def test_a_verification_marks_the_head_s_line_and_lists_what_it_could_not_try(github, app):
    repository = github.create_repository(BY_TESTS)
    stored = {".gitattributes": "*.csv filter=lfs\n", "same.csv": repository.store_in_lfs(b"a,b\n")}
    repository.commit(stored)
    harmed = (
        SHOP["shop/receipt.py"]
        .replace(b"// 100", b"// 10")
        .replace(b'order."""', b'order.\n\nIn euros.\n"""')
    )
    pull = repository.open_pull_request({"shop/receipt.py": harmed, "logo.png": b"\0"})
    repository.commit({"shop/cart.py": "raise ImportError\n"})  # no part of the pull request
    app.deliver(github.delivery(github.comment_payload(repository, pull.number, "/fixhunt verify")))
    run = app.completed_check_run(repository)
    assert (run.fields["name"], run.conclusion) == ("fixhunt verify", "failure"), run.output
    assert [(note["path"], note["start_line"]) for note in run.annotations] == [("shop/receipt.py", 11)]
    assert run.output["title"] == "1 finding among 2 hunks"
    assert "- logo.png: not tried" in run.output["summary"]
    assert "same.csv" not in run.output["summary"]

    repository.commit({"shop/cart.py": SHOP["shop/cart.py"]})
    tidied = SHOP["shop/cart.py"].replace(b"get(product, None)", b"get(product)")
    pull = repository.open_pull_request({"shop/cart.py": tidied})
    app.deliver(github.delivery(github.comment_payload(repository, pull.number, "/fixhunt verify")))
    run = app.completed_check_run(repository, head_sha=pull.head_sha)
    assert (run.conclusion, run.output["title"]) == ("success", "No difference from 1 hunk"), run.output
    assert github.violations == []


def test_adopting_opens_a_pull_request_with_the_configuration_and_its_fixes(github, app):
    repository = github.create_repository(BY_TESTS | {"ruff.toml": '[lint]\nselect = ["E9"]  # Kept.\n'})
    issue = repository.open_issue("More rules")
    comment = "/fixhunt adopt --rules F541,B009"
    app.deliver(github.delivery(github.comment_payload(repository, issue.number, comment)))
    app.wait_for(lambda: any("is queued" not in body for _, body in repository.comments))
    [offer] = repository.pulls.values()
    configuration = repository.read(offer.branch, "ruff.toml").decode()
    assert all(word in configuration for word in ["F541", "B009", "# Kept."])
    assert b'f"Thank you!"' not in repository.read(offer.branch, "shop/receipt.py")
    assert github.violations == []
