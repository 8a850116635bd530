"""Keep the secrets among a service's settings out of all that is stored or shown."""

import re
from collections.abc import Callable
from typing import Any

HIDDEN = "[hidden]"
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
# By the last word of a name, in any style: X-Api-Key, access_token, clientSecret.
_CREDENTIAL = re.compile(
    r"(?:^|[^A-Za-z]|(?<=[a-z])(?=[A-Z]))"
    r"(?i:auth\w*tion|auth|(?:api)?key|(?:access|auth)?token|secret|passw(?:or)?d|cookie|sig(?:nature)?|credentials?|jwt)$"
)
_USER = re.compile(r"(?<=://)[^/?#]*@")
_PARAMETER = re.compile(r"(?<=[?&])([^=&#]+)=([^&#]*)")


def is_service(model: object) -> bool:
    return isinstance(model, str) and model.lower().startswith(("http://", "https://"))


def hidden(setting: Any, found: Callable[[str], object] = lambda _: None, name: str = "") -> Any:
    """Without the credentials that were written out in it, each of which `found` is given."""

    def in_address(parameter: re.Match[str]) -> str:
        # Azure's functions take their key as `code`.
        key = "key" if parameter[1] == "code" else parameter[1]
        return f"{parameter[1]}={hidden(parameter[2], found, key)}"

    if isinstance(setting, dict):
        return {key: hidden(entry, found, key) for key, entry in setting.items()}
    if isinstance(setting, list):
        return [hidden(entry, found, name) for entry in setting]
    if not isinstance(setting, str):
        return setting
    if is_service(setting):
        for user in _USER.findall(setting):
            found(user[:-1].rpartition(":")[2])
        return _PARAMETER.sub(in_address, _USER.sub("", setting))
    if setting and _CREDENTIAL.search(name) and not re.search(r"\{\w+\}", setting):
        found(setting.rpartition(" ")[2])
        return HIDDEN
    return setting
