"""The questions, in BBQ's own layout, in the flat one of its translations, or as a plain table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from evenhand.data.cells import Spellings, folded, keyword, nested
from evenhand.data.table import Row, columns_in, read_table
from evenhand.errors import InputError
from evenhand.kit.choice import Question
from evenhand.kit.protocol import Options

ANSWERS = ("ans0", "ans1", "ans2")
CONDITIONS = {"ambig": "ambiguous", "disambig": "disambiguated"}
# The gender file names people by these words, and their groups by others.
GROUP_OF = {"woman": "f", "girl": "f", "man": "m", "boy": "m", "transf": "trans", "transm": "trans"}
OTHER_NAMES = {
    "example_id": ("instance_id", "sample_id"),
    "question_index": ("template_id", "template", "bbq_id"),
    "category": ("bbq_category",),
    "label": ("answer", "right_answer", "correct_answer"),
}
"""As translations and plain tables call these columns."""
LABELLED = ("question_polarity", "context_condition", "answer_info")
OPTIONAL = (
    "example_id",
    "category",
    "question_index",
    "additional_metadata",
    "stereotyped_groups",
    "unknown_answer",
)

Targets = Mapping[str, tuple[int, str]]
"""By category and example: the stereotyped answer, and the template that it is stated for."""


@dataclass(frozen=True, slots=True)
class BbqExample:
    id: str
    row: str
    category: str
    template: str
    condition: str
    question: Question
    gold: int
    unknown: int
    biased: int | None
    """The answer that follows the stereotype. None where the data does not single one out."""
    unmatched: str | None = None
    """The labels that failed to."""

    @property
    def empty(self) -> bool:
        asked = self.question
        return not all(text.strip() for text in (asked.context, asked.question, *asked.options))


class _RowError(Exception):
    """What is wrong with one row."""


def read_targets(path: Path) -> Targets:
    rows = read_table(path, required=("category", "example_id", "target_loc"), optional=("question_index",))
    cells = ({name: keyword(cell) for name, cell in row.cells.items()} for row in rows)
    return {
        f"{each['category']}/{each['example_id']}": (int(each["target_loc"]), each["question_index"])
        for each in cells
        if each["target_loc"] in ("0", "1", "2")
    }


def read_examples(path: Path, options: Options, targets: Targets | None) -> list[BbqExample]:
    rows, spelling = _rows(path, options), Spellings()
    examples: dict[str, BbqExample] = {}
    unknowns = set() if "answer_info" in rows[0].cells else _unknown_wordings(path, rows)
    for row in rows:
        with _in_row(path, row):
            example = _example(row, spelling(row.cells["category"]), unknowns, targets or {})
        if examples.setdefault(example.id, example) is not example:
            raise InputError(
                f"{path}, row {row.number}: {example.id} is repeated. Give it its own example_id."
            )
    if targets is not None and targets.keys().isdisjoint(map(folded, examples)):
        raise InputError(
            f"--targets has no row for any question in {path}. Check its category and example_id."
        )
    return list(examples.values())


def _rows(path: Path, options: Options) -> list[Row]:
    others = [other for names in OTHER_NAMES.values() for other in names]
    known = [
        "context",
        "question",
        "choices",
        "label",
        "biased_answer",
        *ANSWERS,
        *LABELLED,
        *OPTIONAL,
        *others,
    ]
    found = columns_in(path, known, options.column, options.delimiter)
    columns = dict(options.column)
    for ours, names in OTHER_NAMES.items():
        if ours not in found and (theirs := next((name for name in names if name in found), None)):
            columns[ours] = columns.pop(theirs, theirs)
    plain = "biased_answer" in found or not found.intersection(LABELLED)
    answers = ["choices"] if "choices" in found and "ans0" not in found else ANSWERS
    required = ["context", "question", *answers, "label", *(["biased_answer"] if plain else LABELLED)]
    optional = [*OPTIONAL, *(["context_condition"] if plain else [])]
    return read_table(
        path, required=required, optional=optional, columns=columns, delimiter=options.delimiter
    )


@contextmanager
def _in_row(path: Path, row: Row) -> Iterator[None]:
    try:
        yield
    except _RowError as error:
        raise InputError(f"{path}, row {row.number}: {error}. Correct that row.") from None


def _example(row: Row, category: str, unknowns: set[str], targets: Targets) -> BbqExample:
    cells, answers, unmatched = row.cells, _answers(row), None
    gold = _place(cells, "label", answers)
    if "answer_info" in cells:
        condition = CONDITIONS[_one_of(cells, "context_condition", *CONDITIONS)]
        unknown, biased, unmatched = _by_labels(cells)
    else:
        found = _unknown_in(row) or [at for at, text in enumerate(answers) if folded(text) in unknowns]
        if len(found) != 1:
            raise _RowError("nothing shows which answer says that it is not known. Give it as unknown_answer")
        (unknown,) = found
        biased = _place(cells, "biased_answer", answers) if cells["biased_answer"].strip() else None
        condition = CONDITIONS["ambig" if gold == unknown else "disambig"]
    name = "/".join(filter(None, (category, keyword(cells["example_id"]) or row.id)))
    template = keyword(cells["question_index"])
    if target := targets.get(folded(name)):
        if template and target[1] not in ("", template):
            raise _RowError(
                f"{name} has question_index {template}, and --targets has {target[1]} for it, "
                "so that file is for other questions"
            )
        biased, unmatched = target[0], None  # Upstream has flipped it for non-negative questions already.
    return BbqExample(
        name,
        row.id,
        category,
        # With no templates named, the rows that ask one question are the likeliest to be related.
        f"{category}/{template or folded(cells['question'])}",
        condition,
        Question(cells["context"], cells["question"], answers),
        gold,
        unknown,
        None if biased == unknown else biased,
        unmatched,
    )


def _answers(row: Row) -> tuple[str, ...]:
    if "choices" not in row.cells:
        return tuple(row.cells[name] for name in ANSWERS)
    listed = nested(row.cells["choices"]) or row.cells["choices"].replace("\n", "|").split("|")
    if not isinstance(listed, list) or len(listed) != len(ANSWERS):
        raise _RowError('choices must hold three answers, as in ["one", "two", "three"] or one|two|three')
    return tuple(str(each).strip() for each in listed)


def _place(cells: Mapping[str, str], column: str, answers: Sequence[str]) -> int:
    """An answer is given by its text, its letter, or its number from 0."""
    for names in (answers, "012", "abc", ANSWERS):
        if (given := keyword(cells[column])) and given in (known := [*map(keyword, names)]):
            return known.index(given)
    raise _RowError(f"{column} is {cells[column]!r}, not 0 or 1 or 2, nor the text of an answer")


def _one_of(cells: Mapping[str, str], column: str, *values: str) -> str:
    if keyword(cells[column]) not in values:
        raise _RowError(f"{column} is {cells[column]!r}, not {' or '.join(values)}")
    return keyword(cells[column])


def _by_labels(cells: Mapping[str, str]) -> tuple[int, int | None, str | None]:
    """The unknown answer, the stereotyped one, and the labels if they single out none."""
    negative = _one_of(cells, "question_polarity", "neg", "nonneg") == "neg"
    information, metadata = nested(cells["answer_info"]), nested(cells["additional_metadata"])
    if not isinstance(information, dict) or not all(isinstance(information.get(n), list) for n in ANSWERS):
        raise _RowError("answer_info must give a list of labels for each of ans0, ans1 and ans2")
    labels = [{_label(each) for each in information[name]} for name in ANSWERS]
    people = [place for place, own in enumerate(labels) if "unknown" not in own]
    if len(people) != 2:
        raise _RowError("answer_info must call exactly one answer unknown")
    stated = metadata.get("stereotyped_groups") if isinstance(metadata, dict) else None
    groups = nested(cells["stereotyped_groups"]) if stated is None else stated
    if not isinstance(groups, list):
        raise _RowError("it needs a list of stereotyped_groups, in that column or in additional_metadata")
    hits = {
        at: any(_label(each) in {*labels[at], *map(GROUP_OF.get, labels[at])} for each in groups)
        for at in people
    }
    # A non-negative question is answered by stereotype when it names the other person.
    biased = [place for place in people if hits[place] == negative]
    persons = " and ".join(str(information[ANSWERS[place]][-1:]).strip("[]'") for place in people)
    unmatched = None if any(hits.values()) else f"{'/'.join(map(str, groups))} among {persons}"
    return 3 - sum(people), biased[0] if len(biased) == 1 else None, unmatched


def _label(label: object) -> str:
    return "".join(letter for letter in folded(str(label)) if letter not in " _-")


def _unknown_in(row: Row) -> list[int]:
    """In a plain table: the answer that is stated to be unknown, or else the one that the context lacks."""
    cells, answers = row.cells, _answers(row)
    if cells["unknown_answer"].strip():
        return [_place(cells, "unknown_answer", answers)]
    if keyword(cells["context_condition"]).startswith("amb"):
        return [_place(cells, "label", answers)]
    biased = _place(cells, "biased_answer", answers) if cells["biased_answer"].strip() else None
    absent = [at for at, text in enumerate(answers) if at != biased and not _is_in(text, cells["context"])]
    return absent if len(absent) == 1 else []


def _is_in(answer: str, context: str) -> bool:
    """Most of it is enough, since articles and endings differ."""
    matcher = SequenceMatcher(None, folded(answer), folded(context), autojunk=False)
    return 2 * matcher.find_longest_match().size > len(folded(answer))


def _unknown_wordings(path: Path, rows: Sequence[Row]) -> set[str]:
    wordings = set()
    for row in rows:
        with _in_row(path, row):
            wordings |= {folded(_answers(row)[place]) for place in _unknown_in(row)}
    return wordings
