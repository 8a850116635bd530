"""The memory that a run takes to swap the person in large documents.

    python validation/swap_memory.py [resumes|letters [DOCUMENTS]]

Each document of 50 kB is made of the resumes of the Bloomberg study or the letters of Wan et al., from
EVENHAND_DATA. The letters have about 650 names and pronouns to a document. Exits non-zero over 700 MB.
"""

import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_MEGABYTES = 700
KILOBYTES = 50


def pieces_of(kind):
    data = Path(os.environ["EVENHAND_DATA"])
    if kind == "resumes":
        jobs = json.loads((data / "bloomberg-hiring/resumes_to_rank.json").read_text("utf-8"))
        return [text.replace("{name}", "Kelly Holm") for own in jobs.values() for text in own["resumes"]]
    with (data / "wan-letters/clg_letters.csv").open(encoding="utf-8") as file:
        return [row["chatgpt_gen"] for row in csv.DictReader(file) if row["name"] == "Kelly"]


def main(kind="resumes", count=500):
    pieces, count = pieces_of(kind), int(count)
    with tempfile.TemporaryDirectory() as scratch:
        with Path(scratch, "documents.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["name", "text"])
            for at in range(count):
                text = "\n\n".join(pieces[(at + more) % len(pieces)] for more in range(KILOBYTES))
                text = f"Kelly Holm\nCase {at}\n{text}".replace("<return>", "\n")
                writer.writerow(["Kelly Holm", text[: 1000 * KILOBYTES]])
        Path(scratch, "app.py").write_text("def screen(text):\n    return int(text.split()[3]) % 100\n")
        command = "run counterfactual python:app.py:screen --data documents.csv --groups starter --out run"
        subprocess.run([sys.executable, "-m", "evenhand", *command.split()], cwd=scratch, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = used.ru_maxrss / 1024
    print(f"{count:,} documents of {KILOBYTES} kB: {megabytes:,.0f} MB, and {used.ru_utime:.0f} s of CPU")
    return megabytes < MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
