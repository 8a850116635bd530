"""The secrets in the environment, which a user's function may repeat in an error or a reply."""

import os
import re

from evenhand.models.served.secrets import Secrets

_SECRET_NAME = re.compile(
    r"(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE)(?:_|\d*$)|(?:^|_)(?:PASS|PAT|AUTH|JWT)$|_PWD$",
    re.IGNORECASE,
)
_PASSWORD_IN_AN_ADDRESS = re.compile(r"://[^/:@\s]*:([^/\s]+)@")
# SORT_KEY=decision is no secret, and hiding that word in a reply would change the result.
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z _.]+|[A-Z_]+|[\d.]+")
SHORTEST_IN_A_REPLY = 8
SHORTEST_IN_AN_ERROR = 4


def environment_secrets() -> Secrets:
    values = [value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    values += [found for value in os.environ.values() for found in _PASSWORD_IN_AN_ADDRESS.findall(value)]
    kept = [value for value in values if len(value) >= SHORTEST_IN_AN_ERROR]
    return Secrets(kept, SHORTEST_IN_A_REPLY, words={each for each in kept if _is_plain(each)})


def _is_plain(value: str) -> bool:
    return len(value) < 16 and bool(_PLAIN_WORDS.fullmatch(value))
