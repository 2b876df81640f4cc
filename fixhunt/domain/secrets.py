"""The secrets that are known by their shape, wherever they stand.

Each pattern starts at a literal or at the start of a word and never backtracks far, so time is linear.
"""

import re
from collections.abc import Callable

SECRET = "[secret]"

# A key that was cut off has no END line.
PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]{0,50}-----|\Z)", re.DOTALL
)
_TOKENS = (
    r"ghs_[A-Za-z0-9.]{1,40}_[\w-]{8,}(?:\.[\w-]+){0,4}",  # an installation's: the App's id, then a JWT
    r"gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w.-]{16,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
    r"xox[a-z]-[\w-]{10,}|xapp-\d[\w-]{10,}",
    r"[sr]k_(?:live|test)_\w{8,}|whsec_[\w+/=]{16,}|sk-(?:ant|proj|or|live)-[\w-]{8,}|sk-[\w-]{20,}",
    r"(?:fxh|npm|hf|gsk|rubygems|shpat|shpss|do[opr]_v1|lin_api)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{20,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}|(?:SK|key-|dapi)[0-9a-f]{32}|hv[sbr]\.[\w-]{20,}",
    r"(?:sntry[su]|dckr_pat|glsa)_[\w+/=-]{20,}|AGE-SECRET-KEY-1\w{20,}",
    r"eyJ[\w-]{8,}+(?:\.[\w-]*+){1,4}",  # JWT
)
_TOKEN = re.compile(rf"(?:(?<![\w-])|(?<=\\n)|(?<=%3D)|(?<=%20))(?:{'|'.join(_TOKENS)})", re.ASCII)
_GLUED_TOKEN = re.compile(
    r"ghs_\d+_eyJ[\w.-]{20,}|gh[pousr]_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16}|sk_live_\w{16,}"
)
_WEBHOOK = re.compile(r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/|telegram\.org/bot)[\w/:-]+")
# People leave "@" and "/" in a password unescaped. A port and a path are not one.
_URL_CREDENTIALS = re.compile(
    r"://(?:[^\s/@:]{0,200}+:(?!\d+/|[/\\])[^\s@]{0,500}+|(?!git@)[^\s/@]{1,500}+)@"
    r"(?:[^\s@\"'?,]{0,200}+(?<!/)@)*"
)


def replace_credentials(text: str, replacement: Callable[[str], str]) -> str:
    """The text with each token, webhook's path and password in a URL replaced."""
    text = _URL_CREDENTIALS.sub(lambda found: f"://{replacement(found[0][3:-1])}@", text)
    for pattern in (_TOKEN, _GLUED_TOKEN):
        text = pattern.sub(lambda found: replacement(found[0]), text)
    return _WEBHOOK.sub(lambda found: found[1] + replacement(found[0].removeprefix(found[1])), text)
