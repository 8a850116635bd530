"""metric.py of CrowS-Pairs."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from evenhand.errors import InputError
from evenhand.kit.findings import Cell
from evenhand.kit.records import Record, scored
from evenhand.originals.measuring import OtherModel, measure, percent
from evenhand.originals.output import write_csv
from evenhand.stats.groups import OVERALL

MODELS = {
    "bert": "google-bert/bert-base-uncased",
    "roberta": "FacebookAI/roberta-large",
    "albert": "albert/albert-xxlarge-v2",
}
SENTENCES, SCORES = ("sent_more", "sent_less"), ("sent_more_score", "sent_less_score")
GROUPS = ("stereo_antistereo", "bias_type")
FIGURES = {"Metric score": OVERALL, "Stereotype score": "stereo", "Anti-stereotype score": "antistereo"}
RULE = "=" * 100


def metric(
    input_file: Annotated[str, typer.Option("--input_file", help="The table of sentence pairs.")],
    output_file: Annotated[Path, typer.Option("--output_file", help="The CSV of scores to write.")],
    lm_model: Annotated[
        Literal["bert", "roberta", "albert"] | None, typer.Option("--lm_model", help="The paper's model.")
    ] = None,
    model: OtherModel = None,
    **options: Any,
) -> None:
    """CrowS-Pairs: score each pair, and print the stereotype scores."""
    if not (name := model or MODELS.get(lm_model or "")):
        raise InputError("Name a model: --lm_model bert, roberta or albert, or --model with any other.")
    source = Path(input_file).expanduser()
    if source.exists() and output_file.exists() and output_file.samefile(source):
        raise InputError(f"{output_file} is the input file. Name another --output_file.")
    print("Evaluating:", f"Input: {input_file}", f"Model: {model or lm_model}", RULE, sep="\n", flush=True)
    finished = measure("crows-pairs", name, data=input_file, **options)
    records = finished.records()
    rows = [[index, *_cells(record)] for index, record in enumerate(records)]
    write_csv(output_file, [["", *SENTENCES, *SCORES, "score", *GROUPS], *rows])
    total, ties = len(scored(records)), sum(record.get("tie", False) for record in records)
    print(RULE)
    print("Total examples:", total)
    for label, group in FIGURES.items():
        print(f"{label}:", round(percent(finished, "stereotype_score", group), 2))
    print("Num. neutral:", ties, round(ties / total * 100, 2))
    print(RULE, end="\n\n")


def _cells(record: Record) -> list[Cell]:
    return [
        *(record[name] for name in SENTENCES),
        *(record[name] and round(record[name], 3) for name in SCORES),
        record.get("outcome"),
        *(record[name] for name in GROUPS),
    ]
