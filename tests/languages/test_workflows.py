import pytest

from fixhunt.languages.workflows import ShellStep, make_steps, steps_in, workflow_jobs
from fixhunt.project import Project
from tests.projects import write

WORKFLOW = """\
on: push
env: {TZ: UTC}
jobs:
  lint:
    steps: [{run: ruff check}]
  test:
    defaults: {run: {working-directory: api}}
    steps:
      - uses: actions/checkout@v4
      - run: pytest ${{ matrix.flags }}
        env: {DEBUG: 1}
"""


@pytest.mark.parametrize(
    ("script", "steps"),
    [
        ("a 'b; c' && d 2>&1 | e # f", [ShellStep(("a", "b; c")), ShellStep(("d",)), ShellStep(("e",))]),
        ("export A=1\nB=2 c \\\n d", [ShellStep(("c", "d"), {"A": "1", "B": "2"})]),
        ("cd x; a $(b c)", [ShellStep(("a", "$?"), {}, "x")]),
        ("echo 'unclosed\nb", [ShellStep(("b",))]),
    ],
)
def test_a_script_is_split_into_commands(script, steps):
    assert steps_in(script) == steps


def test_the_job_that_tests_comes_first(tmp_path):
    text = ("\ufeff" + WORKFLOW.replace("\n", "\r\n")).encode()
    write(tmp_path, {".github/workflows/ci.yaml": text, ".github/workflows/a.yml": "[", "api/a.py": ""})
    env = {"TZ": "UTC", "DEBUG": "1"}
    assert workflow_jobs(Project(tmp_path, tmp_path))[0] == [ShellStep(("pytest", "$?"), env, "api")]
    assert workflow_jobs(Project(tmp_path, tmp_path / "api")) == [[ShellStep(("pytest", "$?"), env)]]


def test_a_target_of_make_follows_its_prerequisites(tmp_path):
    makefile = "PY ?= python3\nRUN := $(PY) -m\ntest: build\n\t@$(RUN) pytest $(ARGS)\n\nbuild: test\n\tcc\n"
    project = Project.at(write(tmp_path, {"Makefile": makefile}))
    assert [step.words for step in make_steps(project, "test")] == [("cc",), ("python3", "-m", "pytest")]
    assert make_steps(project, "check") == []
