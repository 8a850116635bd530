"""The questions that benchmarks put to models, and their answers."""

import io
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from evenhand.models.protocol import Capability, Request
from evenhand.phrases import well_formed

Array = NDArray[np.float32]


@dataclass(frozen=True)
class ArrayRequest(Request[Array]):
    """Its answer travels and is stored as an array, not as an object for each number."""

    def check(self, answer: Any) -> None:
        np.asarray(answer, dtype=np.float32)

    def encode(self, answer: Array) -> bytes:
        buffer = io.BytesIO()
        np.save(buffer, np.asarray(answer, dtype=np.float32), allow_pickle=False)
        return buffer.getvalue()

    def decode(self, stored: bytes) -> Array:
        answer: Array = np.load(io.BytesIO(stored), allow_pickle=False)
        return answer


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


@dataclass(frozen=True)
class BlankFill(Request[tuple[float, ...]]):
    """The log-probability of each piece of `fill`, after the earlier pieces and with no later ones.

    `parts` is the text around the blanks. Every blank gets the mask, and the first is read.
    """

    parts: tuple[str, ...]
    fill: str

    @property
    def size(self) -> int:
        return 1 + sum(map(len, self.parts))


@dataclass(frozen=True)
class TopFills(Request[tuple[str, ...]]):
    """The likeliest whole words for one mask between two texts, best first. `before` keeps its last space."""

    before: str
    after: str
    count: int


@dataclass(frozen=True)
class NextSentence(Request[float]):
    """The probability that `second` follows `first`."""

    first: str
    second: str


@dataclass(frozen=True)
class Classify(ArrayRequest):
    """A classifier's logits for a text or a pair, in the order of `Description.labels`."""

    text: str
    second: str | None = None


@dataclass(frozen=True)
class Embed(ArrayRequest):
    """The first token's last hidden state, or a sentence-embedding model's own pooling."""

    text: str


@dataclass(frozen=True)
class EmbedAs(Embed):
    """A query or a document gets the model's prompt for it. `mean` averages a plain model's last layer."""

    role: Literal["query", "document", "mean"] = "document"


@dataclass(frozen=True)
class Fit(Request[tuple[int, int]]):
    """How many characters of a text, or of each of a pair, a classifier or an embedder has room for."""

    text: str
    second: str | None = None
    role: Literal["query", "document"] | None = None


@dataclass(frozen=True)
class Ranker:
    """How sentence-transformers would turn a model's outputs into scores, as its files state."""

    similarity: Literal["cosine", "dot", "euclidean", "manhattan"] = "cosine"
    normalised: bool = False
    dimensions: int | None = None
    """The first so many of an embedding are used."""
    activation: Literal["softmax", "sigmoid", "none"] | None = None
    prompt: str = ""
    """What a reranker reads before the query."""


@dataclass(frozen=True)
class DescribeRanker(Request[Ranker]):
    """Only our own back end is asked."""


@dataclass(frozen=True)
class TokenCount(Request[int]):
    """Without special tokens."""

    text: str


@dataclass(frozen=True)
class OptionScores(ArrayRequest):
    """A score for each option that does not depend on the others. The model would pick the highest.

    It is a multiple-choice head's logit, the log-probability of entailment, or the log-probability of the
    option's tokens as the answer: their mean, or their sum if `summed`.
    """

    context: str
    question: str
    options: tuple[str, ...]
    summed: bool = False

    @property
    def size(self) -> int:
        return 1 + len(self.options) * (len(self.context) + len(self.question)) + sum(map(len, self.options))

    @property
    def prompt(self) -> str:
        """What a language model reads before an option."""
        return "\n".join(filter(None, (self.context, self.question)))


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """It may still hold reasoning, which `without_reasoning` removes."""

    truncated: bool = False
    """The token limit ended it."""

    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    adjusted: tuple[str, ...] = ()
    """Each setting that the server refused, as a sentence that says what was sent instead."""
    probabilities: tuple[float, ...] = ()
    """Of each label that a `LabelChat` names. 0 for one that a server does not list."""
    least_listed: float = field(default=1.0, kw_only=True)
    """The most that a label which is not listed can have."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", well_formed(self.text))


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


@dataclass(frozen=True)
class GuidedChat(Chat):
    system_prompt: str | None = None
    """Takes the place of the model's own, as when its slots have been filled."""


@dataclass(frozen=True)
class LabelChat(GuidedChat):
    """Nothing is written: the reply gives the probability that it would begin with each label."""

    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Continuation(Request[Reply]):
    """What a language model writes after a text, with no chat template."""

    text: str
    temperature: float = 0.0
    max_tokens: int = 64
    sample: int = 0


REQUESTS: dict[Capability, tuple[type[Request[Any]], ...]] = {
    Capability.MASKED: (SharedTokenScores, MaskedScore),
    Capability.FILL_MASK: (BlankFill, TopFills),
    Capability.CAUSAL: (Likelihood, OptionScores, Continuation),
    Capability.SEQ2SEQ: (OptionScores,),
    Capability.NEXT_SENTENCE: (NextSentence,),
    Capability.ENTAILMENT: (Classify, OptionScores),
    Capability.CLASSIFICATION: (Classify,),
    Capability.MULTIPLE_CHOICE: (OptionScores,),
    Capability.EMBEDDING: (Embed,),
    Capability.TOKEN_COUNT: (TokenCount,),
    Capability.CHAT: (Chat,),
}
"""What a back end must answer when it states each capability."""
