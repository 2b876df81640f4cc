import json
import subprocess
import sys
import sysconfig

from tests.cli.driving import make_shop, shop_flags
from tests.conftest import CHECKOUT


def test_a_scan_works_from_a_wheel_with_the_checkout_out_of_sight(tmp_path):
    environment = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", environment]
    subprocess.run([*pip, "install", "--no-deps", "--no-compile", CHECKOUT], check=True)
    # Borrows the dependencies. A folder added this way has its own .pth files, and so the checkout, ignored.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    command = [environment / "bin" / "fixhunt", "scan", *shop_flags(make_shop(tmp_path / "shop")), "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert [finding["rule"] for finding in json.loads(done.stdout)["findings"]] == ["RUF005"]
    assert "not stored" not in done.stderr
