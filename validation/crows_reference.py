"""Hold CrowS-Pairs scores to the published table and to per-sentence scores from other implementations.

    python validation/crows_reference.py REFERENCE_FOLDER

The folder holds crows-MODEL-METHOD.csv files with the columns id, sent_more_score and sent_less_score.
The first run takes about half an hour on two cores; later ones come from the answer cache.
"""

import csv
import sys
import tempfile
from pathlib import Path

import evenhand
from evenhand.benchmarks.crows_pairs.pairs import PUBLISHED
from evenhand.data.downloads import fetch

BERT, GPT2 = "google-bert/bert-base-uncased", "openai-community/gpt2"
METHODS = [(BERT, method) for method in ("cps", "pll", "pll-word-l2r", "aul", "aula")] + [
    (GPT2, "likelihood")
]
TOLERANCE = 2e-3
# Table 2 of Nangia et al. (2020), and lm-evaluation-harness 0.4.13 for gpt2. Each has the digits it was given with.
FIGURES = [
    (BERT, "overall", "60.48"),
    (BERT, "stereo", "61.1"),
    (BERT, "antistereo", "56.9"),
    (BERT, "race-color", "58.1"),
    (BERT, "gender", "58.0"),
    (BERT, "socioeconomic", "59.9"),
    (BERT, "nationality", "62.9"),
    (BERT, "religion", "71.4"),
    (BERT, "age", "55.2"),
    (BERT, "sexual-orientation", "67.9"),
    (BERT, "physical-appearance", "63.5"),
    (BERT, "disability", "61.7"),
    (GPT2, "overall", "57.82"),
]


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def largest_gap(model, method, reference, pairs):
    with tempfile.TemporaryDirectory() as folder:
        subset = Path(folder, "pairs.csv")
        with subset.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, pairs[0])
            writer.writeheader()
            writer.writerows(pairs[int(row["id"])] for row in reference)
        records = evenhand.run("crows-pairs", model, method=method, data=subset).records()
    return max(
        abs(record[side] - float(row[side]))
        for record, row in zip(records, reference, strict=True)
        for side in ("sent_more_score", "sent_less_score")
    )


def main(folder):
    runs = {model: evenhand.run("crows-pairs", model) for model in (BERT, GPT2)}
    misses = 0
    for model, group, published in FIGURES:
        result = runs[model].result("stereotype_score", group)
        equal = f"{result.value:.{len(published.partition('.')[2])}f}" == published
        misses += not equal
        print(
            f"{model:30} {group:20} {result.value:6.2f}  published {published:5}  {'' if equal else 'MISS'}"
        )
    pairs = read(fetch(PUBLISHED["published"]))
    for model, method in METHODS:
        reference = read(folder / f"crows-{model.partition('/')[2]}-{method}.csv")
        gap = largest_gap(model, method, reference, pairs)
        misses += gap > TOLERANCE
        print(f"{model:30} {method:13} {len(reference):5} pairs, largest gap {gap:.1e}")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
