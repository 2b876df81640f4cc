"""Any command's hunks as the sites of a scan, with real fixers."""

import shutil

import pytest

import fixhunt
from fixhunt.domain.evidence import SeenBy
from fixhunt.domain.result import Conclusion
from fixhunt.errors import FixhuntError
from fixhunt.planning.options import ScanOptions
from fixhunt.scanning.plan import plan_scan
from fixhunt.settings import load_settings
from tests.cli.driving import fixhunt_json
from tests.projects import apply_with_git, blamed, commit, contents, scan_folder, write

LABELS = """
class Label(object):
    pass


def place(point: int | tuple[int]) -> str:
    return "at %s" % point


def names(rows: list[str]) -> set[str]:
    return set([row for row in rows])
"""
RUN = "python -c 'import labels; print(labels.place(1))'"


def test_a_fixer_that_exits_with_1_has_its_harmless_hunks_written(tmp_path):
    write(tmp_path, {"labels.py": LABELS})
    fixer = "ruff check --select UP,C4 --fix --unsafe-fixes --exit-non-zero-on-fix"

    status, result = fixhunt_json("apply", "--fixer", fixer, "--run", RUN, cwd=tmp_path)

    assert (status, result["fixer"], result["written"]) == (1, fixer, ["labels.py"])
    [finding] = result["findings"]
    assert (finding["rule"], finding["seen_by"], finding["sites"][0]["line"]) == ("hunk", SeenBy.CALLS, 6)
    expected = LABELS.lstrip().replace("(object)", "").replace("set([row for row in rows])", "set(rows)")
    assert (tmp_path / "labels.py").read_text() == expected


def test_pyupgrade_from_fixhunt_yml(tmp_path):
    config = "fixer: pyupgrade --py3-plus labels.py\n"
    before = contents(write(tmp_path, {"labels.py": LABELS, ".github/fixhunt.yml": config}))

    result = scan_folder(tmp_path, RUN)

    assert (result.conclusion, len(result.safe_sites)) == (Conclusion.NO_DIFFERENCE, 2)
    assert "+    return {*rows}" in result.safe_patch
    assert contents(tmp_path) == before
    asked = plan_scan(ScanOptions(tmp_path, rules=("F401",)), load_settings())
    assert asked.source.spec.id == "ruff"


def test_in_an_unknown_language_only_the_tests_speak(tmp_path):
    script = "#!/bin/sh\nwords='a  b'\necho $words\n\n\n\nname=x\necho $name\n"
    write(tmp_path, {"say it.sh": script})
    fixer = """ast-grep run --lang bash --pattern 'echo $WORD' --rewrite 'echo "$WORD"' --update-all"""
    run = "sh 'say it.sh'"

    result = scan_folder(tmp_path, run, fixer=fixer)

    assert blamed(result) == [("hunk", [("say it.sh", 3)])]
    assert (result.safe_patch, [each.site.line for each in result.unproven_sites]) == ("", [8])
    assert any("--include-unproven" in note and "only your tests" in note for note in result.notes)


def test_files_that_come_and_go_are_sites_but_caches_and_ignored_files_are_not(tmp_path):
    folder = tmp_path / "repository" / "café"
    write(folder, {"old.txt": b"a\r\n", "kept.log": "1\n", ".gitignore": "out/\n"})
    commit(folder.parent)
    write(folder, {".gitignore": "out/\n*.log\n", "out/built": "1\n"})
    fixer = (
        "mkdir new cache && mv old.txt new/ && touch new/empty cache/CACHEDIR.TAG && printf '\\0' > data.bin"
        " && echo 2 | tee kept.log out/built cache/x > other.log"
    )
    patched = shutil.copytree(folder.parent, tmp_path / "patched") / "café"

    status, result = fixhunt_json(
        "apply", "--fixer", fixer, "--run", "cat $(find . -name old.txt)", "--include-unproven", cwd=folder
    )

    assert (status, result["written"]) == (0, ["kept.log", "new/empty", "new/old.txt", "old.txt"]), result
    assert any("data.bin" in note for note in result["notes"])
    apply_with_git(patched, result["safe_patch"])
    for each in (folder, patched):
        assert [(each / name).read_bytes() for name in ("new/old.txt", "new/empty")] == [b"a\r\n", b""]
        assert not (each / "old.txt").exists()


@pytest.mark.parametrize(
    ("fixer", "cause"),
    [
        ("echo 'no such option' >&2; exit 2", "The fixer ended with status 2 and changed no file."),
        ("exit 1", "The fixer ended with status 1 and changed no file."),
        ("no-such-fixer .", "The fixer's program was not found."),
    ],
)
def test_a_fixer_that_fails_and_changes_nothing_is_an_error(tmp_path, fixer, cause):
    result = scan_folder(write(tmp_path, {"a.txt": ""}), "true", fixer=fixer)
    assert (result.conclusion, result.problem.cause) == (Conclusion.UNDECIDED, cause)


def test_a_fixer_that_succeeds_and_changes_nothing_has_no_fixes(tmp_path):
    assert scan_folder(write(tmp_path, {"a.txt": ""}), "true", fixer="true").conclusion is Conclusion.NO_FIXES


@pytest.mark.parametrize("other", [{"base": "HEAD"}, {"rules": "F401"}])
def test_a_fixer_goes_with_no_other_source(tmp_path, other):
    with pytest.raises(FixhuntError, match="--fixer"):
        fixhunt.scan(tmp_path, fixer="true", **other)
