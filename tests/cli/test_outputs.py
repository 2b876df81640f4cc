"""--sarif and --base, through the real command."""

import subprocess

import pytest

from fixhunt.cli.sarif_file import write_sarif
from fixhunt.domain.finding import Finding, Kind, Site
from fixhunt.domain.result import ScanResult
from tests.cli.driving import (
    CHECK,
    SHOP,
    fixhunt,
    in_process,
    in_process_json,
    make_shop,
    shop_flags,
)
from tests.projects import commit, write
from tests.report.sarif_schema import valid_run

pytestmark = pytest.mark.usefixtures("migrated")


@pytest.fixture
def shop(tmp_path):
    shop = make_shop(tmp_path / "repository" / "my shöp")
    commit(shop.parent)
    return shop


def place_in(log):
    [result] = valid_run(log.read_text())["results"]
    place = result["locations"][0]["physicalLocation"]
    return place["artifactLocation"]["uri"], place["region"]["startLine"], place["region"]["endLine"]


def test_sarif_paths_start_at_the_repository_and_the_advised_lines_accept_the_finding(shop, tmp_path):
    log = tmp_path / "out.sarif"
    status, document = in_process_json("scan", *shop_flags(shop, "RUF005"), "--sarif", log)
    assert (status, place_in(log)) == (1, ("my%20sh%C3%B6p/shop.py", 7, 7))
    write(shop, {".github/fixhunt.yml": document["accept_lines"]})
    done = in_process("scan", *shop_flags(shop, "RUF005"), "--sarif", log)
    assert (done.returncode, "No new finding" in done.stdout) == (0, True)
    assert valid_run(log.read_text())["results"][0]["suppressions"]


def test_a_scan_that_cannot_start_replaces_an_older_log(shop, tmp_path, monkeypatch):
    write(tmp_path, {"out.sarif": "older", "settings.toml": "not toml"})
    monkeypatch.setenv("FIXHUNT_CONFIG", str(tmp_path / "settings.toml"))
    assert fixhunt("scan", *shop_flags(shop), "--sarif", tmp_path / "out.sarif").returncode == 2
    [invocation] = valid_run((tmp_path / "out.sarif").read_text())["invocations"]
    assert invocation["executionSuccessful"] is False
    assert "settings.toml" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_a_full_disk_is_not_passed_over(shop):
    status, document = in_process_json("scan", *shop_flags(shop, "I001"), "--sarif", "/dev/full")
    assert (status, "SARIF" in document["error"], document["tool"]["id"]) == (2, True, "ruff")


def test_the_printed_command_reverts_a_guilty_hunk_beside_a_harmless_one(shop, tmp_path):
    harmless = "# A shop.\n" + SHOP.replace("other])\n\n\n", "other])\n\n")
    (shop / "shop.py").write_text(f"# Keys.\n{harmless}".replace("key + (2,)", "(*key, 2)"))
    done = in_process("scan", "--base", "HEAD", "--run", CHECK, "--sarif", tmp_path / "out.sarif", cwd=shop)
    assert (done.returncode, "1 finding among 3 hunks" in done.stdout) == (1, True)
    assert not any(words in done.stdout for words in ["labelled", "linter", "accept:", "Apply the safe"])
    assert place_in(tmp_path / "out.sarif")[1:] == (8, 8)
    subprocess.run(done.stdout.splitlines()[-1], shell=True, cwd=shop, check=True)
    assert (shop / "shop.py").read_text() == f"# Keys.\n{harmless}"


@pytest.mark.parametrize(
    ("checkout", "line", "expected"),
    [
        ("XYabcde", 1, (1, 2)),
        ("abXcYZde", 3, (5, 6)),
        ("XabYZde", 3, (4, 5)),
        ("Xabde", 3, (3, 3)),
        ("bcde", 1, (1, 1)),
    ],
)
def test_sarif_has_a_hunk_s_lines_in_the_checkout(tmp_path, checkout, line, expected):
    commit(write(tmp_path, {"a.py": "a\nb\nc\nd\ne\n"}))
    write(tmp_path, {"a.py": "".join(f"{letter}\n" for letter in checkout)})
    finding = Finding(
        "hunk", Kind.CHANGES_BEHAVIOR, (Site("a.py", line, 1, line, "hunk"),), "", "", True, True
    )
    write_sarif(tmp_path / "log", ScanResult(base="HEAD", findings=(finding,)), tmp_path)
    assert place_in(tmp_path / "log")[1:] == expected
