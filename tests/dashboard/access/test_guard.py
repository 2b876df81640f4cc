"""Walks every route, so that one added later cannot be left open or without CSRF protection."""

import re

from ghapp.dashboard.access.sessions import csrf_token

# Each has a check of its own, or nothing private. A new entry here needs as good a reason.
OPEN = {
    "POST /webhook",
    "POST /errors",
    "POST /api/1/1/",
    "GET /healthz",
    "GET /metrics",
    "GET /patches/1.patch",
    "GET /setup",
    "POST /setup",
    "GET /setup/callback",
    "GET /static/1",
    "GET /login",
    "GET /login/github",
    "GET /login/callback",
}


def closed(app):
    every = {
        f"{method} {re.sub('<[^>]*>', '1', rule.rule)}"
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert every >= OPEN
    return [line.split() for line in sorted(every - OPEN)]


def test_every_other_route_turns_a_stranger_away(app, anonymous):
    assert ["GET", "/models"] in closed(app)
    for method, path in closed(app):
        answer = anonymous.open(path, method=method, headers={"X-CSRF-Token": csrf_token("")})
        if path == "/":
            assert "<h1>Sign in</h1>" in answer.text
            assert "<nav" not in answer.text
        elif method == "GET":
            assert answer.location == f"/login?next={path.replace('/', '%2F')}"
        else:
            assert answer.status_code == (303 if path == "/logout" else 403), path


def test_every_change_needs_this_sessions_token_from_this_site(app, anonymous, operator, member):
    anonymous.set_cookie("fixhunt_session", operator.secret)
    own, anothers = csrf_token(operator.secret), csrf_token(member().secret)
    for method, path in (each for each in closed(app) if each[0] != "GET"):
        for token, site in [
            ("", "same-origin"),
            ("é", "none"),
            (anothers, "same-origin"),
            (own, "same-site"),
        ]:
            answer = anonymous.open(
                path, method=method, data={"csrf_token": token}, headers={"Sec-Fetch-Site": site}
            )
            assert (answer.status_code, "another site" in answer.text) == (403, True), path
    assert anonymous.post("/logout", data={"csrf_token": own, "more": "x" * 70_000}).status_code == 413
    shown = re.search(r'name="csrf_token" value="(\w+)"', anonymous.get("/models").text)[1]
    assert anonymous.post("/logout", data={"csrf_token": shown}).status_code == 303


def test_every_page_has_the_headers(operator, anonymous):
    pages = [operator.get(path) for path in ["/models", "/models?days=x", "/nowhere", "/setup"]]
    for answer in [*pages, anonymous.get("/login"), operator.get("/logout")]:
        policy = answer.headers["Content-Security-Policy"]
        assert answer.mimetype == "text/html"
        assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
        assert policy.endswith("frame-ancestors 'none'; form-action 'self'")
        assert answer.headers["Cache-Control"] == "no-store"
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
    with anonymous.get("/static/site.css") as style:
        assert "max-age" in style.headers["Cache-Control"]


def test_an_error_page_keeps_the_navigation_of_whoever_is_signed_in(member, anonymous):
    for path in ["/nowhere", "/logout", "/static/none.css", "/setup", "/models?days=x"]:
        answer = member(reads=[1]).get(path)
        assert (answer.status_code >= 400, "<nav" in answer.text, "Sign out" in answer.text) == (True,) * 3
        assert "<nav" not in anonymous.get(path).text


def test_programs_still_get_json(anonymous):
    asked = {
        "GET /webhook": 405,
        "POST /webhook": 401,
        "POST /errors": 401,
        "POST /api/1/nothing/": 404,
        "GET /patches/x": 404,
        "GET /patches/x.patch": 404,
    }
    for line, status in asked.items():
        answer = anonymous.open(line.split()[1], method=line.split()[0])
        assert (answer.status_code, "error" in answer.json) == (status, True), line


def test_a_crash_gives_a_page_that_tells_nothing_of_it(app, operator, monkeypatch):
    monkeypatch.setattr(app, "testing", False)
    monkeypatch.setitem(app.view_functions, "models.index", lambda: {}["a private word"])
    answer = operator.get("/models")
    assert (answer.status_code, answer.mimetype) == (500, "text/html")
    assert "private word" not in answer.text
    assert "Content-Security-Policy" in answer.headers
