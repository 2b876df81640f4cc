import io
import os

from rich.console import Console

from fixhunt.cli.hunting import show_hunt
from fixhunt.domain.hunt import RuleHunt
from fixhunt.domain.result import Tool
from fixhunt.hunting.options import HuntOptions
from tests.projects import write


def test_a_sweep_starts_afresh_once_an_example_has_changed(tmp_path, fixhunt_home):
    def interrupted():
        with show_hunt(
            Console(file=io.StringIO()), HuntOptions(examples=(tmp_path,)), fixhunt_home
        ) as journal:
            done = journal.begin(Tool("ruff", "1.0"), ["A1", "A2"])
            journal.finished(RuleHunt("A1"))
        return [hunted.rule for hunted in done]

    write(tmp_path, {"a.py": ""})
    assert (interrupted(), interrupted()) == ([], ["A1"])
    os.utime(tmp_path / "a.py", (1, 1))
    assert interrupted() == []
