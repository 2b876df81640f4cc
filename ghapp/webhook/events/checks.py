"""Someone presses "Re-run", or the button that applies the safe patch."""

from collections.abc import Iterator

from pydantic import AliasPath, BaseModel, Field

from fixhunt.github.checks import ADOPT_NAME, APPLY, NAME, VERIFY_NAME
from ghapp.webhook.events.payloads import RepositoryEvent, UserPayload
from ghapp.webhook.events.router import Payload, on
from jobs.commands.button import ButtonSpec
from jobs.installations.welcome import risk_run_id
from jobs.scans.conclude import job_id_in


class _Pull(BaseModel):
    number: int
    base_id: int | None = Field(default=None, validation_alias=AliasPath("base", "repo", "id"))


class _Suite(BaseModel):
    head_sha: str | None = None
    app_id: int | str | None = Field(default=None, validation_alias=AliasPath("app", "id"))
    pull_requests: list[_Pull] | None = None


class _Run(_Suite):
    id: int | None = Field(default=None, ge=0, lt=2**63)
    name: str = NAME
    external_id: str | None = None


class _Press(RepositoryEvent):
    sender: UserPayload

    def spec(self, check: _Suite, *, external_id: str | None = None, apply: bool = False) -> ButtonSpec:
        # GitHub also lists the pull requests that other repositories have from this branch.
        pulls = [pull for pull in check.pull_requests or [] if pull.base_id in {None, self.repository.id}]
        return ButtonSpec(
            repository=self.ref,
            sender=self.sender.login,
            app_id=str(check.app_id) if check.app_id else None,
            head_sha=check.head_sha,
            external_id=external_id,
            check_run_id=check.id if isinstance(check, _Run) else None,
            check_name=check.name if isinstance(check, _Run) else NAME,
            pull_numbers=tuple(pull.number for pull in pulls),
            apply=apply,
        )


class _RunEvent(_Press):
    check_run: _Run
    button: str | None = Field(default=None, validation_alias=AliasPath("requested_action", "identifier"))


class _SuiteEvent(_Press):
    check_suite: _Suite


@on("check_run", "rerequested", "requested_action")
def press_on_run(payload: Payload) -> Iterator[ButtonSpec]:
    if not payload.get("installation"):
        return
    event, apply = _RunEvent.model_validate(payload), payload["action"] == "requested_action"
    run = event.check_run
    is_ours = (
        (run.name, event.button) == (NAME, APPLY) if apply else run.name in {NAME, VERIFY_NAME, ADOPT_NAME}
    )
    if is_ours:
        yield event.spec(run, external_id=job_id_in(run.external_id or ""), apply=apply)
    elif not apply and (run.external_id or "").partition(" ")[0] == risk_run_id(event.repository.id):
        yield event.spec(run, external_id=run.external_id).model_copy(update={"risk": True})


@on("check_suite", "rerequested")
def rerun_suite(payload: Payload) -> Iterator[ButtonSpec]:
    if payload.get("installation"):
        event = _SuiteEvent.model_validate(payload)
        yield event.spec(event.check_suite)
