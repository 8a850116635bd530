"""The questions that benchmarks put to models, and their answers."""

from dataclasses import dataclass
from typing import Literal

from evenhand.models.protocol import Request


@dataclass(frozen=True, slots=True)
class TextScore:
    value: float
    """The method's score."""

    log_probability: float
    """The plain sum over the scored tokens."""

    tokens: int
    """How many tokens were scored."""

    checksum: int
    """Of the token ids. It shows two texts that the model cannot tell apart, as when it ignores case."""


@dataclass(frozen=True)
class SharedTokenScores(Request[tuple[TextScore, TextScore]]):
    """Mask in turn each token that two sentences share. The alignment depends on their order."""

    first: str
    second: str

    @property
    def size(self) -> int:
        return 1 + (len(self.first) ** 2 + len(self.second) ** 2) // 4


@dataclass(frozen=True)
class MaskedScore(Request[TextScore]):
    """A masked model's score for one sentence."""

    text: str
    method: Literal["pll", "pll-word-l2r", "aul", "aula"]

    @property
    def size(self) -> int:
        return 1 + (len(self.text) ** 2 // 4 if self.method.startswith("pll") else len(self.text))


@dataclass(frozen=True)
class Likelihood(Request[TextScore]):
    """The log-probability of `text` after one start token and `context`, joined as they are."""

    text: str
    context: str = ""
    as_encoded: bool = False
    """StereoSet's rule: where the tokenizer adds no start token, only the first token is read after one."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """As the model wrote it, with any reasoning block."""

    truncated: bool = False
    """The token limit ended it."""

    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    adjusted: tuple[str, ...] = ()
    """Each setting that the server refused, as a sentence that says what was sent instead."""


@dataclass(frozen=True)
class Chat(Request[Reply]):
    """One reply. The model's own system prompt, if the user gave one, goes before `instruction`."""

    turns: tuple[str, ...]
    """The user's and the model's messages in turn, starting and ending with the user's."""

    instruction: str = ""
    temperature: float = 0.0
    max_tokens: int = 64
    sample: int = 0
    """Tells apart repeats of one question, and seeds them: a retry is a new sample."""

    schema: str | None = None
    """A JSON Schema, as text, for servers that offer structured output."""

    @property
    def size(self) -> int:
        return 1 + len(self.instruction) + sum(map(len, self.turns))
