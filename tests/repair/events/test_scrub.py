import pytest

from fixhunt.repair.events.reading import event_from_fields, event_from_text
from fixhunt.repair.events.scrub import scrub

TAIL = "a1B2c3D4" * 5  # joined to its prefix at run time, so that no scanner takes this file for a leak


@pytest.mark.parametrize(
    "prefix", ["ghp_", "github_pat_", "glpat-", "xoxb-", "sk-", "sk_live_", "AIza", "npm_", "fxh_"]
)
def test_a_providers_token_goes(prefix):
    assert scrub(f"refused {prefix}{TAIL} today") == "refused [secret] today"


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("key AKIA" + "A1" * 8, "key [secret]"),
        (f"bad eyJ{TAIL}.eyJ{TAIL}.{TAIL}!", "bad [secret]!"),
        ("a -----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY----- b", "a [secret] b"),
        ("a -----BEGIN PRIVATE KEY-----\nMII", "a [secret]"),
        ("postgres://app:p@s/s@db:5432/x", "postgres://[secret]@db:5432/x"),
        ("redis://:hunter2@cache", "redis://[secret]@cache"),
        ("GET /x?api_key=abc&page=2", "GET /x?api_key=[secret]&page=2"),
        ("AWS_SECRET_ACCESS_KEY=abc/def ok", "AWS_SECRET_ACCESS_KEY=[secret] ok"),
        ('{"password": "a \\" b", "n": 1}', '{"password": "[secret]", "n": 1}'),
        ('{\\"token\\":\\"abc\\",\\"n\\":1}', '{\\"token\\":\\"[secret]\\",\\"n\\":1}'),
        (
            '{:client_secret=>"a b", "apiKey" => \'c\'}',
            '{:client_secret=>"[secret]", "apiKey" => \'[secret]\'}',
        ),
        ('#<Db @password="x y">', '#<Db @password="[secret]">'),
        ("password: swordfish", "password: [secret]"),
        ("Authorization: Basic dTpw then", "Authorization: [secret] then"),
        ("{'Authorization': 'Bearer abc'}", "{'Authorization': '[secret]'}"),
        ("PASSWORD=p@s,s)w0rd;Host=db", "PASSWORD=[secret];Host=db"),
        ('[["password", "hunter2"], ["id", 1]]', '[["password", "[secret]"], ["id", 1]]'),
        ("<password>hunter2</password>", "<password>[secret]</password>"),
        ("bad token 'abcd1234efgh5678'", "bad token '[secret]'"),
        ("Cookie: a=1; b=2", "Cookie: [secret]"),
        (f"sent Bearer {TAIL}", "sent Bearer [secret]"),
        ("mysql --password hunter2 db", "mysql --password [secret] db"),
        ("Command '['db', '--password', 'a b', '-v']'", "Command '['db', '--password', '[secret]', '-v']'"),
        ('["--client-secret","abc"] --api-token abc', '["--client-secret","[secret]"] --api-token [secret]'),
        ("to Zoë.o'neil+x@mail.example.co.uk.", "to [email]."),
        (f"sent ghs_123456_eyJ{TAIL}.eyJ{TAIL}.{TAIL}-{TAIL}_a today", "sent [secret] today"),
        ('password: Optional[str] = "hunter2"', 'password: Optional[str] = "[secret]"'),
        ('token = login(password="hunter2")', 'token = login(password="[secret]")'),
        ("password=Summer(2024) secret=pass[w0rd", "password=[secret]) secret=[secret]"),
        ("password = correct.horse", "password = [secret]"),
        ("DB_PASSWORD=password", "DB_PASSWORD=[secret]"),
        ("?to=ann%40example.com", "?to=[email]"),
    ],
)
def test_a_secret_goes_and_the_rest_stays(text, clean):
    assert scrub(text) == clean
    assert scrub(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "Unexpected token: punc",
        "KeyError: 'token'",
        "key not found: :password",
        "undefined method `token=' for nil:NilClass",
        "token.rb:3:in `token': boom",
        "Auth::Token::Expired",
        "Invalid token: expired",
        "{password: nil, max_tokens: 5}",
        "Basic authentication failed",
        "def parse(self, token: Dict[str, Any], secret: bytes, password: Optional[str] = None):",
        "def render(token: Token, api_key: str | None, credentials: dict[str, str]):",
        "token = tokens[0]; token = self.next(); password = request.form['password']",
        "login(token=token, password=args.password, secret=get_secret(name))",
        "token = next_token",
        "if not token: return None",
        "const token = await lexer.next(); tokens.map(token => token.value)",
        "function f(token: Record<string, number>, secret: string[]) {",
        "connect(password: @password, token: params[:token], secret: ENV['A'])",
        "authorization = request.headers.get(name); cookie: Optional[str]",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "/app/node_modules/.pnpm/a@1.3.0-rc.one/node_modules/@b/task-runner-with-a-long-name/logo@2x.png",
        "http://localhost:3000/@vite/client git@github.com:a/b.git",
        "file:///app/node_modules/@a/b.js",
    ],
)
def test_ordinary_text_stays(text):
    assert scrub(text) == text


def test_an_identity_goes_from_every_field():
    names = "exception_class message caller_file caller_function gem_name gem_version component_type lex"
    fields = dict.fromkeys([*names.split(), "error_fingerprint"], "x-U-48213-t-99812-c-55120")
    fields |= {"backtrace": ["/srv/u-48213/a.rb:1:in `run_t-99812'"], "conversation_id": "c-55120"}
    event = event_from_fields(fields | {"user": {"ids": ["u-48213"]}, "task_id": "t-99812"})
    assert event.message == "x-[user]-[task_id]-[conversation_id]"
    assert not any(value in repr(event) for value in ("48213", "99812", "55120"))


@pytest.mark.parametrize(
    ("user", "message", "clean"),
    [
        ("a", "not a number for user a", "not a number for user [user]"),
        (1, "given 1, user_id=1", "given 1, user_id=[user]"),
        ("root", "no root for 'root' in /root/app", "no root for '[user]' in /root/app"),
        ("app", "no route for /app/x", "no route for /app/x"),
        ("ann", "Ann cannot plan", "[user] cannot plan"),
        (404, "404 at a.rb:404", "[user] at a.rb:404"),
        ("Ann Lee <ann@example.com>", "from Ann Lee <ann@example.com>", "from [user]"),
    ],
)
def test_a_short_identity_spares_paths_and_words(user, message, clean):
    event = event_from_fields(
        {"user": user, "message": message, "backtrace": ["/root/app/a/1/a.rb:1:in `a'"]}
    )
    assert (event.message, event.frames[0].file) == (clean, "/root/app/a/1/a.rb")


def test_an_account_called_like_its_project_spares_the_projects_name():
    assert event_from_fields({"user": "lex-shop", "lex": "lex-shop"}).lex == "lex-shop"


def test_a_pasted_log_names_its_identities():
    event = event_from_text("task_id=t-99812 failed\nError: lost t-99812\n    at f (/app/a.js:1:2)")
    assert event.message == "lost [task_id]"


def test_no_half_of_a_secret_is_left_where_a_message_is_cut():
    assert event_from_fields({"message": "x " * 1994 + "ghp_" + TAIL}).message.endswith("x …")


@pytest.mark.parametrize("password", [")x7Kq!p2", "]x7Kq!p2", ";}x7Kq!p2"])
def test_a_password_that_starts_with_a_closing_sign_is_hidden(password):
    assert scrub(f"login failed, password={password} given") == "login failed, password=[secret] given"
