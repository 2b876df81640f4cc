import json
from codecs import BOM_UTF8

import jsonschema
import pytest

from fixhunt.errors import FixhuntError
from fixhunt.linters.schema import schema_text
from fixhunt.linters.specs import SHIPPED, load_spec, load_specs
from fixhunt.linters.template import Arguments, expand
from fixhunt.project import Project
from fixhunt.settings import load_settings
from tests.projects import blamed, scan_by_tests, write

RUBOCOP = SHIPPED / "rubocop.json"
SCHEMA = SHIPPED / "schema/tool-spec.schema.json"


def copy_of_rubocop():
    """Its helpers are named by their full path, so that it can be saved anywhere."""
    return json.loads(RUBOCOP.read_text()) | {"helpers": str(SHIPPED / "rubocop")}


def test_the_published_schema_is_that_of_the_models():
    assert SCHEMA.read_text() == f"{schema_text()}\n", f"python -m fixhunt.linters.schema > {SCHEMA}"


@pytest.mark.parametrize("file", sorted(SHIPPED.glob("*.json")), ids=lambda file: file.stem)
def test_a_spec_fits_the_schema(file):
    jsonschema.validate(json.loads(file.read_text()), json.loads(SCHEMA.read_text()))


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("crash", "(", "lint.crash: not a regular expression"),
        ("unreadable", "x", "lint.unreadable: it needs a group"),
        ("select", "[?", "lint.select: "),
        ("select", "nope(@)", "lint.select: there is no function nope()"),
        ("command", ["{programme}"], "lint.command: there is no variable {programme}"),
        ("command", ["a", {"if": "!unsave", "then": []}], "lint.command: there is no variable {unsave}"),
        ("command", ["a", {"then": [3]}], "lint.command.1.then.0: Input should be a valid string"),
        ("units", "bytes", "lint.units: Extra inputs"),
        ("format", "regex", "lint: `pattern` goes with"),
    ],
)
def test_an_error_names_the_file_and_the_field(tmp_path, monkeypatch, field, value, message):
    spec = copy_of_rubocop()
    spec["lint"][field] = value
    monkeypatch.setenv("FIXHUNT_TOOLS", str(write(tmp_path, {"own.json": json.dumps(spec)})))
    with pytest.raises(FixhuntError) as caught:
        load_specs(load_settings())
    assert f"own.json: {message}" in caught.value.cause


def test_a_spec_loads_alike_however_it_is_saved(tmp_path):
    saved = json.dumps(copy_of_rubocop(), indent="\t").replace("\n", "\r\n")
    write(tmp_path, {"é spec.json": BOM_UTF8 + saved.encode()})
    assert load_spec(tmp_path / "é spec.json") == load_spec(RUBOCOP)


@pytest.mark.parametrize(("version", "given"), [("1.9.4", []), ("1.10.0", ["a"]), ("2.0.0", [])])
def test_arguments_can_be_for_some_releases(version, given):
    assert expand([Arguments(since="1.10", before="2", then=["a"])], {"version": version}) == given


@pytest.mark.parametrize(
    ("runtime", "release", "name"),
    [("3.11.2", "0.9.0", "py311"), ("3.13", "0.2.1", "py312"), ("3.6", "0.9.0", "py37")],
)
def test_a_runtime_is_clamped_to_what_the_release_knows(runtime, release, name):
    assert load_spec(SHIPPED / "ruff.json").runtime_name(runtime, release) == name


@pytest.mark.parametrize(
    ("tool", "present", "file", "line"),
    [
        ("ruff", "pyproject.toml", "pyproject.toml", '[tool.ruff.lint]\nextend-unfixable = [\n  "a/b",'),
        ("ruff", "setup.py", "ruff.toml", "[lint]"),
        ("eslint", "eslint.config.ts", "eslint.config.ts", '{ rules: { "a/b": "off" } },'),
        ("eslint", ".eslintrc.yml", ".eslintrc.yml", 'rules:\n  "a/b": "off"'),
        ("eslint", "package.json", "eslint.config.mjs", "export default"),
        ("biome", "biome.jsonc", "biome.jsonc", '"a": { "b": { "level": "on", "fix": "none" } }'),
    ],
)
def test_the_off_switch_fits_the_file_that_the_project_has(tmp_path, tool, present, file, line):
    found, lines = load_spec(SHIPPED / f"{tool}.json").off_switch(
        "a/b", Project.at(write(tmp_path, {present: ""}))
    )
    assert found == file
    assert line in lines


def test_a_spec_alone_adds_a_linter(tmp_path):
    own = write(tmp_path / "specs", {"own.json": json.dumps(copy_of_rubocop() | {"id": "own"})})
    source = 'puts ["😀", [1].size == 0]\r\nputs Struct.new(:size).new(0).size == 0\r\n'
    write(tmp_path, {"a.rb": source.encode()})
    options = {"tool_file": own / "own.json", "unsafe": True, "isolated": True}
    result = scan_by_tests(tmp_path, "ruby a.rb", "Style/ZeroLengthPredicate", **options)
    assert result.tool.id == "own"
    assert (result.problem, blamed(result)) == (None, [("Style/ZeroLengthPredicate", [("a.rb", 2)])])
    assert [(safe.site.line, safe.site.safe) for safe in result.safe_sites] == [(1, False)]
    assert '+puts ["😀", [1].empty?]' in result.safe_patch
