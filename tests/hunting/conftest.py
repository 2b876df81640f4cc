import pytest

from fixhunt.hunting.workbench import ToolChoice, chosen_spec, open_workbench
from fixhunt.settings import load_settings


@pytest.fixture(scope="module")
def workbench(request):
    """Of the linter that the test module names as TOOL."""
    choice, settings = ToolChoice(request.module.TOOL), load_settings()
    with open_workbench(chosen_spec(choice, settings), choice, settings) as opened:
        yield opened
