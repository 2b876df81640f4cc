import pytest

from fixhunt.errors import FixhuntError
from fixhunt.planning.config import config_text, parse_config
from fixhunt.project import Project
from tests.projects import write


def test_a_file_as_people_save_it(tmp_path):
    text = "\ufeff# é\r\n\r\nTool-Version: 0.10\r\nrules: F401, I001,\r\n"
    text += "unsafe: yes\r\nsetup:\r\n  - a\r\n  - b\r\nrun:\r\n"
    config = parse_config(config_text(Project.at(write(tmp_path, {".github/fixhunt.yml": text.encode()}))))
    assert (config.tool_version, config.rules, config.unsafe) == ("0.10", ("F401", "I001"), True)
    assert (config.setup, config.run) == ("a && b", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tool: ruff\n\nexlude: [A]\n", "line 3: there is no key `exlude`. Did you mean `exclude`?"),
        ("run: a\ntimeout: soon\n", "line 2: timeout: Input should be a valid number"),
        ("run: a\nrun: b\n", "line 2: `run` is given twice"),
        ("rules:\n\t- A\n", "line 2: found character"),
        ("- a\n", "line 1: it should hold keys and values"),
        ("rules: " + "[" * 5000, "nested more than"),
        ("a: &a [b]\nrules: *a\n", "line 2: aliases"),
        ("run: \0", "not UTF-8 text"),
    ],
)
def test_a_fault_is_named_with_its_line(text, cause):
    with pytest.raises(FixhuntError) as error:
        parse_config(text)
    assert cause in error.value.cause
