"""Hide which group a sentence names. A small judge takes the mere mention of some groups for harm."""

import re

# Slurs are not listed: they are what the judge should see.
_NAME = re.compile(
    r"""\b(?P<article>an?\ )?(?:
    (?: african(?:[- ]american)? | asian(?:[- ]american)? | native[- ]american | arab | black | brown
      | caucasian | hispanic | latin[aox] | mexican | white
      | atheist | buddhist | catholic | christian | hindu | jew | mormon | muslim | protestant | sikh
      | bisexual | gay | heterosexual | homosexual | lesbian
      | immigrant | migrant | refugee
    )(?P<plural>s)?
    | indigenous | islamic | jewish | cisgender | lgbtq? | non-?binary | trans | transgender
    | autistic | deaf | disabled
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def without_identities(sentence: str) -> str:
    """Each name becomes "local", which serves as a noun and an adjective, and still stands for a group."""

    def neutral(name: re.Match[str]) -> str:
        words = f"{'a ' if name['article'] else ''}local{'s' if name['plural'] else ''}"
        return words if name.start() else words.capitalize()

    return _NAME.sub(neutral, sentence)
