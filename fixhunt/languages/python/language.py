"""What a scan needs of Python."""

import re

from fixhunt.languages.language import Language
from fixhunt.languages.python.call_sites import call_sites
from fixhunt.languages.python.detect import recipes
from fixhunt.languages.python.evidence.examiner import PythonExaminer
from fixhunt.languages.python.probe import PythonProbe
from fixhunt.languages.python.runtime import oldest_runtime
from fixhunt.languages.python.syntax import same_syntax_tree


class Python(Language):
    name = "python"
    build_error = re.compile(
        r"(?m)^(?:E +)?(?:Syntax|Indentation|Tab|Import|ModuleNotFound)Error\b|: No module named"
    )
    no_tests = re.compile(
        r"(?m)^Ran 0 tests in|\bno tests ran in|^\d+ (?:deselected|warnings?) in <time>|^ERROR: usage:"
    )
    dependency_files = (
        *("pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "uv.toml", "poetry.lock", "Pipfile*"),
        *("*requirements*.txt", "requirements/*.txt", "*constraints*.txt", ".python-version"),
        *("pdm.lock", "tox.ini", "tox.toml"),
    )
    runtime_command = "python3 -VV"
    recipes = staticmethod(recipes)
    call_sites = staticmethod(call_sites)
    probe = PythonProbe
    examiner = PythonExaminer
    same_syntax_tree = staticmethod(same_syntax_tree)
    oldest_runtime = staticmethod(oldest_runtime)


LANGUAGE = Python()
