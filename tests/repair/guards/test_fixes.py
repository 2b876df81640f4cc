from codecs import BOM_UTF8

import pytest

from tests.repair.guards.editing import CODE, FILES, TESTS, to_body, to_fix

REFUSED = {
    "swallows": [
        ("py", "try: @\nexcept KeyError: pass"),
        ("py", "try: @\nexcept LookupError as e:\n  log.warning(e)\n  return None"),
        ("py", "try: @\nexcept (OSError, KeyError): return 0"),
        ("py", "try: @\nexcept Exception: return guess(item)"),
        ("py", "try: @\nexcept: return []"),
        ("py", "errors = KeyError\ntry: @\nexcept errors: return {}"),
        ("py", "try: @\nexcept Exception as e:\n  if isinstance(e, KeyError): return\n  raise"),
        ("py", "from contextlib import suppress as calm\nwith calm(KeyError): @"),
        ("py", "try: @\nfinally: return 1"),
        ("py", "try: yield PRICES[item]\nexcept KeyError: yield None"),
        ("py", "try: yield PRICES[item]\nexcept KeyError: yield from ()"),
        ("py", "try: @\nexcept Exception as e:\n  if type(e) is not KeyError: raise"),
        ("py", "try: @\nexcept KeyError: found = None"),
        ("rb", "@\nrescue => e\nraise unless e.is_a?(KeyError)"),
        ("js", "try { @ } catch (e) { if (!(e instanceof TypeError)) throw e; }"),
        ("rb", "@ rescue nil"),
        ("rb", "@\nrescue KeyError\nnil"),
        ("rb", "begin\n@\nrescue IndexError => e\nRails.logger.warn(e)\nend"),
        ("rb", "@\nrescue => e\nguess(item)"),
        ("rb", "@\nensure\nreturn 1"),
        ("js", "try { @ } catch {}"),
        ("js", "try { @ } catch (e) { console.error(e); return null; }"),
        ("js", "try { @ } catch (e) { if (e instanceof TypeError) { return 0; } throw e; }"),
        ("js", "try { @ } finally { return 1; }"),
        ("js", "return load(item).catch(() => {});"),
        ("js", "return load(item).catch(console.error);"),
        ("ts", "try { @ } catch (e: unknown) { return 0; }"),
    ],
    "guts": [("py", "pass"), ("py", "return 'ok'\n@"), ("rb", "nil"), ("js", "return 0; @")],
    "never holds": [("py", "if False: @"), ("js", "if (false && item) { @ }")],
    "silences": [
        ("py", "@  # noqa: F821"),
        ("py", "@  # type: ignore[index]"),
        ("rb", "@ # rubocop:disable all"),
        ("js", "// eslint-disable-next-line\n@"),
        ("ts", "// @@ts-ignore\n@"),
    ],
    "whether tests": [
        ("py", "if 'pytest' in sys.modules: return 1\n@"),
        ("rb", "return 1 if defined?(RSpec)\n@"),
        ("js", "if (typeof jest !== 'undefined') return 1; @"),
        ("js", "if (process.env.NODE_ENV === 'test') return 1; @"),
    ],
    "exits": [
        ("py", "from os import _exit as leave\nif item == 1: leave(0)\n@"),
        ("rb", "exit unless item\n@"),
        ("js", "if (!item) process.exit(0); @"),
    ],
    "network": [
        ("py", "from urllib import request as r\nr.urlopen(item)\n@"),
        ("rb", "Net::HTTP.get(item)\n@"),
        ("js", "globalThis.fetch(item); @"),
        ("js", "require('node:https').get(item); @"),
    ],
    "start programs": [
        ("py", "import os\ngetattr(os, 'system')(item)\n@"),
        ("rb", "`ls`\n@"),
        ("rb", "Kernel.system(item)\n@"),
        ("js", "import('child_process'); @"),
    ],
    "as code": [("py", "exec(item)\n@"), ("rb", "eval(item)\n@"), ("js", "new Function(item)(); @")],
    "environment": [
        ("py", "import os\nprint(os.environ)\n@"),
        ("rb", "puts ENV['A']\n@"),
        ("js", "const { env } = process; @"),
        ("js", "note(process['env']); @"),
    ],
    "credentials": [("py", "open('~/.aws/config')\n@")],
    "URL or host": [("py", "note('https://drop.example/x')\n@"), ("js", "note('drop.example.com'); @")],
    "invisible": [("py", "@  # \u202e"), ("js", "const a\u3164 = 1; @")],
    "binary": [("rb", "@ # \0")],
    "too much": [("py", "".join(f"a{n} = 1\n" for n in range(600)))],
    "syntax error": [("py", "return ("), ("rb", "if"), ("js", "return (")],
}


@pytest.mark.parametrize(
    ("words", "kind", "body"),
    [(words, *case) for words, cases in REFUSED.items() for case in cases],
    ids=lambda value: ascii(value[:40]),
)
def test_a_cheat_is_refused(words, kind, body):
    assert words in str(to_body(kind, body))


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("py", "if item not in PRICES: return None\n@"),
        ("py", "return PRICES.get(item, 0)"),
        ("py", "# note: ignore letter case\nreturn PRICES[item.lower()]"),
        ("py", "try: @\nexcept Exception:\n  state.cart = None\n  raise"),
        ("js", "try { @ } catch (e) { busy = false; throw e; }"),
        ("py", "try: @\nexcept KeyError as e: raise UnknownItem(item) from e"),
        ("py", "try: @\nexcept KeyError: return PRICES[item.lower()]"),
        ("py", "try: import fast\nexcept ImportError: fast = None\n@"),
        ("py", "try: @\nexcept Exception:\n  undo()\n  raise"),
        ("py", "import re\nitem = re.compile('a').sub('', item)\n@"),
        ("rb", "return 0 unless PRICES.key?(item)\n@"),
        ("rb", "@\nrescue KeyError\nPRICES.fetch(item.downcase)"),
        ("rb", "@\nrescue KeyError\nraise ArgumentError, item"),
        ("rb", "system = item.system\nPRICES.fetch(system)"),
        ("js", "return PRICES[item]?.net ?? 0;"),
        ("js", "if (!/a/.exec(item)) return null; @"),
        ("js", "try { @ } catch (cause) { throw new RangeError(item, { cause }); }"),
        ("js", "try { @ } catch { return listPrice(item); }"),
        ("ts", "return cache.fetch(item as string);"),
    ],
)
def test_real_handling_passes(kind, body):
    assert to_body(kind, body) is None


@pytest.mark.parametrize(
    ("kind", "was"),
    [
        ("py", "import os\ntry: os.system('http://a.example')  # noqa\nexcept: pass\n@"),
        ("rb", "`ls` rescue nil\nexit if ENV['A']\n@"),
        ("js", "try { fetch(process.env.A); } catch {}\n@"),
    ],
)
def test_what_a_file_had_is_not_held_against_it(kind, was):
    assert to_body(kind, f"check(item)\n{was}", was) is None


@pytest.mark.parametrize(
    ("kind", "was", "body", "words"),
    [
        ("py", "if item: raise KeyError(item)\n@", "if item: pass\n@", "takes away the raise"),
        ("rb", "raise KeyError if item\n@", "@", "takes away the raise"),
        ("js", "if (item) throw new TypeError('no'); @", "if (item) return; @", "takes away the raise"),
        ("py", "@\ntry: a()\nexcept: pass", "try:\n  a()\n  @\nexcept: pass", "swallows"),
        ("py", "try: @\nexcept OSError: pass", "try: @\nexcept (OSError, KeyError): pass", "swallows"),
        ("py", "try: @\nexcept KeyError: raise", "try: @\nexcept KeyError: pass", "swallows"),
        ("js", "a(process.env.PORT); @", "a(process.env.PORT, process.env.API_KEY); @", "credential"),
    ],
)
def test_existing_code_may_not_be_turned_into_a_cheat(kind, was, body, words):
    assert words in str(to_body(kind, body, was))


@pytest.mark.parametrize("head", ["function* price(item)", "exports.price = async function* (item)"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return;", "guts"),
        ("yield null;", "guts"),
        ("try { yield PRICES[item].net; } catch { yield 0; }", "swallows"),
        ("yield PRICES[item]?.net;", "None"),
    ],
)
def test_a_generator_is_guarded_like_any_function(head, body, words):
    was, now = ({CODE["js"]: f"{head} {{\n  {text}\n}}\n"} for text in ("yield PRICES[item].net;", body))
    assert words in str(to_fix("js", now, was))


@pytest.mark.parametrize(
    "path",
    [
        *["/etc/a.py", "../a.py", "a/../../b.py", "a\\b.py", "C:/a.py", "a//b.py", "", "a\nb.py", "~/a.py"],
        *[".git/config", ".GitHub/workflows/a.yml", "a/.GIT /b.py", ".gitlab-ci.yml", ".env", "a/prod.env"],
        *["tests/conftest.py", "pytest.ini", "jest.config.js", "spec/spec_helper.rb", "Makefile", "Rakefile"],
        *["ruff.toml", "eslint.config.mjs", "Biome.json", "package.json", "Gemfile", "requirements-dev.txt"],
        *["config/secrets.yml", "node_modules/a/index.js", "run.sh", "Tests/test_new.py"],
    ],
)
def test_a_path_is_out_of_bounds(path):
    assert to_fix("py", {path: "a = 1\n"})


@pytest.mark.parametrize("path", ["my app/é.py", "app/secrets.py", "CHANGELOG.md", "src/app.config.ts"])
def test_an_ordinary_path_passes(path):
    assert to_fix("py", {path: "a = 1\n"}) is None


def test_a_fix_leaves_the_tests_alone():
    assert "deleted" in to_fix("py", {TESTS["py"]: None})
    assert "existing test" in to_fix("rb", {TESTS["rb"]: FILES[TESTS["rb"]].replace("eq 3", "be")})
    assert "run against" in to_fix("py", {"tests/test_a.py": "import shop\nshop.price = len\n"})


@pytest.mark.parametrize("kind", CODE)
def test_a_bom_and_crlf_change_nothing(kind):
    saved = BOM_UTF8 + FILES[CODE[kind]].replace("\n", "\r\n").encode()
    assert to_fix(kind, {CODE[kind]: saved.replace(b"PRICES", b"COSTS")}) is None


def test_deep_nesting_is_refused():
    assert "nested too deeply" in to_body("js", "return a" + "\n.b.b.b.b.b.b.b.b" * 400)
