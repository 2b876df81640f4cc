import json
import signal
import subprocess

import pytest

from fixhunt.settings import load_settings
from fixhunt.store.database import open_database
from fixhunt.store.scans import load_scan
from tests.cli.driving import SHOP, fixhunt, fixhunt_json, in_process, in_process_json, make_shop, shop_flags

pytestmark = pytest.mark.usefixtures("migrated")

FIXED = SHOP.replace('f"kind:"', '"kind:"')


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "my répo" / "shop")


def started(*arguments):
    """Returns once the project is copied and linted."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(["fixhunt", *arguments, "--json"], text=True, **pipes)
    assert any(line.startswith("tests ") for line in process.stderr)
    return process


def test_a_finding_is_reported_and_stored_and_the_patch_written(shop, tmp_path):
    status, document = fixhunt_json("scan", *shop_flags(shop), "--patch", "safe.patch", cwd=tmp_path)
    [finding] = document["findings"]
    assert (status, finding["rule"], finding["sites"][0]["line"]) == (1, "RUF005", 7)
    assert (tmp_path / "safe.patch").read_text() == document["safe_patch"] != ""
    assert [found.rule for found in load_scan(open_database(load_settings()), 1).findings] == ["RUF005"]
    assert (shop / "shop.py").read_text() == SHOP


def test_the_printed_command_applies_the_patch_below_a_repository_s_top(shop):
    subprocess.run(["git", "init", "-q", shop.parent], check=True)
    done = in_process("scan", *shop_flags(shop), "--exit-zero", cwd=shop)
    assert done.returncode == 0
    assert "kind: Key" in done.stdout
    assert "kind: tuple" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    subprocess.run(done.stdout.splitlines()[-1], shell=True, cwd=shop, check=True)
    assert (shop / "shop.py").read_text() == FIXED


def test_apply_writes_only_the_harmless_fix_even_if_nothing_can_be_stored(shop, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FIXHUNT_HOME", str(tmp_path / "file" / "home"))
    done = fixhunt("apply", *shop_flags(shop), "--json")
    assert (done.returncode, json.loads(done.stdout)["written"]) == (1, ["shop.py"])
    assert "This scan was not stored" in done.stderr
    assert (shop / "shop.py").read_text() == FIXED


def test_apply_refuses_a_file_that_changed_meanwhile(shop):
    with started("apply", *shop_flags(shop, "F541"), "--run", "sleep 1; python shop.py") as apply:
        (shop / "shop.py").write_text(f"{SHOP}# edited\n")
        document = json.loads(apply.communicate(timeout=60)[0])
    assert (apply.returncode, document["written"]) == (2, [])
    assert "shop.py" in document["error"]
    assert (shop / "shop.py").read_text() == f"{SHOP}# edited\n"


def test_no_fixes_suggests_more(shop):
    done = in_process("scan", "--dir", shop, "--tool", "ruff", "--run", "python shop.py", "--rules", "I001")
    assert done.returncode == 0
    assert all(words in done.stdout for words in ["no fixes to test", "--unsafe", "--rules ALL"])


def test_exit_zero_does_not_hide_an_undecided_scan(shop):
    status, document = in_process_json("scan", *shop_flags(shop, "RUF0055"), "--exit-zero")
    assert status == 2
    assert "RUF005" in document["error"].replace("RUF0055", "")


def test_sigterm_ends_a_scan_without_a_traceback(shop):
    with started("scan", *shop_flags(shop), "--run", "sleep 60") as scan:
        scan.send_signal(signal.SIGTERM)
        out, err = scan.communicate(timeout=30)
    assert (scan.returncode, json.loads(out)["error"]) == (130, "Interrupted.")
    assert "Traceback" not in err
