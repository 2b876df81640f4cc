import pytest

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.repair.reported import locate

GEM = "lex-shop.gemspec lib/shop/cart.rb lib/set.rb lib/rack.rb"
WHEEL = "pyproject.toml src/shop/__init__.py src/shop/utils.py src/shop/json/decoder.py tests/utils.py"
NPM = "package.json index.js lib/router.js src/cart.ts"
MONOREPO = "apps/api/package.json apps/api/src/a.js apps/api/main.js apps/web/package.json apps/web/src/a.js"


@pytest.mark.parametrize(
    ("files", "deployed", "expected"),
    [
        (GEM, "/srv/shop/releases/20260102/lib/shop/cart.rb", "lib/shop/cart.rb"),
        (GEM, "/usr/lib/ruby/gems/3.3.0/gems/lex-shop-0.1.0.pre/lib/shop/cart.rb", "lib/shop/cart.rb"),
        (GEM, "/bundle/bundler/gems/lex-shop-0123456789ab/lib/shop/cart.rb", "lib/shop/cart.rb"),
        (GEM, "/bundle/gems/rack-3.0.0/lib/rack.rb", None),
        (GEM, "/usr/lib/ruby/3.3.0/set.rb", None),
        (GEM, "/home/[user]/lib/[user]/cart.rb", "lib/shop/cart.rb"),
        (WHEEL, "/venv/lib/python3.12/site-packages/shop/utils.py", "src/shop/utils.py"),
        (WHEEL, "C:\\My Apps\\venv\\Lib\\site-packages\\shop\\utils.py", "src/shop/utils.py"),
        (WHEEL, "/app/shop/utils.py", "src/shop/utils.py"),
        (WHEEL, "/venv/lib/python3.12/site-packages/requests/utils.py", None),
        (WHEEL, "/opt/stranger/utils.py", None),
        (WHEEL, "/usr/lib/python3.12/json/decoder.py", None),
        (NPM, "/app/dist/cart.js", "src/cart.ts"),
        (NPM + " dist/cart.js", "/app/dist/cart.js", "src/cart.ts"),
        (NPM, "/app/node_modules/@acme/shop/lib/router.js", "lib/router.js"),
        (NPM, "/app/node_modules/express/lib/router.js", None),
        (NPM, "/app/node_modules/shop/node_modules/left/index.js", None),
        (NPM, "node:internal/index.js", None),
        (MONOREPO, "/srv/api/src/a.js", "apps/api/src/a.js"),
        (MONOREPO, "/app/main.js", "apps/api/main.js"),
        (MONOREPO, "/app/node_modules/@acme/web/src/a.js", "apps/web/src/a.js"),
        (MONOREPO, "/app/src/a.js", None),
        ("café/a.py", "/app/cafe\u0301/a.py", "café/a.py"),
        (WHEEL, "../../etc/passwd", None),
    ],
)
def test_a_deployed_path_is_the_projects_file_or_none(files, deployed, expected):
    found = locate(ErrorEvent("f", frames=(Frame(deployed, 3),), package="shop"), files.split())
    assert [frame.file for frame in found] == ([expected] if expected else [])


def test_the_caller_comes_last_and_nothing_comes_twice():
    frames = (Frame("/app/dist/cart.js", 9), Frame("/app/index.js", 2), Frame("/app/index.js", 2))
    found = locate(ErrorEvent("f", frames=frames, caller=Frame("lib/router.js", 5)), NPM.split())
    assert found == [Frame("src/cart.ts"), Frame("index.js", 2), Frame("lib/router.js", 5)]
