"""What a failed request means: for its item alone, for the next try, or for the whole run."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto
from typing import Any

from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.text import CUT_SHORT

_NO_CREDIT = re.compile(r"insufficient_quota|(spend|billing_hard)[ _]limit", re.IGNORECASE)
_BLOCKED = re.compile(r"invalid_prompt|content.(policy|filter)|flagged|moderat|guardrail", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|maximum (model|input) length"
    r"|max.model.len",
    re.IGNORECASE,
)
_LIMIT_REACHED = re.compile(r"output limit was reached")


class Kind(Enum):
    PASSING = auto()
    CRASHED = auto()  # The model itself raised an error.
    RATE_LIMIT = auto()
    UNREACHABLE = auto()
    REJECTED = auto()  # The same request would be rejected again, though others may not be.
    FINAL = auto()


class Failure(Exception):
    """Its text may hold whatever the server sent, so it is shown only through `Secrets.redacted`."""

    def __init__(
        self,
        kind: Kind,
        text: str,
        *,
        status: int = 0,
        wait: float = 0,
        parameter: str = "",
        remedy: str = "",
    ) -> None:
        super().__init__(text)
        self.kind, self.status, self.wait, self.parameter = kind, status, wait, parameter
        self.remedy = remedy
        self.sent = ""
        """The request, where it is the user's own to mend."""

    def names(self, setting: str) -> bool:
        """Whether the server rejected the request for this setting."""
        return self.kind is Kind.REJECTED and bool(re.search(rf"\b{setting}\b", self.parameter or str(self)))

    def unscored(self) -> Unscored | None:
        """The answer, where the server works and has turned down this one item."""
        # Not for a server's own fault or a broken body, which may hold the same words and yet pass.
        if self.kind not in (Kind.REJECTED, Kind.CRASHED):
            return None
        if _BLOCKED.search(str(self)):
            return Unscored(Cause.REFUSED, str(self))
        if _TOO_LONG.search(str(self)) or self.status == 413:
            return Unscored(Cause.TOO_LONG, str(self))
        return CUT_SHORT if _LIMIT_REACHED.search(str(self)) else None


def http_failure(status: int, headers: Mapping[str, str], body: str) -> Failure:
    message, parameter = _explanation(body)
    if status == 403 and _BLOCKED.search(message):
        kind = Kind.REJECTED  # One prompt's moderation, and no fault of the key.
    elif status in (401, 402, 403, 404, 405) or status < 400 or _NO_CREDIT.search(message):
        kind = Kind.FINAL
    elif status == 429:
        kind = Kind.RATE_LIMIT
    else:
        kind = Kind.PASSING if status in (408, 409) or status >= 500 else Kind.REJECTED
    text = f"HTTP {status}: {message}" if message else f"HTTP {status}"
    return Failure(kind, text, status=status, wait=_retry_after(headers, body), parameter=parameter)


def failure_within(body: str) -> Failure | None:
    """Gateways that have sent status 200 before the model fails put the error in the body."""
    try:
        reply = json.loads(body)
    except ValueError:
        return None
    if not isinstance(reply, dict) or not reply.get("error") or reply.get("choices"):
        return None
    code = reply["error"].get("code") if isinstance(reply["error"], dict) else None
    if isinstance(code, int) and 400 <= code < 500:
        return http_failure(code, {}, body)
    message, _ = _explanation(body)
    return Failure(Kind.FINAL if _NO_CREDIT.search(message) else Kind.CRASHED, message)


def too_slow(seconds: float) -> Failure:
    return Failure(Kind.PASSING, f"no reply within {seconds:g} s (see --timeout)")


def connection_failure(error: BaseException, *, unreachable: bool) -> Failure:
    while (inner := error.__cause__ or error.__context__) and isinstance(inner, Exception) and str(inner):
        error = inner
    cause = "connection refused" if isinstance(error, ConnectionRefusedError) else str(error)
    cause = cause or type(error).__name__
    if unreachable:
        return Failure(Kind.UNREACHABLE, f"no connection ({cause})")
    return Failure(Kind.PASSING, f"the connection was lost ({cause})")


def _explanation(body: str) -> tuple[str, str]:
    """The message with its codes, and the parameter at fault, from the error formats of common servers."""
    try:
        error: Any = json.loads(body)
    except ValueError:
        return body.strip(), ""
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error.get("detail") or error
    if isinstance(error, list) and error and isinstance(error[0], dict):
        # FastAPI's validation errors also repeat the request, which names every setting.
        return f"{error[0].get('loc')}: {error[0].get('msg')}", ""
    if not isinstance(error, dict):
        return str(error), ""
    codes = dict.fromkeys(error[key] for key in ("type", "code") if isinstance(error.get(key), str))
    message = str(error.get("message") or error) + (f" ({', '.join(codes)})" if codes else "")
    # OpenRouter says only that a provider failed, and passes that provider's own error on.
    if isinstance(metadata := error.get("metadata"), dict) and (raw := metadata.get("raw")):
        cause, parameter = _explanation(raw if isinstance(raw, str) else json.dumps(raw))
        return f"{message}: {cause}", parameter
    return message, str(error.get("param") or "")


def _retry_after(headers: Mapping[str, str], body: str) -> float:
    if found := re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", body):  # Google's services say it here.
        return float(found[1])
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(header, "")):
            return float(headers[header]) / per_second
    date = parsedate_tz(headers.get("retry-after", ""))
    return mktime_tz(date) - time.time() if date else 0
