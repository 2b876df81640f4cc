"""The generated reference is current and complete, and the pages name no flag that is gone."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
import yaml

from docs import generate
from fixhunt.domain.adoption import Adoption
from fixhunt.domain.finding import Finding, Kind, Reproducer, Site
from fixhunt.domain.hunt import HuntResult, RuleHunt
from fixhunt.domain.observation import Observation
from fixhunt.domain.project_sweep import ProjectSweep
from fixhunt.domain.repair import RepairResult
from fixhunt.domain.result import CheckResult, ScanResult, Tool
from fixhunt.planning.config import Accepted, RepositoryConfig, parse_config
from fixhunt.report.check import check_document
from fixhunt.report.document import scan_document
from fixhunt.report.hunt import hunt_document
from fixhunt.report.project_sweep import project_sweep_document
from fixhunt.report.repair import repair_document
from fixhunt.report.risk import risk_document
from fixhunt.settings import VARIABLES, Settings
from tests.docs.reading import blocks, code, page, rows, words

PAGES = {file.name: file.read_text(encoding="utf-8") for file in generate.DOCS.glob("*.md")}


def test_the_generated_tables_are_current():
    stale = [name for name, text in PAGES.items() if generate.regenerated(text) != text]
    assert stale == [], "run script/docs"


def test_every_generated_table_stands_on_one_page():
    asked = [found[2] for text in PAGES.values() for found in generate.GENERATED.finditer(text)]
    assert sorted(asked) == sorted(generate.WRITERS)


def flags_in(node):
    return {flag for span in code(node) for flag in re.findall(r"--[a-z-]+", span)}


def flags_of(command):
    return {name for flag in command.params for name in flag.opts if name.startswith("--")}


def test_every_flag_is_listed_under_its_command():
    sections = dict(section.split("\n", 1) for section in PAGES["cli.md"].split("\n### ")[1:])
    commands = generate.commands()
    assert list(sections) == list(commands)
    for name, command in commands.items():
        assert flags_of(command) - {"--version"} <= set(re.findall(r"--[a-z-]+", sections[name])), name


def test_the_reference_mentions_no_flag_that_is_gone():
    known = set().union(*map(flags_of, generate.commands().values()))
    assert flags_in(page("docs/cli.md")) - {"--help", "--fix"} <= known


def test_every_setting_is_listed_with_its_variable():
    listed = {words(key): words(variable) for variable, key, *_ in rows("docs/configuration.md", "variable")}
    assert set(listed) == set(dict(generate.fields(Settings)))
    assert {variable: key for key, variable in listed.items() if variable} == VARIABLES


@pytest.mark.parametrize(
    ("name", "header"),
    [("cli", "flag"), ("configuration", "variable"), ("configuration", "key"), ("tool-spec", "key")],
)
def test_every_name_has_a_description(name, header):
    assert [words(row[0]) for row in rows(f"docs/{name}.md", header) if not words(row[-1])] == []


def test_the_example_of_fixhunt_yml_is_valid_and_has_every_key():
    [example] = blocks("docs/configuration.md", "yaml")
    assert parse_config(example).tool == "ruff"
    keys = yaml.safe_load(example)
    assert set(keys) == set(RepositoryConfig.model_fields)
    assert set(keys["accept"][0]) == set(Accepted.model_fields)


def test_the_described_json_keys_are_those_of_the_documents():
    run = Observation(exit=0, stdout="", stderr="")
    site = Site(rule="F401", file="a.py", line=1, end_line=1, column=1, message="unused", safe=True)
    finding = Finding(
        rule="F401",
        kind=next(iter(Kind)),
        minimal=True,
        confirmed=True,
        effect="",
        sites=(site,),
        patch="",
        before=run,
    )
    hunted = replace(finding, reproducer=Reproducer(file="a.py", program="", fixed_program="", runtime=""))
    scan = scan_document(ScanResult(findings=(finding,)))
    hunt = hunt_document(HuntResult(rules=(RuleHunt("F401", shown=(hunted,)),)))
    added_by_the_command = [
        "patch_file",
        "guilty_hunks_file",
        "unproven_patch_file",
        "evidence_files",
        "written",
    ]
    documents = {
        "adopt": {"rules", *scan_document(ScanResult(adoption=Adoption())).keys() - scan.keys()},
        "scan and apply": [*scan, *added_by_the_command],
        "A finding of a scan": scan["findings"][0],
        "A site": scan["findings"][0]["sites"][0],
        "A run": scan["findings"][0]["before"],
        "Spend": scan["spend"],
        "check": check_document(CheckResult("F401")),
        "hunt and sweep": hunt,
        "sweep --projects": project_sweep_document(ProjectSweep(Tool("ruff", "1"), None, (), 0)),
        "A finding of a hunt": hunt["findings"][0],
        "risk": risk_document(SimpleNamespace(tool=Tool("ruff", "1"), enabled=(), rules={}, notes=())),
        "fix": repair_document(RepairResult()),
    }
    real = {name: set(keys) - {"schema"} for name, keys in documents.items()}
    assert {name: set(keys) for name, keys in generate.JSON_KEYS.items()} == real
