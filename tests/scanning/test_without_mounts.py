"""On Landlock a copy has a path of its own, and whatever names the checkout must still lead to the fix."""

import os
import venv

import pytest

from fixhunt.domain.result import Conclusion
from tests.projects import blamed, scan_by_tests, write

PROJECT = {
    "src/shop/__init__.py": "",
    "src/shop/cart.py": "import json\n",
    "main.py": "from shop import cart\nprint(hasattr(cart, 'json'))\n",
}
CULPRIT = [("F401", [("src/shop/cart.py", 1)])]


@pytest.fixture(autouse=True)
def _on_landlock(monkeypatch):
    monkeypatch.setenv("FIXHUNT_SANDBOX", "landlock")


def make_venv(folder):
    venv.create(folder, symlinks=True)
    return next(folder.glob("lib/python*/site-packages"))


def state_of(folder):
    return {path: path.lstat().st_ctime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("place", ["zoë's shop/.venv", "elsewhere"])
def test_an_editable_install_and_its_script_lead_to_the_copy(tmp_path, monkeypatch, place):
    project, environment = write(tmp_path / "zoë's shop", PROJECT), tmp_path / place
    finder = f"import sys\nsys.path.append({str(project / 'src')!r})\n"
    write(make_venv(environment), {"shop.pth": "import shop_editable\n", "shop_editable.py": finder})
    script = write(environment, {"bin/shop": f'#!/bin/sh\nexec "{environment}/bin/python" main.py\n'})
    (script / "bin/shop").chmod(0o755)
    monkeypatch.setenv("PATH", f"{environment}/bin:{os.environ['PATH']}")
    before = state_of(tmp_path)
    assert blamed(scan_by_tests(project, "shop", "F401", jobs=2)) == CULPRIT
    assert state_of(tmp_path) == before


def test_a_path_that_is_not_corrected_is_refused(tmp_path):
    hook = f"import sys; sys.path.append(bytes.fromhex('{bytes(tmp_path / 'src').hex()}').decode())\n"
    write(make_venv(write(tmp_path, PROJECT) / ".venv"), {"shop.pth": hook})
    result = scan_by_tests(tmp_path, ".venv/bin/python main.py", "F401")
    assert (result.conclusion, result.safe_patch) == (Conclusion.UNDECIDED, "")


def test_what_set_up_made_works_in_every_copy_and_in_the_next_scan(tmp_path, monkeypatch):
    setup = """
        python -m venv --without-pip /tmp/made-by-set-up && cd /tmp/made-by-set-up/lib/*/site-packages
        echo "$OLDPWD/src" > shop.pth
        mkdir ~/locked && date +%N > ~/locked/stamp && chmod 500 ~/locked
    """
    command = "cat ~/locked/stamp; echo ~ $TMPDIR; /tmp/made-by-set-up/bin/python main.py"
    write(tmp_path, PROJECT)
    first, second = (scan_by_tests(tmp_path, command, "F401", setup=setup, jobs=2) for _ in range(2))
    assert blamed(first) == blamed(second) == CULPRIT
    assert first.findings[0].before.stdout == second.findings[0].before.stdout


@pytest.mark.parametrize("target", ["../src/shop", "{root}/src/shop"])
def test_a_package_reaches_the_workspaces_own_through_node_modules(tmp_path, target):
    reader = (
        "console.log(require('fs').readFileSync(require.resolve('shop/cart.py'), 'utf8').includes('json'))"
    )
    write(tmp_path, {**PROJECT, "node_modules/reader/index.js": reader})
    (tmp_path / "node_modules/shop").symlink_to(target.format(root=tmp_path))
    command = "node -e \"require('reader')\" && PYTHONPATH=node_modules python -c 'import shop.cart'"
    assert blamed(scan_by_tests(tmp_path, command, "F401")) == CULPRIT
