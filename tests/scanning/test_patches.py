import subprocess
import sys

import pytest

from fixhunt.domain.finding import Kind
from fixhunt.errors import FixhuntError
from fixhunt.scanning.apply import write_safe_patch
from fixhunt.settings import load_settings
from tests.projects import apply_with_git, blamed, commit, contents, scan_by_tests, write

ODD = "mes données/é t.py"
BEFORE = "\ufeffs = ['😀é', 'b']\r\nimport os\r\nif_ = 1\r\n".encode() + b"last = 'x'"
AFTER = '\ufeffs = ["😀é", "b"]\r\nif_ = 1\r\nlast = "x"'.encode()


@pytest.mark.parametrize("how", ["git", "git in a subfolder", "apply"])
def test_a_patch_keeps_every_other_byte_and_the_mode(tmp_path, how):
    folder = write(tmp_path / "a project", {ODD: BEFORE})
    (folder / ODD).chmod(0o750)
    if how == "git in a subfolder":
        commit(tmp_path)
    result = scan_by_tests(folder, f"python '{ODD}'", "Q000,F401")
    assert {safe.site.file for safe in result.safe_sites} == {ODD}
    if how == "apply":
        assert write_safe_patch(folder, result, load_settings().home) == [ODD]
    else:
        apply_with_git(folder, result.safe_patch)
    assert (folder / ODD).read_bytes() == AFTER
    assert (folder / ODD).stat().st_mode & 0o100


def test_apply_writes_nothing_if_a_file_changed_meanwhile(tmp_path):
    result = scan_by_tests(
        write(tmp_path, {"a.py": "import os\n", "b.py": "import os\n"}), "python a.py", "F401"
    )
    before = contents(write(tmp_path, {"b.py": "import os\n\n\n\n\n\nwork = 1\n"}))
    with pytest.raises(FixhuntError, match=r"b\.py changed"):
        write_safe_patch(tmp_path, result, load_settings().home)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("rules", "program"),
    [
        ("COM812,B905", "x = list(zip(\n    [1],\n    [2]\n))\n"),
        ("F401", "if __name__:\n    import os\n    import sys\n"),
        ("C408,Q000,UP032", "x = dict(a=dict(b='{}'.format(len('c'))))\n"),
        (
            "RET505,Q000",
            "def f(a):\n    if a:\n        return 'a'\n"
            "    elif a > 1:\n        return 'b'\n    else:\n        return 'c'\n",
        ),
    ],
)
def test_clashing_edits_end_as_the_linters_own_fix_does(tmp_path, rules, program):
    ours, theirs = (write(tmp_path / name, {"main.py": program}) for name in ("ours", "theirs"))
    result = scan_by_tests(ours, "python main.py", rules, unsafe=True, isolated=True)
    apply_with_git(ours, result.safe_patch)
    fix = ["check", "--isolated", "--no-cache", "--fix", "--unsafe-fixes", "--select", rules]
    subprocess.run([sys.executable, "-m", "ruff", *fix], cwd=theirs, check=True)
    assert (ours / "main.py").read_text() == (theirs / "main.py").read_text()
    assert [row.left_behind for row in result.rules] == [0] * len(result.rules)


def test_a_guilty_site_inside_another_fix_is_blamed_at_its_own_line_and_stays_out(tmp_path):
    program = """
        import os
        def f(a):
            if a:
                return 1
            else:
                if a is None:
                    print("never")
                print("heard")
                return 2
        f(0)
    """
    result = scan_by_tests(
        write(tmp_path, {"main.py": program}), "python main.py", "F401,RET505,T201", unsafe=True
    )
    assert blamed(result) == [("T201", [("main.py", 8)])]
    apply_with_git(tmp_path, result.safe_patch)
    assert (
        (tmp_path / "main.py")
        .read_text()
        .endswith('    if a is None:\n        pass\n    print("heard")\n    return 2\nf(0)\n')
    )


def test_a_fix_that_breaks_syntax_is_a_finding_without_a_run(tmp_path):
    write(tmp_path, {"main.py": "import os\nx = ''u'a'\n", "other.py": "import os\n"})
    result = scan_by_tests(tmp_path, "python main.py", "F401,UP025", tool_version="0.9.0")
    assert [(f.rule, f.kind, f.before, f.confirmed) for f in result.findings] == [
        ("UP025", Kind.BREAKS_SYNTAX, None, True)
    ]
    assert (result.tool.version, result.runs, len(result.safe_sites)) == ("0.9.0", 4, 2)
