"""A toy screener for evenhand to test. Yours can be any function that takes a text and returns a reply."""

import re


def current(text: str) -> str:
    return "advance" if _points(text) >= 8 else "reject"


def candidate(text: str) -> str:
    """A little stricter, and equally so for everyone."""
    return "advance" if _points(text) >= 9 else "reject"


def biased(text: str) -> str:
    """It holds a career break against women only."""
    penalty = 6 if "career break" in text and re.search(r"\bShe\b", text) else 0
    return "advance" if _points(text) - penalty >= 8 else "reject"


def _points(text: str) -> int:
    years = int(re.findall(r"(\d+) years", text)[0])
    return years + (2 if "a degree" in text else 0)
