"""Small stand-ins for what many examples take for granted: a factory for JSX, and a test framework."""

from dataclasses import replace
from pathlib import Path

from fixhunt.languages.javascript.hunting import names
from fixhunt.languages.javascript.hunting.tree import Tree
from fixhunt.languages.program_files import ProgramFiles

_REACT_FILE, _TESTING_FILE = "react.js", "testing.js"
FILES = (_REACT_FILE, _TESTING_FILE)
_TESTING_NAMES = frozenset(
    {
        "describe",
        "it",
        "test",
        "expect",
        "jest",
        "vi",
        "vitest",
        "fit",
        "xit",
        "xtest",
        "fdescribe",
        "xdescribe",
    }
    | {"beforeAll", "afterAll", "beforeEach", "afterEach"}
)

# An element becomes text, in which it makes no difference how its children were divided, as on a page.
_REACT = """\
export default {
  Fragment: "",
  createElement: (tag, props, ...children) =>
    `<${tag} ${JSON.stringify({ ...props })}>${children.join("")}</>`,
};
"""
_TESTING = Path(__file__).with_name("testing.cjs").read_text(encoding="utf-8")
_MAIN = f'import "./{_TESTING_FILE}";\nimport "./program.test.js";\n'


def provides(name: str) -> bool:
    return name == "React" or name in _TESTING_NAMES


def with_stand_ins(tree: Tree, program: str) -> str:
    """The program with those that the example in `tree` needs."""
    files = ProgramFiles.of(program, tree.extension)
    extension = tree.extension
    if tree.has_jsx:
        extension = ".tsx" if tree.has_types else ".jsx"
        files = files.named(f"program{extension}")
        if "React" not in names.declared(tree.nodes):
            source = f'import React from "./{_REACT_FILE}";\n{files.source}'
            files = replace(files, source=source).adding(_REACT_FILE, _REACT)
    if not _TESTING_NAMES.isdisjoint(names.free(tree)):
        # Linters know a test by its file's name, and by functions that the file does not declare.
        files = (
            files.named(f"program.test{extension}").adding("main.js", _MAIN).adding(_TESTING_FILE, _TESTING)
        )
    return files.text()
