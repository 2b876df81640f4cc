"""Writing small projects, and scanning them with the real linter in the real sandbox."""

import subprocess
from pathlib import Path
from textwrap import dedent

from fixhunt.planning.options import ScanOptions
from fixhunt.scanning.pipeline import scan
from fixhunt.settings import load_settings

# The second plug-in collects garbage five times at the end of each run.
PYTEST = "python -m pytest -q -p no:cacheprovider -p no:unraisableexception"
UNITTEST = "python -m unittest"


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return Path(folder)


def scan_folder(folder, run=None, rules=None, **options):
    rules = tuple(rules.split(",")) if rules else None
    return scan(ScanOptions(Path(folder), run=run, rules=rules, **options), load_settings())


def scan_by_tests(folder, run=None, rules=None, **options):
    """A scan in which the safe patch is all that the tests don't object to."""
    return scan_folder(folder, run, rules, tests_only=True, include_unproven=True, **options)


def git(folder, *arguments, stdin=None):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test", *arguments]
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, check=True).stdout.decode()


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "a commit")


def apply_with_git(folder, patch):
    git(folder, "apply", stdin=patch.encode())


def blamed(result):
    return [(f.rule, [(site.file, site.line) for site in f.sites]) for f in result.findings]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def printers(count, heard):
    """A module with a print call on each even line; `heard` numbers the functions that main.py calls."""
    module = "".join(f"def say_{n}():\n    print({n})\n" for n in range(count))
    calls = "".join(f"printers.say_{n}()\n" for n in heard)
    return {"printers.py": module, "main.py": f"import printers\n{calls}"}
