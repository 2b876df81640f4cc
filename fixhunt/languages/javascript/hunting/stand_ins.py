"""Small stand-ins for what many examples take for granted: a factory for JSX, and a test framework."""

from pathlib import Path

from fixhunt.languages.javascript.hunting import names
from fixhunt.languages.javascript.hunting.tree import Tree
from fixhunt.languages.program_files import ProgramFiles

TESTING_FILE = "testing.js"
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
const React = {
  Fragment: "",
  createElement: (tag, props, ...children) =>
    `<${tag} ${JSON.stringify({ ...props })}>${children.join("")}</>`,
};
"""
_TESTING = Path(__file__).with_name("testing.cjs").read_text(encoding="utf-8")
_MAIN = f'import "./{TESTING_FILE}";\nimport "./program.test.js";\n'


def provides(name: str) -> bool:
    return name == "React" or name in _TESTING_NAMES


def with_stand_ins(tree: Tree, program: str) -> str:
    """The program with those that the example in `tree` needs."""
    extension = tree.extension
    if tree.has_jsx:
        extension = ".tsx" if tree.has_types else ".jsx"
        program = program if "React" in names.declared(tree.nodes) else _REACT + program
    files = ProgramFiles.of(program, extension)
    if _TESTING_NAMES.isdisjoint(names.free(tree)):
        return files.named(files.file).text() if tree.has_jsx else program
    # Linters know a test by its file's name, and by functions that the file does not declare.
    files = files.named(f"program.test{extension}")
    return files.adding("main.js", _MAIN).adding(TESTING_FILE, _TESTING).text()
