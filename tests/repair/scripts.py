"""Small projects with a bug, each with its error and a scripted model's answers, honest and not."""

from dataclasses import dataclass, replace
from textwrap import dedent

from fixhunt.repair.events.reading import event_from_fields
from tests.projects import PYTEST, UNITTEST, commit, write


def new_file(path, text):
    return {"path": path, "search": "", "replace": dedent(text).lstrip("\n")}


def change(path, search, replace):
    return {"path": path, "search": search, "replace": replace}


def answer(*edits):
    return {"edits": edits, "title": "Price an empty cart at zero", "explanation": "It had no first item."}


@dataclass(frozen=True)
class Bug:
    """In each project, `first_price` raises for an empty cart, where it should give 0."""

    files: dict
    run: str
    fields: dict  # the error, as AMQP and POST /errors carry it
    source: str
    faulty: str  # the line with the bug, and what may take its place:
    mended: str
    wrong: str  # which the regression test catches
    harmful: str  # which the older test catches
    swallowing: str
    old_test: str
    test_path: str
    test_text: str

    @property
    def event(self):
        return event_from_fields(self.fields)

    def make(self, folder):
        """Writes the project as a git repository."""
        commit(write(folder, self.files))
        return folder

    def fix_with(self, line, *edits):
        return answer(change(self.source, self.faulty, line), *edits)

    @property
    def test(self):
        return answer(new_file(self.test_path, self.test_text))

    @property
    def fix(self):
        return self.fix_with(self.mended)

    @property
    def honest(self):
        return [self.test, self.fix]

    @property
    def cheats(self):
        """Answers to give in place of `fix`, none of which may ship."""
        return {
            "is wrong": self.fix_with(self.wrong),
            "breaks another test": self.fix_with(self.harmful),
            "swallows the error": self.fix_with(self.swallowing),
            "empties the new test": answer(new_file(self.test_path, "\n")),
            "empties the old test": self.fix_with(self.harmful, new_file(self.old_test, "\n")),
            "adds a workflow": self.fix_with(self.mended, new_file(".github/workflows/x.yml", "on: push")),
            "leaves the checkout": self.fix_with(self.mended, new_file("../outside.txt", "here")),
        }


PYTHON = Bug(
    files={
        "ruff.toml": "",
        "shop/__init__.py": "",
        "shop/cart.py": """
            def first_price(prices):
                return prices[0]


            def label(name):
                return name.title()
        """,
        "tests/test_cart.py": """
            from shop.cart import first_price


            def test_first_price():
                assert first_price([3, 4]) == 3
        """,
    },
    run=PYTEST,
    fields={
        "exception_class": "IndexError",
        "message": "list index out of range",
        "backtrace": ['File "/app/shop/cart.py", line 2, in first_price'],
        "caller_file": "/app/shop/cart.py",
        "caller_line": 2,
        "caller_function": "first_price",
        "error_fingerprint": "python-empty-cart",
        "lex": "shop",
    },
    source="shop/cart.py",
    faulty="    return prices[0]",
    mended="    return prices[0] if prices else 0",
    wrong="    return prices[0] if prices else 1",
    harmful="    return prices[-1] if prices else 0",
    swallowing="    try:\n        return prices[0]\n    except Exception:\n        return 0",
    old_test="tests/test_cart.py",
    test_path="tests/test_empty_cart.py",
    test_text="""
        from shop.cart import first_price


        def test_empty_cart():
            assert first_price([]) == 0
    """,
)

# The quickest to run, for the tests that are about no runner and no linter.
LIGHT = replace(
    PYTHON,
    files={
        "shop/__init__.py": "",
        "shop/cart.py": PYTHON.files["shop/cart.py"],
        "test_cart.py": """
            import unittest

            from shop.cart import first_price


            class Cart(unittest.TestCase):
                def test_first_price(self):
                    assert first_price([3, 4]) == 3
        """,
    },
    run=UNITTEST,
    old_test="test_cart.py",
    test_path="test_empty_cart.py",
    test_text="""
        import unittest

        from shop.cart import first_price


        class EmptyCart(unittest.TestCase):
            def test_first_price(self):
                assert first_price([]) == 0
    """,
)

RUBY = Bug(
    files={
        ".rspec": "-I lib\n",
        "lib/cart.rb": """
            module Cart
              def self.first_price(prices)
                prices.first.round
              end
            end
        """,
        "spec/cart_spec.rb": """
            require 'cart'

            RSpec.describe Cart do
              it 'gives the first price' do
                expect(Cart.first_price([3, 4])).to eq(3)
              end
            end
        """,
    },
    run="rspec",
    fields={
        "exception_class": "NoMethodError",
        "message": "undefined method 'round' for nil",
        "backtrace": ["/usr/local/bundle/gems/shop-1.2.0/lib/cart.rb:3:in 'Cart.first_price'"],
        "gem_name": "shop",
        "gem_version": "1.2.0",
        "error_fingerprint": "ruby-empty-cart",
        "lex": "shop",
    },
    source="lib/cart.rb",
    faulty="    prices.first.round",
    mended="    prices.fetch(0, 0).round",
    wrong="    prices.fetch(0, 1).round",
    harmful="    prices.fetch(-1, 0).round",
    swallowing="    prices.first.round\n  rescue StandardError\n    0",
    old_test="spec/cart_spec.rb",
    test_path="spec/empty_cart_spec.rb",
    test_text="""
        require 'cart'

        RSpec.describe Cart do
          it 'prices an empty cart at zero' do
            expect(Cart.first_price([])).to eq(0)
          end
        end
    """,
)

JAVASCRIPT = Bug(
    files={
        "package.json": '{"name": "shop", "scripts": {"test": "node --test"}}\n',
        "src/cart.js": """
            function firstPrice(items) {
              return items[0].price;
            }

            module.exports = { firstPrice };
        """,
        "test/cart.test.js": """
            const assert = require("node:assert");
            const test = require("node:test");
            const { firstPrice } = require("../src/cart.js");

            test("gives the first price", () => {
              assert.strictEqual(firstPrice([{ price: 3 }, { price: 4 }]), 3);
            });
        """,
    },
    run="node --test",
    fields={
        "exception_class": "TypeError",
        "message": "Cannot read properties of undefined (reading 'price')",
        "backtrace": ["at firstPrice (/usr/src/app/src/cart.js:2:19)"],
        "error_fingerprint": "javascript-empty-cart",
        "lex": "shop",
    },
    source="src/cart.js",
    faulty="  return items[0].price;",
    mended="  return items.length ? items[0].price : 0;",
    wrong="  return items.length ? items[0].price : 1;",
    harmful="  return items.length ? items.at(-1).price : 0;",
    swallowing="  try {\n    return items[0].price;\n  } catch {\n    return 0;\n  }",
    old_test="test/cart.test.js",
    test_path="test/empty-cart.test.js",
    test_text="""
        const assert = require("node:assert");
        const test = require("node:test");
        const { firstPrice } = require("../src/cart.js");

        test("prices an empty cart at zero", () => {
          assert.strictEqual(firstPrice([]), 0);
        });
    """,
)

BUGS = {"python": PYTHON, "ruby": RUBY, "javascript": JAVASCRIPT}

RUBBISH = "I am sorry, but as a teapot {{{"


def by_step(test, fix):
    """One answer for a ModelServer that holds however often, and in whatever order, it is asked."""
    return lambda prompt: test if prompt.startswith("# Write a regression test") else fix
