"""A virtual environment with pytest alone, as the `python` of the projects that tests scan.

With fixhunt's own, each set-up would copy all of its dependencies, and each pytest load their plugins.
"""

import shutil
import sysconfig
import venv
from pathlib import Path

_PACKAGES = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments")
# These programs live for a moment, of which a quarter would go into collecting garbage.
_SELDOM_COLLECT = "import atexit, gc; gc.set_threshold(200_000); atexit.register(gc.freeze)\n"


def create_slim_python(folder):
    """Return its folder of programs."""
    venv.create(folder, symlinks=True)
    source = Path(sysconfig.get_path("purelib"))
    target = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for name in _PACKAGES:
        for path in [source / name, *source.glob(f"{name}-*.dist-info")]:
            shutil.copytree(path, target / path.name)
    shutil.copy2(source / "py.py", target)
    (target / "seldom_collect.pth").write_text(_SELDOM_COLLECT)
    script = folder / "bin" / "pytest"
    script.write_text(f"#!{folder}/bin/python\nimport pytest\nraise SystemExit(pytest.console_main())\n")
    script.chmod(0o755)
    return folder / "bin"
