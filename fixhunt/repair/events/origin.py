"""Tells from a deployed path whose code it is: the application's, an installed package's or the runtime's."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from fixhunt.languages.registry import all_tracebacks
from fixhunt.languages.tracebacks import Tracebacks


@dataclass(frozen=True, slots=True)
class CodeOrigin:
    kind: Literal["application", "runtime", "package"]
    path: str  # with forward slashes; for a package, from the folder that it was installed as
    package: str = ""
    language: Tracebacks | None = None  # of the package


@lru_cache(maxsize=4096)
def origin_of(file: str) -> CodeOrigin:
    path = file.replace("\\", "/")
    languages = all_tracebacks().values()
    for language in languages:
        if found := language.installed.match("/" + path):
            return CodeOrigin("package", found["path"], package=found["name"], language=language)
    is_runtime = any(language.runtime.search("/" + path) for language in languages)
    return CodeOrigin("runtime" if is_runtime else "application", path)


def package_key(name: str) -> str:
    """The same for "@acme/Shop-Cart", "acme/shop-cart" and "shop_cart"."""
    return name.rpartition("/")[2].lower().replace("-", "_")
