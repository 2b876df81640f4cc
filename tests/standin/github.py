"""The stand-in's server, and the deliveries that it sends."""

import functools
import hmac
import json
import logging
import secrets
import threading
import time
import uuid

import flask
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from tests.standin.accounts import app, users
from tests.standin.checks import checks
from tests.standin.contents import contents
from tests.standin.deliveries import Hook, deliveries
from tests.standin.faults import Before, Fault
from tests.standin.git_data import git_data
from tests.standin.git_http import git_http
from tests.standin.issues import issues
from tests.standin.lfs import lfs
from tests.standin.oauth import oauth, own
from tests.standin.pulls import pulls
from tests.standin.registration import registration
from tests.standin.registry import Registry
from tests.standin.repository import Repository
from tests.standin.reviews import reviews
from tests.standin.search import Tracker, search
from tests.standin.shapes import PREFIX, issue_json, label_json, pull_json, repository_json, user_json


@functools.cache
def _app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@functools.cache
def _application():
    """One for all stand-ins, since its routes are slow to compile. Each request names its own."""
    application = flask.Flask(__name__)
    application.before_request(lambda: flask.request.environ["standin"].inspect())
    application.after_request(lambda response: flask.make_response(flask.g.fault.after(response)))
    of_the_app = [app, users, registration, deliveries, oauth, own]
    for routes in [*of_the_app, contents, issues, pulls, checks, search, git_data, git_http, lfs, reviews]:
        application.register_blueprint(routes)
    application.register_error_handler(
        HTTPException, lambda error: ({"message": error.description}, error.code)
    )
    return application


def pem(key):
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


class GitHub:
    """`validate(method, path, query, body)` returns what is wrong with an API request."""

    app_id = "4711"
    installation_id = 99
    slug = "fixhunt-test"
    bot = f"{slug}[bot]"

    def __init__(self, folder, validate=None):
        self.key = _app_key()
        self.webhook_secret = secrets.token_hex(16)
        self.repositories = {}
        self.tokens = {}  # each with the ids of the repositories that it opens
        self.expiries = {}
        self.token_seconds = 3600
        self.personal_tokens = {}  # each with its user's login
        self.browsing = "maintainer"  # who consents to a sign-in; None cancels it
        self.sign_ins = {}  # by the code that has not been exchanged yet
        self.may_push = True
        self.tracker = Tracker()
        self.registry = Registry(self)
        self.hook = Hook()
        self.requests = []
        self.reactions = []  # each a comment's id and the content
        self.violations = []
        self.failures = {}  # by part of "METHOD path": the statuses or faults of the next such requests
        self._folder = folder
        self._validate = validate
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, self._serve, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_exception):
        self._server.shutdown()

    @property
    def environment(self):
        """The settings of an App that is registered here."""
        return {
            "GITHUB_APP_ID": self.app_id,
            "GITHUB_PRIVATE_KEY": pem(self.key),
            "GITHUB_WEBHOOK_SECRET": self.webhook_secret,
            "GITHUB_API_URL": self.url + PREFIX,
            "GITHUB_SERVER_URL": self.url,
        }

    def create_repository(self, files, name=None, default_branch="main"):
        number = max((each.id for each in self.repositories.values()), default=0) + 1
        name = name or f"example/project-{number}"
        self.repositories[name] = Repository(self._folder, self.url, number, name, files, default_branch)
        return self.repositories[name]

    def named(self, full_name):
        return {name.lower(): found for name, found in list(self.repositories.items())}.get(full_name.lower())

    def personal_token(self, login="maintainer"):
        """A new one, which opens every repository."""
        self.personal_tokens[token := f"ghp_{secrets.token_hex(18)}"] = login
        return token

    def expire_tokens(self):
        self.expiries = dict.fromkeys(self.expiries, 0)

    def login_of(self, token):
        if token in self.tokens and time.time() < self.expiries[token]:
            return self.bot
        return self.personal_tokens.get(token) or flask.abort(401, "Bad credentials")

    def repository_for(self, token, full_name):
        self.login_of(token)
        repository = self.named(full_name)
        if not repository or (token in self.tokens and repository.id not in self.tokens[token]):
            flask.abort(404, "Not Found")
        return repository

    def comment_payload(self, repository, number, body, login="maintainer"):
        issue = repository.pulls.get(number) or repository.issues.get(number)
        # A member of the organization need not have write access.
        comment = {"id": 1, "body": body, "user": user_json(login), "author_association": "MEMBER"}
        shown = issue_json(repository, issue) if issue else {"number": number}
        return self._payload(repository, "created", login, comment=comment, issue=shown)

    def label(self, repository, issue, name, login="maintainer"):
        """Label an issue. Returns the payload of the `issues` event."""
        issue.labels.append(name)
        return self._payload(
            repository, "labeled", login, issue=issue_json(repository, issue), label=label_json(name)
        )

    def close_pull(self, repository, pull, *, merge=False, login="maintainer"):
        """Merge or decline a pull request. Returns the payload of the `pull_request` event."""
        repository.merge(pull) if merge else pull.close()
        return self._payload(
            repository, "closed", login, number=pull.number, pull_request=pull_json(repository, pull)
        )

    def _payload(self, repository, action, login, **subject):
        return {
            "action": action,
            **subject,
            "repository": repository_json(repository),
            "installation": {"id": self.installation_id},
            "sender": user_json(login),
        }

    def delivery(self, payload, event="issue_comment"):
        """The body and the headers of a signed delivery."""
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        signature = hmac.digest(self.webhook_secret.encode(), body, "sha256").hex()
        return body, {
            "Content-Type": "application/json",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": f"sha256={signature}",
        }

    def _serve(self, environ, start_response):
        return _application()(environ | {"standin": self}, start_response)

    def inspect(self):
        request, flask.g.github, flask.g.fault = flask.request, self, Fault()
        line = f"{request.method} {request.path}"
        self.requests.append(line)
        from_fixhunt = request.path.startswith(PREFIX) and request.user_agent.string == "fixhunt"
        if from_fixhunt and request.headers.get("X-GitHub-Api-Version") != "2022-11-28":
            self.violations.append(f"{line}: not the version of the API that the stand-in speaks")
        if self._validate and request.path.startswith(PREFIX):
            path, body = request.path.removeprefix(PREFIX), request.get_json(silent=True)
            if faults := self._validate(request.method, path, request.args, body):
                self.violations += [f"{line}: {fault}" for fault in faults]
                flask.abort(422, faults[0])
        if waiting := next(
            (faults for part, faults in self.failures.items() if part in line and faults), None
        ):
            fault = waiting.pop(0)
            flask.g.fault = Before(fault) if isinstance(fault, int) else fault
        return flask.g.fault.before()
