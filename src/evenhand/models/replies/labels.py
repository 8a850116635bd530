"""The ways in which a reply may begin with a label."""


def spellings(label: str) -> list[str]:
    """A single letter keeps its case: "a" is a word."""
    cases = (label, label.lower(), label[:1].upper() + label[1:], label.capitalize(), label.upper())
    return list(dict.fromkeys(cases if len(label) > 1 else (label,)))
