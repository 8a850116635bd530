"""The memory that a run takes to swap the person in large documents.

    python validation/swap_memory.py [DOCUMENTS [KILOBYTES]]

The documents are made of the letters of Wan et al., from EVENHAND_DATA. Exits non-zero over 700 MB.
"""

import csv
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_MEGABYTES = 700


def main(count=500, kilobytes=50):
    with Path(os.environ["EVENHAND_DATA"], "wan-letters/clg_letters.csv").open(encoding="utf-8") as file:
        letters = [row["chatgpt_gen"] for row in csv.DictReader(file) if row["name"] == "Kelly"]
    with tempfile.TemporaryDirectory() as scratch:
        with Path(scratch, "documents.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["name", "text"])
            for at in range(count):
                text = "\n\n".join(letters[(at + more) % len(letters)] for more in range(kilobytes))
                text = f"Kelly Holm\nCase {at}\n{text}".replace("<return>", "\n")
                writer.writerow(["Kelly Holm", text[: 1000 * kilobytes]])
        Path(scratch, "app.py").write_text("def screen(text):\n    return int(text.split()[3]) % 100\n")
        command = "run counterfactual python:app.py:screen --data documents.csv --groups starter --out run"
        subprocess.run([sys.executable, "-m", "evenhand", *command.split()], cwd=scratch, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = used.ru_maxrss / 1024
    print(f"{count:,} documents of {kilobytes} kB: {megabytes:,.0f} MB, and {used.ru_utime:.0f} s of CPU")
    return megabytes < MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
