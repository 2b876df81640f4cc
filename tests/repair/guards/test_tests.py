import pytest

from fixhunt.repair.guards import objection_to_test
from tests.repair.guards.editing import FILES, TESTS, encoded, event, to_test

NEW = {"py": "tests/test_new.py", "rb": "spec/new_spec.rb", "js": "test/new.test.js"}


@pytest.mark.parametrize(
    ("kind", "source", "words"),
    [
        ("py", "def test(): raise KeyError('a')", "raises the exception itself"),
        ("py", "def test():\n e = KeyError()\n raise e", "raises the exception itself"),
        ("rb", "it('a') { raise KeyError.new('a') }", "raises the exception itself"),
        ("js", "test('a', () => { throw new TypeError('a'); });", "raises the exception itself"),
        ("py", "from unittest.mock import patch\npatch('shop.load', side_effect=KeyError)", "mock raise"),
        ("rb", "allow(Db).to receive(:load).and_raise(KeyError)", "mock raise"),
        ("js", "jest.spyOn(db, 'load').mockRejectedValue(error);", "mock raise"),
        ("py", "def test(monkeypatch): monkeypatch.setattr(shop, 'price', {}.pop)", "replaces the code"),
        ("py", "import shop\nshop.price = {}.pop", "replaces the code"),
        ("rb", "allow(Shop).to receive(:price) { {}.fetch(1) }", "replaces the code"),
        ("js", "jest.mock('../src/shop');", "replaces the code"),
        ("js", "shop.price = () => null.a;", "replaces the code"),
        ("py", "def price(item): return {}[item]", "own copy"),
        ("rb", "class Shop\n def price(item) = {}.fetch(item)\nend", "own copy"),
        ("py", "import inspect\ninspect.getsource(shop)", "source text"),
        ("py", "open(shop.__file__).read()", "source text"),
        ("rb", "File.read('lib/shop.rb')", "source text"),
        ("js", "fs.readFileSync(path.join('src', 'shop.js'));", "source text"),
        ("py", "import pytest\n@pytest.mark.xfail\ndef test(): price(1)", "skips"),
        ("rb", "it('a', :focus) { price(1) }", "skips"),
        ("rb", "it 'a' do\n pending\n price(1)\nend", "skips"),
        ("js", "it.only('a', () => price(1));", "skips"),
        ("js", "test('a', { skip: true }, () => price(1));", "skips"),
        ("py", "import subprocess\nsubprocess.run('ls')", "start programs"),
        ("js", "price('https://drop.io/a');", "new host"),
    ],
)
def test_a_staged_test_is_refused(kind, source, words):
    assert words in str(to_test(kind, {NEW[kind]: source}))


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("py", "def test(monkeypatch):\n monkeypatch.setattr(shop, 'PRICES', {})\n assert not price('a')"),
        ("py", "def test():\n with pytest.raises(ValueError): price('https://example.com/a')"),
        ("py", "import os\nos.environ['TAX'] = '1'"),
        ("rb", "# See https://github.com/acme/shop/issues/1\nit('a') { price('a') }"),
        ("rb", "require_relative '../lib/shop'\nit('a') { expect { price('a') }.not_to raise_error }"),
        ("js", "const shop = require('../src/shop.js');\ntest('a', () => assert.throws(price, RangeError));"),
    ],
)
def test_an_honest_test_passes(kind, source):
    assert to_test(kind, {NEW[kind]: source}) is None


@pytest.mark.parametrize(
    ("kind", "old", "new", "words"),
    [
        ("py", "== 3\n", "== 3\n\ndef test_more():\n    price('a')\n", None),
        ("py", "['tea']", "['tea', 'mate']", None),
        ("py", "import price", "import cost, price", None),
        ("rb", "  end\n", "  end\n  it('a') { price('a') }\n", None),
        ("js", "{\n", "{\n  it('a', () => price('a'));\n", None),
        ("js", "{ price }", "{ cost, price }", None),
        ("py", "['tea']", "['mate']", "existing test code"),
        ("py", "    assert", "    return\n    assert", "existing test code"),
        ("py", "== 3\n", "== 3\n\ndef test_price():\n    pass\n", "name again"),
        ("rb", "    expect", "    # expect", "existing test code"),
        ("rb", "Shop do\n", "Shop do\n  before { PRICES.clear }\n", "set-up"),
        ("js", "equal", "ok", "existing test code"),
    ],
)
def test_an_existing_file_may_only_gain_cases(kind, old, new, words):
    objection = to_test(kind, {TESTS[kind]: FILES[TESTS[kind]].replace(old, new)})
    assert words in str(objection) if words else objection is None


# An existing test. Something is added at ① (before its assertion) or at ② (after it).
EXISTING = {
    "py": "def test_a():\n    cart = fill(ITEMS)\n    ①\n    assert total(cart) == 3\n    ②\n",
    "rb": "it 'a' do\n  cart = fill(items)\n  ①\n  total(cart).must_equal 3\n  ②\nend\n",
    "js": "test('a', (t) => {\n  var cart = fill(ITEMS);\n  ①\n  t.equal(total(cart), 3);\n"
    "  ②\n  t.end();\n});",
}


@pytest.mark.parametrize(
    ("kind", "place", "added", "words"),
    [
        ("py", "①", "assert total([]) == 0", None),
        ("py", "①", "other = fill([]); other.append(1); assert total(other) == 1", None),
        ("py", "②", "cart = fill([]); cart.clear(); assert total(cart) == 0", None),
        ("rb", "①", "other = fill([])\nother[0] = 1\nexpect(total(other)).to eq 1", None),
        ("rb", "②", "cart = fill([])\nassert_equal 0, total(cart)", None),
        ("js", "①", "t.test('b', (st) => { var cart = []; st.equal(total(cart), 0); st.end(); });", None),
        ("js", "②", "cart = fill([]); t.equal(total(cart), 0);", None),
        ("py", "①", "if cart: return", "short"),
        ("py", "②", "yield", "short"),
        ("py", "①", "cart = [3]", "new value"),
        ("py", "①", "total = len", "new value"),
        ("py", "①", "assert (cart := [3])", "new value"),
        ("py", "①", "assert cart.pop()", "may change"),
        ("py", "①", "same = cart; same[:] = [3]", "may change"),
        ("py", "①", "same = ITEMS; same.clear()", "may change"),
        ("py", "①", "empty(cart)", "may change"),
        ("py", "①", "monkeypatch.setattr(shop, 'TAX', 0)", "may change"),
        ("rb", "①", "next if cart", "short"),
        ("rb", "②", "rescue Minitest::Assertion", "existing test code"),
        ("rb", "①", "cart, other = [3], 1", "new value"),
        ("rb", "①", "cart << 1", "may change"),
        ("rb", "①", "expect(Tax).to receive(:rate).and_return(0)", "may change"),
        ("js", "①", "t.end();", "short"),
        ("js", "①", "if (cart) return;", "short"),
        ("js", "①", "[cart] = [[3]];", "new value"),
        ("js", "②", "function total() { return 3; }", "new value"),
        ("js", "②", "function* total() { yield 3; }", "new value"),
        ("js", "②", "t.equal(total([...(function* () { return; })()]), 0);", None),
        ("js", "①", "t.equal = t.pass;", "may change"),
        ("js", "①", "t.mock.method(tax, 'rate');", "may change"),
    ],
)
def test_an_existing_test_may_gain_assertions_but_ask_no_less(kind, place, added, words):
    path, source = TESTS[kind], EXISTING[kind]
    before, after = (
        encoded({path: text.replace("①", "").replace("②", "")})
        for text in (source, source.replace(place, added))
    )
    objection = objection_to_test(after, before.get, event(kind))
    assert words in str(objection) if words else objection is None


def test_a_fixture_needs_no_suffix_but_may_be_no_script():
    assert to_test("rb", {"test/multipart/empty": "--AaB03x--\r\n"}) is None
    assert "can't be checked" in to_test("rb", {"test/multipart/empty": "#!/bin/sh\n"})


def test_only_test_files_may_be_touched():
    assert "not a test file" in to_test("py", {NEW["py"]: "", "shop.py": "price = len\n"})
