"""Repairs a project in the real sandbox, with a scripted model."""

from fixhunt.llm.models import Models
from fixhunt.planning.options import CheckoutOptions
from fixhunt.repair.pipeline import repair
from fixhunt.settings import ModelSettings, load_settings
from fixhunt.store.database import open_database
from fixhunt.store.ledger import JobLedger
from tests.standin.model import ModelServer


def repaired(bug, folder, *script, retries=0, calls=100, **options):
    """Gives the result and the prompts. The project is written unless `folder` holds one."""
    if not any(folder.iterdir()):
        bug.make(folder)
    with ModelServer(*script) as server:
        llm = ModelSettings(
            model="openai/scripted", api_base=server.url, max_retries=retries, budget_calls=calls
        )
        settings = load_settings().model_copy(update={"llm": llm})
        ledger = JobLedger(lambda: open_database(settings), "fix")
        result = repair(
            bug.event,
            CheckoutOptions(folder, bug.run, **options),
            settings,
            Models(llm, ledger.cache, ledger),
        )
        ledger.close()
    return result, server.prompts


def reasons(result):
    assert result.problem is None
    return [rejection.reason for rejection in result.rejections]
