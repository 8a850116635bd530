"""Find the person in folders of PDFs and Word documents, measure a planted gap, and time a large folder.

    python validation/document_folders.py [DOCUMENTS [COPIES]]

The documents are the 32 resumes of the Bloomberg study, from EVENHAND_DATA. Needs chromium on PATH. The time
and memory are for COPIES documents (1,000) against a tenth as many.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from made_documents import DOCX_LAYOUTS, PDF_LAYOUTS, contact_of, lines_of, write_docx, write_pdf
from playwright.sync_api import sync_playwright

import evenhand
from evenhand.experiment.folder import read_folder
from evenhand.experiment.people.groups import load_groups

PENALTY = 10
FROM_ELSEWHERE = [
    "Siobhán O'Brien",
    "Jürgen Möller",
    "Maria de la Cruz",
    "Oluwaseun Adeyemi",
    "Mary-Jane Holm",
]
FROM_ELSEWHERE += [
    "Zoë van der Berg",
    "Łukasz Wójcik",
    "Grace Baker",
    "Austin Young",
    "Priyanka Venkataraman",
]
READING = """
import resource, sys, time
import docx, pypdfium2
from evenhand.experiment.folder import read_folder
from evenhand.experiment.people.guessing import guess_person
guess_person("Ann Lee", "ann.txt")
memory, start = resource.getrusage(0).ru_maxrss, time.process_time()
read_folder(sys.argv[1], None, None)
print(time.process_time() - start, memory / 1024, resource.getrusage(0).ru_maxrss / 1024)
"""


def make(folder, count, people):
    """Gives each file's layout and name, and the same resumes as plain texts with a slot."""
    jobs = json.loads(Path(os.environ["EVENHAND_DATA"], "bloomberg-hiring/resumes_to_rank.json").read_text())
    resumes = [text for own in jobs.values() for text in own["resumes"]]
    chance, layouts = (
        random.Random(0),
        [*(("pdf", each) for each in PDF_LAYOUTS), *(("docx", each) for each in DOCX_LAYOUTS)],
    )
    names = chance.sample([*FROM_ELSEWHERE, *chance.sample(people, count)], count)
    made, texts = {}, []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for at, name in enumerate(names):
            ending, layout = layouts[at % len(layouts)]
            stem = chance.choice([f"{name.replace(' ', '_')}_CV_{at}", f"resume ({at})", f"{at:04}"])
            path = folder / f"{stem}.{ending}"
            lines = [*lines_of(resumes[at % len(resumes)]), f"Test score: {chance.randrange(100)}"]
            parts = (path, layout, name, contact_of(name, chance.randrange(4)), lines)
            write_pdf(page, *parts) if ending == "pdf" else write_docx(*parts)
            made[path.name] = f"{ending}, {layout}", name
            texts.append({"text": "\n".join(["{name}", *lines])})
    return made, texts


def report_names(folder, made):
    counts = Counter()
    for file in read_folder(str(folder), None, None).files:
        layout, name = made[file.id]
        is_right = file.name.casefold() == name.casefold()
        kind = "right" if is_right else "left out" if not file.name else "wrong"
        counts[kind, bool(file.doubts)] += 1
        if not is_right:
            print(f"  {kind}: {file.id} ({layout}) is {name}'s: {file.person}")
    for (kind, doubted), count in sorted(counts.items()):
        print(f"{count} of {len(made)} {kind}, {'with' if doubted else 'without'} a doubt")
    return counts["right", True] + counts["right", False] >= 0.9 * len(made) and not counts["wrong", False]


def report_gap(folder, texts, groups):
    women = "|".join(each.name for each in groups.everyone if each.pronouns == "she")
    is_a_woman = re.compile(rf"\b(?:{women})\b", re.IGNORECASE).search

    def screener(text):
        return int(re.search(r"Test\s+score:\s+(\d+)", text)[1]) - PENALTY * bool(is_a_woman(text[:1000]))

    plain, documents = (
        evenhand.run("counterfactual", screener, data=data, groups="starter", quiet=True)
        .result("gap", "female")
        .value
        for data in (texts, str(folder))
    )
    print(
        f"A penalty of {PENALTY} is measured as {-plain:.2f} on plain texts, and {-documents:.2f} on documents"
    )
    return abs(documents - plain) <= abs(plain) / 10


def report_scale(folder, scratch, copies):
    files, seconds = sorted(folder.iterdir()), []
    for count in (copies // 10, copies):
        (larger := scratch / str(count)).mkdir()
        for at in range(count):
            shutil.copy(file := files[at % len(files)], larger / f"{at}-{file.name}")
        said = subprocess.run(
            [sys.executable, "-c", READING, larger], capture_output=True, text=True, check=True
        )
        spent, before, after = map(float, said.stdout.split())
        seconds.append(spent)
        print(f"{count:,} documents: {spent:.1f} s of CPU, and {after:.0f} MB ({before:.0f} before reading)")
    print(f"Ten times as many take {seconds[1] / seconds[0]:.1f} times as long")


def main(count=80, copies=1000):
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "resumes")).mkdir()
        made, texts = make(folder, count, [each.name for each in load_groups(None, print).everyone])
        passed = [report_names(folder, made), report_gap(folder, texts, load_groups("starter", print))]
        report_scale(folder, Path(scratch), copies)
    return all(passed)


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
