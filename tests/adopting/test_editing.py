"""A configuration gets the new rules, and keeps every other byte."""

import pytest

from fixhunt.adopting.editing.additions import Additions, UneditableError
from fixhunt.adopting.editing.files import edited
from fixhunt.linters.specs import SHIPPED, load_spec
from fixhunt.project import Project
from tests.projects import write


def edit(tool, file, content, *rules):
    spec = load_spec(SHIPPED / f"{tool}.json").adopt
    kind = next(kind for kind in spec.configurations if file in kind.files)
    additions = Additions()
    additions.add(spec.on, kind.table, dict.fromkeys(rules, ""))
    return edited(content.encode(), kind, additions).decode()


# «…» is what the edit adds.
CASES = [
    ("ruff", "ruff.toml", "[lint]\nselect = ['E'«, 'a/b'»]  # few\n"),
    ("ruff", "ruff.toml", 'select = ["E"]\nextend-select = [\n  "F",  # why\n«  "a/b",\n»]\n'),
    (
        "ruff",
        "ruff.toml",
        'lint.ignore = ["E"]\n«lint.extend-select = [\n    "a/b",\n]\n»\n[format]\nx = 1\n',
    ),
    (
        "ruff",
        "pyproject.toml",
        '[tool.ruff]\nx = 1\n«\n[tool.ruff.lint]\nextend-select = [\n    "a/b",\n]\n»\n# mypy\n[tool.mypy]\n'
        "[tool.ruff.lint.isort]\ny = 2\n",
    ),
    (
        "ruff",
        "pyproject.toml",
        '[tool.ruff]\n[project]\n[tool.ruff.lint]\nselect = ["E"«, "a/b"»]\n'
        "[b]\n[tool.ruff.lint.isort]\ny = 2\n",
    ),
    (
        "biome",
        "biome.jsonc",
        '// top\n{\n\t"linter": {\n\t\t"enabled": true«,» // é\n«\t\t"rules": {\n\t\t\t"a": {\n'
        '\t\t\t\t"b": "error"\n\t\t\t}\n\t\t}\n»\t}\n}\n',
    ),
    ("biome", "biome.json", '{ "linter": { "rules": { "a": { "b": "off" } } } }'),
    ("oxlint", ".oxlintrc.json", '{ "rules": { "x": "off"«, "a/b": "error"» } }\n'),
    (
        "oxlint",
        "oxlint.config.ts",
        'export default defineConfig({\n  rules: {\n    x: 0,\n«    "a/b": "error",\n»  },\n});\n',
    ),
    (
        "eslint",
        ".eslintrc.yml",
        "rules:\n  x:\n    - error\n    - always\n«  a/b: error\n»\n# env\nenv: {}\n",
    ),
    (
        "eslint",
        ".eslintrc.cjs",
        "module.exports = {\n  rules: {\n    'x': 0«,\n    'a/b': 'error'»\n  }\n}\n",
    ),
    (
        "eslint",
        "eslint.config.js",
        'const all = defineConfig([ // ours\n«  {\n    rules: {\n      "a/b": "error",\n    },\n  },\n»'
        "  ...base,\n]);\nexport default all;\n",
    ),
]


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(("tool", "file", "marked"), CASES)
def test_only_the_rule_is_added(tool, file, marked, mark, newline):
    parts = (mark + marked.replace("\n", newline)).replace("»", "«").split("«")
    assert edit(tool, file, "".join(parts[::2]), "a/b") == "".join(parts)


@pytest.mark.parametrize(
    ("tool", "file", "content"),
    [
        ("eslint", "eslint.config.js", "export default preset({ rules: {} });"),
        ("eslint", "eslint.config.js", "const all = [];\nall.length = 0;\nexport default all;"),
        ("eslint", ".eslintrc.js", "module.exports = { ...base };"),
        ("eslint", ".eslintrc.js", "module.exports = {};\nmodule.exports.rules = {};"),
        ("eslint", ".eslintrc.yml", "rules: {x: 0}"),
        ("biome", "biome.json", ""),
        ("ruff", "ruff.toml", "lint = { ignore = [] }"),
        ("ruff", "ruff.toml", "[lint"),
    ],
)
def test_what_is_not_plain_is_left_to_a_person(tool, file, content):
    with pytest.raises(UneditableError):
        edit(tool, file, content, "a/b")


@pytest.mark.parametrize(
    ("files", "level"),
    [
        ({"biome.json": '{"linter": {"rules": {"a": {"b": "error"}}}} // x'}, "error"),
        ({"biome.json": '{"linter": {"rules": {"a": "info"}}}'}, "info"),
        ({"biome.json": '{"extends": ["a-package"]}'}, "error"),
        (
            {
                "biome.json": '{"extends": ["./base.json"]}',
                "base.json": '{"linter": {"rules": {"a": {"b": {"level": "warn"}}}}}',
            },
            "warn",
        ),
    ],
)
def test_turning_off_a_fix_keeps_the_level_of_its_rule(tmp_path, files, level):
    _, lines = load_spec(SHIPPED / "biome.json").off_switch("a/b", Project.at(write(tmp_path, files)))
    assert f'"level": "{level}", "fix": "none"' in lines
