"""The stand-in's server, and the deliveries that it sends."""

import functools
import hmac
import json
import logging
import secrets
import threading
import uuid

import flask
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from tests.standin.git_http import git_http
from tests.standin.repository import Repository
from tests.standin.rest import PREFIX, api
from tests.standin.search import Tracker, search


@functools.cache
def _app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def pem(key):
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


class GitHub:
    """`validate(method, path, query, body)` returns what is wrong with an API request."""

    app_id = "4711"
    installation_id = 99

    def __init__(self, folder, validate=None):
        self.key = _app_key()
        self.webhook_secret = secrets.token_hex(16)
        self.repositories = {}
        self.tokens = {}  # each with the ids of the repositories that it opens
        self.tracker = Tracker()
        self.requests = []
        self.violations = []
        self.failures = {}  # by part of "METHOD path": statuses to answer with first
        self._folder = folder
        self._validate = validate
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, self._application(), threaded=True)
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

    def create_repository(self, files, name=None):
        number = len(self.repositories) + 1
        repository = Repository(self._folder, number, name or f"example/project-{number}", files)
        self.repositories[repository.full_name] = repository
        return repository

    def repository_for(self, token, full_name):
        if token not in self.tokens:
            flask.abort(401, "Bad credentials")
        repository = self.repositories.get(full_name)
        if not repository or repository.id not in self.tokens[token]:
            flask.abort(404, "Not Found")
        return repository

    def comment_payload(self, repository, number, body, login="maintainer"):
        user = {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        pull = {"pull_request": {"url": f"{self.url}{PREFIX}/repos/{repository.full_name}/pulls/{number}"}}
        return {
            "action": "created",
            # A member of the organization need not have write access.
            "comment": {"id": 1, "body": body, "user": user, "author_association": "MEMBER"},
            "issue": {"number": number, **(pull if number in repository.pulls else {})},
            "repository": {"id": repository.id, "full_name": repository.full_name, "default_branch": "main"},
            "installation": {"id": self.installation_id},
            "sender": user,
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

    def _application(self):
        application = flask.Flask(__name__)
        application.before_request(self._inspect)
        application.register_blueprint(api)
        application.register_blueprint(git_http)
        application.register_blueprint(search)
        application.register_error_handler(
            HTTPException, lambda error: ({"message": error.description}, error.code)
        )
        return application

    def _inspect(self):
        request, flask.g.github = flask.request, self
        line = f"{request.method} {request.path}"
        self.requests.append(line)
        if self._validate and request.path.startswith(PREFIX):
            path, body = request.path.removeprefix(PREFIX), request.get_json(silent=True)
            if faults := self._validate(request.method, path, request.args, body):
                self.violations += [f"{line}: {fault}" for fault in faults]
                flask.abort(422, faults[0])
        for part, statuses in self.failures.items():
            if part in line and statuses:
                flask.abort(statuses.pop(0))
