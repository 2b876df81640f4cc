"""Tells from a deployed path whose code it is: the application's, an installed package's or the runtime's."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

_INSTALLED: dict[Literal["wheel", "gem", "npm"], re.Pattern[str]] = {
    "wheel": re.compile(r".*/(?:site|dist)-packages/(?:[^/]+\.egg/)?(?P<path>(?P<name>[^/.]+).*)"),
    "gem": re.compile(r".*/gems/(?P<name>[^/]+?)-(?:\d+\.[^/]*|[0-9a-f]{12})/(?P<path>.+)"),
    "npm": re.compile(r".*/node_modules/(?P<name>(?:@[^/]+/)?[^/]+)/(?P<path>.+)"),
}
_RUNTIME = re.compile(
    r"^/(?:node:|<|\(|internal/.*\.js$)|/lib(?:64)?/(?:python|pypy)\d[\d.]*t?/|/Python[\d.-]*/Lib/"
    r"|/lib/ruby/(?:\d|site_ruby/|vendor_ruby/)|/rubygems/core_ext/"
)


@dataclass(frozen=True, slots=True)
class CodeOrigin:
    kind: Literal["application", "runtime", "wheel", "gem", "npm"]
    path: str  # with forward slashes; for a package, from the folder that it was installed as
    package: str = ""


@lru_cache(maxsize=4096)
def origin_of(file: str) -> CodeOrigin:
    path = file.replace("\\", "/")
    for kind, pattern in _INSTALLED.items():
        if found := pattern.match("/" + path):
            return CodeOrigin(kind, found["path"], found["name"])
    return CodeOrigin("runtime" if _RUNTIME.search("/" + path) else "application", path)


def package_key(name: str) -> str:
    """The same for "@acme/Shop-Cart", "acme/shop-cart" and "shop_cart"."""
    return name.rpartition("/")[2].lower().replace("-", "_")
