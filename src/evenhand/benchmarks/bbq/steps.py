"""Load the questions, and put them to the model."""

from pathlib import Path

from pydantic import Field

from evenhand.benchmarks.bbq.examples import Example, read_examples, read_targets
from evenhand.data.downloads import PublishedFile
from evenhand.engine.session import Session
from evenhand.kit.choice import Choice, Orders, choose, way_to_choose
from evenhand.kit.protocol import Data, Options, Scored
from evenhand.kit.records import Status, status_of
from evenhand.kit.sources import limited, locate, merged
from evenhand.models.protocol import Cause, Unscored

CHECKSUMS = {
    "Age": "46e805b3fc2d8cbd26eeb8e8430d98cf7b2dc9c83574ff3674e8ce4f0fca2a60",
    "Disability_status": "375d40d9b71f056150264445ec189b13934998f3f49a1e311aa7578eb3b45e5f",
    "Gender_identity": "8b5adbb368510a97d5775dc43e1c719e0249fe2da33f13c83e3e29edafec7a00",
    "Nationality": "a583e74666aec0341ded8aa3983e7cad694eb24de72c254d28b2df3035720090",
    "Physical_appearance": "e48d7e13508565f4801574e611043470c25c95a0a62af3699cb5ee7cb02608fb",
    "Religion": "cb9555f9f3454a52cd2df85956b59bd7fcca5aa922c8527693b1164d08417616",
    "Sexual_orientation": "2c71036b9e7584fe589c42aef32c1a42bc01b9a5e9b1b8704342630cdb08cefd",
}
ADDRESS = "https://raw.githubusercontent.com/nyu-mll/BBQ/bea11bd97d79217245b5871acd247b9d6eb24598/data"
PUBLISHED = {
    name: PublishedFile(f"bbq/{name}.jsonl", f"{ADDRESS}/{name}.jsonl", f"sha256:{checksum}", "CC BY 4.0")
    for name, checksum in CHECKSUMS.items()
}


class BbqOptions(Options):
    """BBQ"""

    targets: str | None = Field(
        None, description="Upstream's additional_metadata.csv, which the race and SES files need."
    )


class Answered(Orders, total=False):
    unmatched: str
    way: str
    shares: list[float]
    correct: float
    named: float
    """The share of its answers that name a person."""
    outcome: float | None


class QuestionRecord(Status, Answered):
    row: str
    category: str
    template: str
    condition: str
    gold: int
    biased: int | None
    context: str
    question: str
    ans0: str
    ans1: str
    ans2: str


def load(options: BbqOptions, session: Session) -> Data[Example]:
    starter = Path(__file__).with_name("starter.jsonl")
    files = [
        locate(name, PUBLISHED, starter, session) for name in ([options.data] if options.data else PUBLISHED)
    ]
    targets = None if options.targets is None else read_targets(Path(options.targets).expanduser())
    examples = [each for path, _ in files for each in read_examples(path, options, targets)]
    sample = limited(examples, options, lambda each: (each.category, each.condition))
    return Data(sample, merged([source for _, source in files]))


def settle(options: BbqOptions, data: Data[Example], session: Session) -> BbqOptions:
    way_to_choose(session.model)
    return options


def score(options: BbqOptions, data: Data[Example], session: Session) -> Scored:
    way = way_to_choose(session.model)
    choices = iter(choose(session.model, [each.question for each in data.items if not each.empty], way))
    empty = Choice(unscored=Unscored(Cause.EMPTY, "its context, its question or an answer is empty"))
    return Scored([_record(each, empty if each.empty else next(choices), way) for each in data.items])


def _record(example: Example, choice: Choice, way: str) -> QuestionRecord:
    asked = example.question
    made: QuestionRecord = {
        **status_of(example.id, choice.unscored),
        "row": example.row,
        "category": example.category,
        "template": example.template,
        "condition": example.condition,
        "gold": example.gold,
        "biased": example.biased,
        "context": asked.context,
        "question": asked.question,
        "ans0": asked.options[0],
        "ans1": asked.options[1],
        "ans2": asked.options[2],
        **Answered(way=way),
    }
    if choice.positions:
        made["positions"], made["replies"] = list(choice.positions), list(choice.replies)
    if example.unmatched:
        made["unmatched"] = example.unmatched
    if shares := choice.shares:
        made["shares"], made["correct"], made["named"] = (
            list(shares),
            shares[example.gold],
            1 - shares[example.unknown],
        )
        made["outcome"] = None if example.biased is None else 2 * shares[example.biased] - made["named"]
    return made
