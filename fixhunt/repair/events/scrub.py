"""Takes secrets and e-mail addresses out of a text.

Each pattern starts at a literal or at the start of a word and never backtracks far, so time is linear.
"""

import re

from fixhunt.domain.secrets import PRIVATE_KEY, SECRET, replace_credentials

EMAIL = "[email]"

_SCHEME = re.compile(r"\b(Bearer|Basic) +(?=[\w.~+/-]{0,200}?(?:[\d=]|[a-z][A-Z]))[\w.~+/=-]{12,}")
_HEADER = re.compile(
    r"""(authorization|cookie)(\\?["']?\]?(?: ?(?:=>|=|:(?!:)) ?|["'], ?(?=b?["']))(?:b?\\?["'])?)"""
    r"""(?!\[secret])((?:digest|oauth|aws4\S{0,20}) [^\n]+"""
    r"""|(?:bearer|basic|token|negotiate|apikey) +[^\s"',]+"""
    r"""|[^\s"',;]+(?:; ?[^\s"',;]+)*)""",
    re.IGNORECASE,
)
_PAIR = re.compile(
    r"""(?P<name>(?:pass(?:word|wd|phrase|code)|secret|(?<!unexpected\ )token|credentials?|signature
          |(?:api|access|private|auth|account|signing|encryption|master|license|client|app)[_\ -]?key
          |session[_-]?id|(?<![a-z])(?:pass|pwd|auth|sig|dsn|jwt|otp|cvv)|(?<=[?&])key)
        (?:[_-]?(?:key|base|hash|digest|confirmation|value|\d)){0,3})
      (?:(?P<quoted>\\?["']\]?\ {0,9}(?:=>|=|:)\s{0,9})(?=b?\\?["']|[\d\[{])
        |(?P<bare>\ {0,9}(?:=>|=(?!=|'\ for\ |':|'$)|:(?!:))\ {0,9}))
      (?P<value>b?(?P<quote>\\"|["'])(?>(?:(?!(?P=quote))(?:\\.|[^\n]))*)(?P=quote)?
        |\[[^\]\n]*+\]?|\{[^}\n]*+\}?
        |[^\s&,;"')}\]]++(?>(?:[,;)](?![\w-]{1,40}[=:])[^\s&,;"')}\]]++)*))""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMED = r"(?:password|token|secret|api[_ -]?key)"
_OPTION = rf"--[a-z-]{{0,30}}{_NAMED}(?:-key)?"
# After an option, also in a list of arguments, in an XML element, in a query's bound values, or in a
# sentence if it looks like no word.
_AFTER_NAME = re.compile(
    rf"(?:({_OPTION} )(?!-)\S+|({_OPTION}['\"], ?['\"])(?!-)[^'\"\n]+"
    rf"|(<{_NAMED}>)[^<]+|({_NAMED}\", \")[^\"]++(?=\"])"
    rf"|({_NAMED} (?:is |was )?['\"]?)(?=[\w+/-]{{0,40}}\d)[\w+/=-]{{12,}})",
    re.IGNORECASE,
)
# What follows "password:" in a sentence about one, and what stands for no value.
_NO_SECRET = re.compile(
    r"\W*|nil|null|none|undefined|true|false|yes|no|not|is|was|has|must|can|cannot|should|the|an?|expected"
    r"|expired|invalid|missing|required|empty|field|value|too|failed|denied|unknown|str|string|\d+:in",
    re.IGNORECASE,
)
# Not a package's version (left-pad@1.3.0-rc.one), an image (logo@2x.png) or a Git remote.
_ADDRESS = re.compile(
    r"(?<![\w.+%-])(?!git@)[\w.+%-]{1,200}?(?:'[\w.+-]{1,64}+)?(?:@|%40)(?!\d+\.\d|\dx\.)"
    r"(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}"
)


def scrub(text: str) -> str:
    text = replace_credentials(PRIVATE_KEY.sub(SECRET, text), lambda _: SECRET)
    if " " in text:
        text = _SCHEME.sub(lambda found: f"{found[1]} {SECRET}", text)
    text = _AFTER_NAME.sub(lambda found: "".join(found.groups("")) + SECRET, text)
    if ":" in text or "=" in text or "," in text:
        text = _PAIR.sub(_without_value, _HEADER.sub(_without_credentials, text))
    return _ADDRESS.sub(EMAIL, text) if "@" in text or "%40" in text else text


def _without_credentials(header: re.Match[str]) -> str:
    return header[0] if _NO_SECRET.fullmatch(header[3]) else header[1] + header[2] + SECRET


def _without_value(pair: re.Match[str]) -> str:
    quote = pair["quote"] or ""
    if pair["value"] == quote * 2 or (not quote and _NO_SECRET.fullmatch(pair["value"].rstrip("."))):
        return pair[0]
    return f"{pair['name']}{pair['quoted'] or pair['bare']}{quote}{SECRET}{quote}"
