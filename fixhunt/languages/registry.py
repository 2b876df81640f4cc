"""The list of languages, and the way to each one's parts. `fixhunt.languages` says what those are."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fixhunt.errors import FixhuntError

if TYPE_CHECKING:
    from fixhunt.languages.compiler import Compiler
    from fixhunt.languages.dialect import Dialect
    from fixhunt.languages.guards import Guards
    from fixhunt.languages.language import Language
    from fixhunt.languages.output import ToolOutput
    from fixhunt.languages.own_tools import OwnTools
    from fixhunt.languages.runners import Runners
    from fixhunt.languages.tracebacks import Tracebacks

# As tool specs and folders name them. Where two could read the same text, the earlier one does.
NAMES = ("python", "javascript", "cpp", "ruby")

_FOLDER = Path(__file__).parent
# By language, the scripts that run inside the sandbox, under the project's own interpreter.
HOOKS = {name: _FOLDER / name / "hooks" for name in NAMES if (_FOLDER / name / "hooks").is_dir()}


def language_named(name: str) -> "Language":
    if name not in NAMES:
        raise FixhuntError(f"There is no language named {name}.", f"The languages are: {', '.join(NAMES)}.")
    language: Language = _part(name, "language").LANGUAGE
    return language


def dialect_of(name: str) -> "Dialect":
    if name not in _having("hunting"):
        raise FixhuntError(
            f"fixhunt cannot generate {name} programs.", "`fixhunt check` takes one of your own."
        )
    dialect: Dialect = _part(name, "hunting").DIALECT
    return dialect


def compiler_of(name: str) -> "Compiler | None":
    return _part(name, "compiler").COMPILER if name in _having("compiler") else None


def own_tools_of(name: str) -> "OwnTools":
    from fixhunt.languages.own_tools import OwnTools

    return _part(name, "own_tools").OWN_TOOLS if name in _having("own_tools") else OwnTools()


def seed_files(name: str) -> list[Path]:
    """The files of programs that a hunt in this language starts from."""
    return sorted((_FOLDER / name / "hunting" / "seeds").glob("*.txt"))


@cache
def all_runners() -> list["Runners"]:
    return [_part(name, "runners").RUNNERS for name in _having("runners")]


@cache
def all_outputs() -> list["ToolOutput"]:
    return [_part(name, "output").OUTPUT for name in _having("output")]


@cache
def all_tracebacks() -> dict[str, "Tracebacks"]:
    return {name: _part(name, "tracebacks").TRACEBACKS for name in _having("tracebacks")}


@cache
def all_guards() -> list["Guards"]:
    return [_part(name, "guards").GUARDS for name in _having("guards")]


def _having(part: str) -> list[str]:
    return [name for name in NAMES if find_spec(f"{__package__}.{name}.{part}")]


def _part(name: str, part: str) -> Any:
    return import_module(f"{__package__}.{name}.{part}")
