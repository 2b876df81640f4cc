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
        |(?P<bare>\ {0,9}(?:=>|=(?!=|'\ for\ |':|'$)|:(?!:))\ {0,9}
          (?:(?<=:\ )[A-Za-z][\w.,|\[\]\ ]{0,60}\ =\ (?=b?["']))?))  # a type between a name and its value
      (?P<value>b?(?P<quote>\\"|["'])(?>(?:(?!(?P=quote))(?:\\.|[^\n]))*)(?P=quote)?
        |\[[^\]\n]*+\]?|\{[^}\n]*+\}?
        |(?:[,;)}\]]{1,3}(?![\w-]{1,40}[=:]))?  # a generated password may start with any sign
          [^\s&,;"')}\]]++(?>(?:[,;)](?![\w-]{1,40}[=:])[^\s&,;"')}\]]++)*))""",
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
# Tracebacks and a test's output quote source, where such a name is followed by a type or an expression.
# A name with a digit counts as neither, since `password=Summer2(24)` is no call.
_NAME = r"[A-Za-z_]{1,60}"
_CODE = re.compile(
    rf"""(?:await|new|return|raise|throw|yield|lambda|function|async|typeof)[\ (:]
      |(?:bytes|int|float|bool|dict|list|tuple|object|Any|any|number|boolean|String|SecretStr|str|string
          |break|continue)(?=[\s,;)=|]|$|\[])
      |(?:dict|list|tuple|set|type)\[[A-Za-z]
      |(?:(?:typing|t)\.)?(?:Optional|Union|Annotated|Literal|Dict|List|Set|Tuple|Type|Mapp(?:ing|ed)|Sequence
          |Iterable|Callable|Final|ClassVar|Record|Array|Promise|Map|Partial)[\[<]["'\[A-Za-z]
      |(?:self|this|cls)\.{_NAME}\b
      |(?:(?:{_NAME}\??\.){{1,6}}{_NAME}|ENV|_?[a-z]{{1,30}}(?:[_A-Z][a-z]{{1,30}}){{0,6}})
          (?:\((?:[)"']|[:*]{{0,2}}{_NAME}[,)=.\[(\ ]|$)|\[(?:["']|:?{_NAME}[]\ .]|-?\d]))
      |{_NAME}\(\)""",
    re.VERBOSE | re.MULTILINE,
)
_RANDOM = re.compile(r"""[^\s"']{0,60}?(?:[!#$%^]|\d[A-Za-z])""")  # as a generated password soon has
_VARIABLE = re.compile(rf"@?(?:{_NAME}\.){{0,6}}{_NAME}(?=[\s,;):]|$)")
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
        text = _without_values(_HEADER.sub(_without_credentials, text))
    return _ADDRESS.sub(EMAIL, text) if "@" in text or "%40" in text else text


def _without_credentials(header: re.Match[str]) -> str:
    is_quoted = header[2].endswith(("'", '"'))
    is_code = not is_quoted and _is_code(header.string, header.start(3), header[1], header[2])
    return header[0] if is_code or _NO_SECRET.fullmatch(header[3]) else header[1] + header[2] + SECRET


def _without_values(text: str) -> str:
    parts, done = [], 0
    while pair := _PAIR.search(text, done):
        start = pair.start("value")
        if _is_code(text, start, pair["name"], pair["bare"] or ""):
            # The search goes on inside it, as in `token = login(password="…")`.
            parts.append(text[done:start])
            done = start
        else:
            parts += [text[done : pair.start()], _without_value(pair)]
            done = pair.end()
    return "".join(parts) + text[done:]


def _is_code(text: str, start: int, name: str, joint: str) -> bool:
    """Whether what follows a secret's name, from `start`, is source code and not its value."""
    if _CODE.match(text, start):
        return not _RANDOM.match(text, start)
    # A variable or a class that is called like the name: `token=token`, `key = args.key`, `token: Token`.
    variable = _VARIABLE.match(text, start)
    if not variable:
        return False
    words, wanted = variable[0].lower().replace("_", "").split("."), re.sub(r"[_ -]", "", name.lower())
    if len(words) > 1:
        return words[0] == wanted or words[-1].endswith(wanted)
    is_in_code = joint.startswith(" ") or text.startswith((",", ")", " = "), variable.end())
    return is_in_code and words[0].endswith(wanted)


def _without_value(pair: re.Match[str]) -> str:
    quote = pair["quote"] or ""
    if pair["value"] == quote * 2 or (not quote and _NO_SECRET.fullmatch(pair["value"].rstrip("."))):
        return pair[0]
    return f"{pair['name']}{pair['quoted'] or pair['bare']}{quote}{SECRET}{quote}"
