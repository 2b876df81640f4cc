"""Leading the calls of a Ruby test through hooks/fixhunt_calls.rb."""

from collections.abc import Iterator

from fixhunt.languages.language import CallSite, Mark
from fixhunt.languages.nodes import field, text, walk
from fixhunt.languages.ruby.syntax import GRAMMAR

# In front of a receiver. It starts with a name, so that `puts a.b` stays one command with one argument.
_HOOK = b'Kernel.tap { require "fixhunt_calls" }.const_get(:FixhuntCalls).at(%d, '
# These look at the place that calls them.
_LEFT_ALONE = {"super", "require_relative", "binding", "eval", "raise", "private", "using", "attr_reader"}


def call_sites(file: str, source: bytes) -> Iterator[CallSite]:
    root = GRAMMAR.parse(source) if file.endswith(".rb") else None
    for call in (node for node in walk(root) if node.type == "call") if root else ():
        receiver, method = call.child_by_field_name("receiver"), field(call, "method")
        if call.child_by_field_name("block") or method in _LEFT_ALONE:
            continue
        if receiver and field(call, "operator") == ".":
            mark = Mark(receiver.start_byte, _HOOK, receiver.end_byte, b")")
            yield CallSite(f"{text(receiver)}.{method}", mark)
        elif not receiver and field(call, "arguments").startswith("("):
            yield CallSite(method, Mark(call.start_byte, _HOOK + b"self)."))
