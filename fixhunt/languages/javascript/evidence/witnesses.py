"""A case as a few lines that a person can paste, and as a test."""

import json
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from fixhunt.domain.evidence import ProposedTest
from fixhunt.languages.examiner import Case
from fixhunt.languages.test_files import is_test_file

# The hooks run a case with the same pieces, so a witness shows what they saw.
_PIECES = json.loads((Path(__file__).parents[1] / "hooks/evidence/witness.json").read_text(encoding="utf-8"))
# By runner: the module that has its `test`, the name of that, and how it compares.
_STRICT = "strictEqual(printed.trim(), expected);"
_RUNNERS = {
    "vitest": ("vitest", "test", _STRICT),
    "jest": ("", "test", _STRICT),
    "mocha": ("", "it", _STRICT),
    "jasmine": ("", "it", _STRICT),
    "ava": ("ava", "test", "t.is(printed.trim(), expected);"),
    "tape": ("tape", "test", "t.equal(printed.trim(), expected);\n  t.end();"),
    "node": ("node:test", "test", _STRICT),
}
_TEST = """\
{imports}

const program = {program};
const expected = {expected};

{test}({title}, ({parameter}) => {{
  const options = {{ input: program, encoding: "utf8" }};
  const printed = String(execFileSync(process.execPath, {flags}, options));
  {comparison}
}});
"""


def command(case: Case) -> str:
    source = _program(case)
    end = "EOF"
    while end in source.splitlines():
        end += "_"
    return f"node {' '.join(_flags(case))} <<'{end}'\n{source}\n{end}"


def _flags(case: Case) -> list[str]:
    loader = _PIECES["loaders"][json.loads(case.code)["loader"]]
    return [*loader.get("flags", ()), "--no-warnings", "--input-type=module"]


def _program(case: Case) -> str:
    """It has only the helpers that this case needs."""
    about = json.loads(case.code)
    loader = _PIECES["loaders"][about["loader"]]
    body = "\n".join(about["lines"])
    helpers = [code for name, code in _PIECES["helpers"].items() if re.search(rf"\b{name}\b", body)]
    if helpers and _PIECES["helpers"]["show"] not in helpers:
        helpers.insert(0, _PIECES["helpers"]["show"])
    if "await load(" in body:
        helpers.append(f"const load = async (FILE) => {loader['load']};")
    loading = loader["load"].replace("FILE", json.dumps(f"./{about['module']}", ensure_ascii=False))
    lines = [
        *_PIECES["always"],
        *(_PIECES["stubs"][name] for name in about["stubs"]),
        *loader.get("lines", ()),
        *helpers,
        f"const m = {loading};" if body else f"{loading};",
        *about["lines"],
        *["process.exit();"] * bool(about.get("lingers")),
    ]
    return "\n".join(lines)


def as_test(
    case: Case, printed: str, test_command: str, files: Collection[str], uses_import: bool
) -> ProposedTest:
    """The program gets a process of its own, as the witness did, so that other tests can't disturb it."""
    runner = next((name for name in _RUNNERS if re.search(rf"\b{name}\b", test_command)), "node")
    package, test, comparison = _RUNNERS[runner]
    taken = {"{ execFileSync }": "node:child_process"}
    taken |= {"{ strictEqual }": "node:assert"} if comparison == _STRICT else {}
    taken |= {("{ test }" if comparison == _STRICT else "test"): package} if package else {}
    form = 'import {} from "{}";' if uses_import or runner == "vitest" else 'const {} = require("{}");'
    file, _, function = case.subject.partition("::")
    text = _TEST.format(
        imports="\n".join(form.format(*each) for each in taken.items()),
        program="`" + re.sub(r"[\\`]|\$\{", r"\\\g<0>", _program(case)) + "`",
        expected=json.dumps(printed.strip(), ensure_ascii=False),
        test=test,
        title=json.dumps(f"{function or file} is unchanged", ensure_ascii=False),
        parameter="" if comparison == _STRICT else "t",
        flags=json.dumps(_flags(case)),
        comparison=comparison,
    )
    name = re.sub(r"\W+", "-", f"{PurePosixPath(file).stem} {function} unchanged").strip("-").lower()
    return ProposedTest(_path_for(name, files), text)


def _path_for(name: str, files: Collection[str]) -> str:
    """In the folder and with the ending that most tests have, so that the runner finds it."""
    tests = [PurePosixPath(file) for file in sorted(files) if is_test_file(file)]
    places = Counter((path.parent, path.name[path.name.index(".", 1) :]) for path in tests)
    folder, ending = places.most_common(1)[0][0] if places else (PurePosixPath("test"), ".test.js")
    is_found_by_name = not is_test_file(str(folder / (name + ending)))
    return str(folder / ("test-" * is_found_by_name + name + ending))
