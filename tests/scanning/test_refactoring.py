"""`--base` on refactorings: things are renamed, moved and deleted, and tests and lock files change."""

import pytest

from fixhunt.domain.result import Conclusion
from tests.projects import PYTEST, commit, scan_folder, write

ROUNDING = """
def _round_up(grams: int) -> int:
    if grams % 50:
        return grams + 50 - grams % 50
    return grams
"""
FEE = """

def fee(grams: int) -> int:
    return _round_up(grams) // 10
"""
TEST = "from post.fees import fee\n\n\ndef test_fee():\n    assert fee(100) == 10\n"
PROJECT = {
    "post/__init__.py": "",
    "post/fees.py": ROUNDING + FEE + "\n\ndef _unused():\n    return 1\n",
    "post/stamps.py": "def stamp(cents: int) -> str:\n    return f'{cents} c'\n",
    "post/letters.py": "from post.stamps import stamp\n\n\ndef letter() -> str:\n    return stamp(85)\n",
    "tests/test_fees.py": TEST,
    "README.md": "Post\n",
    "pyproject.toml": "[tool.pytest.ini_options]\n",
}
SPLIT = {
    "post/_weights.py": ROUNDING.replace("_round_up", "round_up"),
    "post/fees.py": "from post._weights import round_up\n" + FEE.replace("_round_up", "round_up"),
}


def verify(folder, changes, removed=()):
    commit(write(folder, PROJECT))
    write(folder, changes)
    for file in removed:
        (folder / file).unlink()
    commit(folder)
    return scan_folder(folder, PYTEST, base="HEAD~1")


def reasons(result):
    return {each.site.file: each.reason for each in (*result.undecided_sites, *result.unproven_sites)}


def test_a_helper_that_moves_to_a_new_file_has_evidence_in_every_hunk(tmp_path):
    more_tests = TEST + "\n\ndef test_more():\n    assert fee(1) == 5\n"
    others = {"README.md": "The post\n", "tests/test_fees.py": more_tests, "tests/test_new.py": TEST}
    others["pyproject.toml"] = PROJECT["pyproject.toml"] + "[tool.ruff]\nline-length = 99\n"

    result = verify(tmp_path, SPLIT | others)

    assert (result.conclusion, reasons(result)) == (Conclusion.NO_DIFFERENCE, {})
    assert {each.site.file for each in result.safe_sites} == {*SPLIT, *others}


def test_a_slip_in_a_moved_helper_is_shown_through_its_caller(tmp_path):
    slipped = SPLIT["post/_weights.py"].replace("+ 50", "+ 40")

    result = verify(tmp_path, SPLIT | {"post/_weights.py": slipped})

    [finding] = result.findings
    assert "fee(" in finding.witness.command
    assert "post/_weights.py" in {site.file for site in finding.sites}


def test_a_renamed_public_module_and_test_are_no_findings_but_unproven(tmp_path):
    changes = {
        "post/postage.py": PROJECT["post/stamps.py"],
        "post/letters.py": PROJECT["post/letters.py"].replace("post.stamps", "post.postage"),
        "tests/test_fees.py": TEST.replace("test_fee", "test_light_parcel"),
    }

    result = verify(tmp_path, changes, removed=["post/stamps.py"])

    assert result.findings == ()
    assert reasons(result)["post/stamps.py"].startswith("`post.stamps.stamp` is gone")
    assert reasons(result)["tests/test_fees.py"] == "it renames or removes a test"
    assert [each.reason for each in result.set_aside] == ["the change renames or removes it"]


def test_a_forgotten_user_of_a_renamed_function_is_a_finding(tmp_path):
    result = verify(tmp_path, {"post/stamps.py": PROJECT["post/stamps.py"].replace("def stamp", "def label")})
    assert "ImportError" in result.findings[0].witness.after


def test_a_test_that_is_edited_to_hide_a_change_does_not_hide_it(tmp_path):
    fees = PROJECT["post/fees.py"].replace("// 10", "// 20")
    result = verify(tmp_path, {"post/fees.py": fees, "tests/test_fees.py": TEST.replace("== 10", "== 5")})
    assert [site.file for finding in result.findings for site in finding.sites] == ["post/fees.py"]


def test_other_private_state_and_a_private_base_class_are_no_findings(tmp_path):
    before = """
        class Box:
            def __init__(self) -> None:
                self._letters = []

            def add(self, letter: str) -> int:
                self._letters.append(letter)
                return len(self._letters)
    """
    after = """
        class _Counting:
            _count = 0


        class Box(_Counting):
            def __init__(self) -> None:
                self._count = 0

            def add(self, letter: str) -> int:
                self._count += 1
                return self._count
    """
    commit(write(tmp_path, {"box.py": before}))

    result = scan_folder(write(tmp_path, {"box.py": after}), "python -c 'import box'", base="HEAD")

    assert (result.findings, result.problem) == ((), None)
    assert result.unproven_sites


def test_an_inner_javascript_module_may_move_and_rename_its_export(tmp_path):
    index = 'import { coin } from "./coins.js";\n\n\n\nexport const stamp = () => coin(85);\n'
    coins = "export const coin = (cents) => `${cents} c`;\n"
    manifest = '{"type": "module", "exports": "./index.js"}'
    commit(write(tmp_path, {"package.json": manifest, "index.js": index, "coins.js": coins}))
    (tmp_path / "coins.js").unlink()
    commit(
        write(
            tmp_path,
            {"index.js": index.replace("coin", "price"), "prices.js": coins.replace("coin", "price")},
        )
    )

    result = scan_folder(tmp_path, "node index.js", base="HEAD~1")

    assert (result.conclusion, set(reasons(result))) == (Conclusion.NO_DIFFERENCE, {"coins.js"})


@pytest.mark.parametrize(("before", "after"), [("old", "old new"), ("old new", "old")])
def test_set_up_installs_what_either_side_needs(tmp_path, before, after):
    def side(packages):
        imports = "".join(f"import {name}\n" for name in packages.split())
        return {"requirements.txt": packages, "main.py": f"{imports}print(1)\n"}

    setup = "mkdir lib && for name in $(cat requirements.txt); do touch lib/$name.py; done"
    commit(write(tmp_path, side(before)))
    write(tmp_path, side(after))

    result = scan_folder(tmp_path, "PYTHONPATH=lib python main.py", base="HEAD", setup=setup)

    assert (result.findings, result.problem) == ((), None)
    assert reasons(result)["requirements.txt"].startswith("it may change what is installed")
