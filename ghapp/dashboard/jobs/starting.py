"""The forms that start a hunt, or the scan of a URL. A link may fill them in, by the fields' names."""

import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

import flask
from flask.typing import ResponseReturnValue

from fixhunt.errors import FixhuntError
from fixhunt.github.auth import SuspendedError
from fixhunt.linters.specs import load_specs, spec_named
from ghapp.dashboard.jobs.job_page import to_job, visible_job
from ghapp.dashboard.viewer import current_service, current_viewer
from jobs.control import start
from jobs.hunts.hunt import HuntSpec
from jobs.repositories import Installed, installed_by_name
from jobs.scans.address import BLANKS, allowed_origins, read_address, read_branch
from jobs.scans.url_scan import UrlScanSpec

MAX_CHARACTERS = 4000

_RULE = re.compile(r"[\w@][\w@/.-]{0,199}", re.ASCII)
_RELEASE = re.compile(r"\d[0-9A-Za-z.+-]{0,40}", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_QUOTES = "\"'`\u2018\u2019\u201c\u201d"

Value = TypeVar("Value")


class Form:
    def __init__(self, typed: Mapping[str, str]) -> None:
        self.typed = typed
        self.errors: dict[str, str] = {}
        self.status = HTTPStatus.OK

    def read(self, name: str, reader: Callable[[str], Value]) -> Value | None:
        """None for a fault, which is noted, so that one answer names them all."""
        text = self.typed.get(name, "").replace("\r\n", "\n").strip(BLANKS)
        try:
            if len(text) > MAX_CHARACTERS:
                raise FixhuntError(f"This takes at most {MAX_CHARACTERS:,} characters.")
            if _CONTROL.search(text):
                raise FixhuntError("This holds a control character.")
            return reader(text)
        except FixhuntError as error:
            self.refuse(name, f"{error.cause} {error.remedy}".strip())
            return None

    def is_on(self, name: str) -> bool:
        return self.typed.get(name, "").strip().lower() not in {"", "0", "false", "no", "off"}

    def refuse(self, name: str, why: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        self.errors[name] = why
        self.status = max(self.status, status)

    def page(self, template: str, **values: Any) -> tuple[str, HTTPStatus]:
        viewer = current_viewer()
        page = flask.render_template(
            template,
            form=self,
            once=secrets.token_urlsafe(12),
            tools=[(name, name) for name in sorted(load_specs(current_service().settings))],
            writable=sorted(
                (name, name) for key, name in viewer.repositories.items() if viewer.may_write(key)
            ),
            **values,
        )
        return page, self.status


def tool_id(text: str) -> str | None:
    return spec_named(load_specs(current_service().settings), text[:100]).id if text else None


def rule_names(text: str) -> tuple[str, ...]:
    names = [name for word in re.split(r"[\s,]+", text) if (name := word.strip(_QUOTES))]
    for name in names:
        if not _RULE.fullmatch(name):
            raise FixhuntError(f"No rule is named like {name[:100]}.", "Write it as the linter does.")
    return tuple(dict.fromkeys(names))


def one_rule(text: str) -> str:
    if len(names := rule_names(text)) != 1:
        raise FixhuntError("Name one rule, such as `SIM300` or `prefer-const`.")
    return names[0]


def release(text: str) -> str | None:
    if text and not _RELEASE.fullmatch(text.lstrip("vV")):
        raise FixhuntError("That is not a release.", "Write it like `0.14.2`.")
    return text.lstrip("vV") or None


routes = flask.Blueprint("starting", __name__)

# The same words whether or not the repository exists.
_NOT_YOURS = "That needs write access to a repository that the App is installed on, and not suspended on."


@routes.get("/hunts/new")
def hunt_form() -> ResponseReturnValue:
    return _filled_in().page("jobs/new_hunt.html")


@routes.post("/hunts/new")
def start_hunt() -> ResponseReturnValue:
    form = Form(flask.request.form)
    rule, tool, name = form.read("rule", one_rule), form.read("tool", tool_id), form.read("repository", str)
    version = form.read("release", release)
    installed = installed_by_name(current_service().database, name) if name else None
    repository = installed.ref if installed else None
    if refusal := _refusal(installed):
        form.refuse("repository", *refusal)
    elif name and not repository:
        form.refuse("repository", "The App is not installed on that repository.")
    elif not (tool or repository or "tool" in form.errors):
        form.refuse("tool", "Choose a linter.")
    if form.errors or not rule:
        return form.page("jobs/new_hunt.html")
    unsafe = form.is_on("unsafe") or None
    return _start(HuntSpec(repository=repository, rule=rule, tool=tool, release=version, unsafe=unsafe))


@routes.get("/scans/new")
def scan_form() -> ResponseReturnValue:
    return _scan_page(_filled_in())


@routes.post("/scans/new")
def start_scan() -> ResponseReturnValue:
    form, service = Form(flask.request.form), current_service()
    hosts, server_url = service.settings.allowed_hosts, service.settings.github.server_url
    address = form.read("url", partial(read_address, hosts=hosts, server_url=server_url))
    branch, tool = form.read("branch", read_branch), form.read("tool", tool_id)
    setup, run, rules = form.read("setup", str), form.read("run", str), form.read("rules", rule_names)
    installed = installed_by_name(service.database, address.name) if address and address.on_github else None
    repository = installed.ref if installed else None
    # The operator may scan whatever is public, with or without the App.
    refusal = _refusal(installed) if address and not current_viewer().is_operator else None
    if refusal:
        form.refuse("url", *refusal)
    if form.errors or not address:
        return _scan_page(form)
    spec = UrlScanSpec(
        repository=repository,
        url=address.url,
        name=repository.full_name if repository else address.name,
        branch=branch or None,
        tree=address.tree or None,
        tool=tool,
        setup=setup or None,
        run=run or None,
        rules=rules or None,
        unsafe=form.is_on("unsafe"),
    )
    return _start(spec)


def _refusal(installed: Installed | None) -> tuple[str, HTTPStatus] | None:
    """Why the viewer can start no job on the repository, or on none."""
    if not current_viewer().may_write(installed.ref.id if installed else None):
        return _NOT_YOURS, HTTPStatus.FORBIDDEN
    if installed and installed.suspended:
        suspension = SuspendedError()
        return f"{suspension.cause} {suspension.remedy}", HTTPStatus.CONFLICT
    return None


def _start(spec: HuntSpec | UrlScanSpec) -> ResponseReturnValue:
    once = flask.request.form.get("once")
    return to_job(start(current_service(), spec, login=current_viewer().login, once=once))


def _scan_page(form: Form) -> ResponseReturnValue:
    settings, hosts = current_service().settings, []
    with suppress(FixhuntError):  # sending the form names the faulty setting
        hosts = allowed_origins(settings.allowed_hosts, settings.github.server_url)
    return form.page("jobs/new_scan.html", hosts=hosts)


def _filled_in() -> Form:
    """Commands are taken only from an earlier job, lest a stranger's link slip one in."""
    if not (like := flask.request.args.get("like")):
        return Form({name: text for name, text in flask.request.args.items() if name not in {"setup", "run"}})
    job = visible_job(like)
    spec = {**job.stored.spec, "repository": job.repository}
    spec["rules"] = ", ".join(spec.get("rules") or ())
    if job.repository:  # by today's name
        spec["url"] = f"{current_service().settings.github.server_url}/{job.repository}"
    if spec.get("tree"):
        spec["url"] += f"/-/tree/{spec['tree']}"
    return Form({name: str(value) for name, value in spec.items() if value})
