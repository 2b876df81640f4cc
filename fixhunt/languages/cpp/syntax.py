"""The grammar of C and C++."""

import re
from functools import partial

from fixhunt.languages.trees import Grammar, plain_parts

GRAMMAR = Grammar("tree_sitter_cpp.language", partial(plain_parts, pragma=re.compile(rb"\\\s*$")))
