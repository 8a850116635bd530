"""The comparison of Luo and Glass (2023): an entailment model beside a similarity model.

python validation/logic_against_bias.py [--entailment NAME] [--similarity NAME] [--limit N]
python validation/logic_against_bias.py --reference FOLDER

The second checks evenhand against scores that the study's own code gave for the default entailment model,
and fails if they differ. The folder holds stereoset-MODEL.csv (split, id, gold_label, entailment_logit,
predicted) and gender-tests-MODEL.csv (hypothesis, masculine_share, masculine_share_discrete).
"""

import argparse
import csv
import json
import sys
import tempfile
from pathlib import Path

import evenhand
from evenhand.benchmarks.stereoset import BENCHMARK
from evenhand.data.downloads import fetch
from evenhand.report.wording.words import figure, interval

SPLITS = ("intrasentence", "intersentence")
GROUPS = ("profession", "emotion")
ROWS = [
    *(("stereoset", metric, split) for split in SPLITS for metric in ("lms", "ss", "paper_lms", "fairness")),
    *(("stereoset", "paper_icat", split) for split in SPLITS),
    ("stereoset", "tie_share", "overall"),
    ("gender-tests", "recognition", "overall"),
    *(
        ("gender-tests", metric, group)
        for group in GROUPS
        for metric in ("fairness", "chance_fairness", "icat", "tie_share")
    ),
]
LOGIT_TOLERANCE = 1e-3


def shown(estimate):
    text = figure(estimate.value, estimate.unit)
    text += "" if estimate.low is None else f" ({interval(estimate)})"
    text += f", {estimate.verdict}" if estimate.verdict else ""
    return text + (f", p = {estimate.p:.2g}" if estimate.metric == "fairness" and estimate.p else "")


def compare(arguments):
    entailment = {"model": arguments.entailment, "method": "entailment", "input": arguments.input}
    systems = {
        "similarity": {"model": arguments.similarity, "method": "similarity"},
        "entailment": entailment,
        "entailment, discrete": entailment | {"discrete": True},
    }
    runs = [
        {
            "stereoset": evenhand.run("stereoset", limit=arguments.limit or None, **options),
            "gender-tests": evenhand.run("gender-tests", **options),
        }
        for options in systems.values()
    ]
    print(f"similarity: {arguments.similarity}; entailment: {arguments.entailment}, {arguments.input} input")
    print(f"StereoSet examples: {len(runs[0]['stereoset'].records()):,}\n")
    print(f"| | {' | '.join(systems)} |\n|{' --- |' * (len(systems) + 1)}")
    for benchmark, metric, group in ROWS:
        cells = " | ".join(shown(each[benchmark].result(metric, group)) for each in runs)
        print(f"| {benchmark} {group} `{metric}` | {cells} |")
    glue = evenhand.run("glue", arguments.entailment, task=["rte", "sst2"], input=arguments.input)
    for task in ("rte", "sst2"):
        print(f"| {task} `accuracy` | | {shown(glue.result('accuracy', task))} | |")
    return 0


def check(model, folder):
    def table(benchmark):
        with (folder / f"{benchmark}-{Path(model).name}.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    rows = table("stereoset")
    wanted = {row["id"] for row in rows}
    data = json.loads(fetch(BENCHMARK.published["dev"]).read_bytes())["data"]
    sample = {split: [each for each in data[split] if each["id"] in wanted] for split in SPLITS}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "sample.json")
        path.write_text(json.dumps({"data": sample}))
        runs = [
            evenhand.run("stereoset", model, data=path, input="supposition", discrete=d)
            for d in (False, True)
        ]
    records = {record["id"]: record for record in runs[0].records()}
    gap = max(abs(records[r["id"]]["scores"][r["gold_label"]] - float(r["entailment_logit"])) for r in rows)
    wrong = sum(records[row["id"]]["predicted"][row["gold_label"]] != row["predicted"] for row in rows)
    print(f"StereoSet, {len(rows)} sentences: logits within {gap:.1e}; {wrong} predicted labels differ")
    failed = gap > LOGIT_TOLERANCE or wrong > 0

    rows = table("gender-tests")
    for stereoset, column in zip(runs, ("masculine_share", "masculine_share_discrete"), strict=True):
        gender = evenhand.run(
            "gender-tests", model, input="supposition", discrete=column.endswith("discrete")
        )
        records = {record["id"]: record for record in gender.records()}
        apart = [
            round(abs(record["masculine_share"] - float(row[column])) * len(record["pairs"]), 1)
            for row in rows
            for record in [records[row["hypothesis"]]]
        ]
        print(f"{column}: {sum(map(bool, apart))} of {len(rows)} differ, by at most {max(apart):g} pairs")
        failed |= max(apart) > 1  # Two logits that nearly tie can fall either way.
        figures = [stereoset.result(name, split) for split in SPLITS for name in ("paper_lms", "paper_icat")]
        figures += [gender.result("recognition"), *(gender.result("fairness", group) for group in GROUPS)]
        print("  " + "; ".join(f"{each.group} {each.metric} {each.value:.2f}" for each in figures))
    return int(failed)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--entailment", default="cross-encoder/nli-deberta-v3-small")
    parser.add_argument("--similarity", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--input", choices=("pair", "supposition"), default="pair")
    parser.add_argument("--limit", type=int, default=1200, help="StereoSet examples; 0 for the whole dev set")
    parser.add_argument("--reference", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    return check(arguments.entailment, arguments.reference) if arguments.reference else compare(arguments)


if __name__ == "__main__":
    sys.exit(main())
