import pytest

from fixhunt.llm.secrets import Veil, without_secrets
from fixhunt.repair.events.scrub import scrub

RANDOM = "q8Zr3LmT0vXw7Kp2NbYc5HdJ9sFg4AeU1iOx6WtB"
INSTALLATION = "ghs_" + f"123456_eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOiIxMjM0NTYifQ.{RANDOM}-_x"
KEY = "-----BEGIN " + f"PRIVATE KEY-----\n{RANDOM}\n{RANDOM[::-1]}\nAb1=\n-----END PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ('DB_PASSWORD = "@"', "sword fish"),
        ("api_key: str = '@'", "abcdefgh"),
        ('SECRET_KEY = (\n    "@"\n)', "django-insecure-#$a1"),
        ('{"client_secret": "@"}', "swordfish"),
        ("config[:password] = '@'", "swordfish"),
        ('os.environ.get("DB_PASSWORD", "@")', "swordfish"),
        ("const key = process.env.API_KEY || '@';", "swordfish"),
        ('if password == "@":', "swordfish"),
        ('connect(token="@")', "a1b2c3d4e5"),
        ('headers = {"Authorization": "@"}', "Bearer a1b2c3d4e5"),
        ("  password: @\r\n", "swordfish"),
        ("export DB_PASSWORD=@\n", "swordfish"),
        ("password = @  # of the database", "hunter2!"),
        ("<password>@</password>", "swordfish"),
        ('URL = "postgres://@@db/shop"'.replace("@@", "@\0"), "shop:swordfish"),
        ('sign("@")', RANDOM),
        ("# was @", INSTALLATION),
    ],
)
def test_a_secret_is_hidden_and_comes_back(line, secret):
    veil = Veil()
    source, expected = (line.replace("@", each).replace("\0", "@") for each in (secret, "[secret-1]"))
    hidden = veil.hide(source)
    assert (hidden, without_secrets(hidden), veil.restore(hidden)) == (expected, expected, source)
    assert secret not in without_secrets(source)


@pytest.mark.parametrize(
    "code",
    [
        "token: Dict[str, Any]",
        "password: str",
        "password = other_password",
        "login(password=password)",
        "password: this.password,",
        'token = "punctuation"',
        'key = "content-type"',
        '["main_key1", "main_key2"]',
        'PASSWORD_FIELD = "password"',
        'password = os.environ["DB_PASSWORD"]',
        'password = "${DB_PASSWORD}"',
        'name = "AbstractSingletonProxyFactoryBean2Impl"',
    ],
)
def test_code_stays_readable(code):
    assert Veil().hide(code) == code


def test_a_private_key_keeps_its_lines():
    veil = Veil()
    hidden = veil.hide(KEY)
    assert hidden.splitlines()[1:-1] == ["[secret-1]", "[secret-2]", "[secret-3]"]
    assert veil.restore(hidden) == KEY


def test_a_secret_that_was_met_is_hidden_in_output_too():
    veil = Veil()
    veil.hide('# [secret-1]\ntoken = "a1b2c3d4e5"')
    assert veil.hide("sent a1b2c3d4e5") == "sent [secret-2]"
    assert veil.restore("[secret-1] [secret-2] [secret-9]") == "[secret-1] a1b2c3d4e5 [secret-9]"


def test_an_error_loses_the_whole_of_an_installation_token():
    assert scrub(f"401 for {INSTALLATION} at noon") == "401 for [secret] at noon"
