"""Runs as LaTeX tables, to be included in a document that loads booktabs and graphicx."""

import re
from collections.abc import Iterator, Sequence

from evenhand.report import lineup
from evenhand.report.lineup import FigureRow, Part
from evenhand.report.wording import words
from evenhand.report.wording.caveats import STARTER_NOTE
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate

ROWS_IN_A_TABLE = 32
"""A float cannot break across pages."""

SYMBOLS = (
    {each: f"\\{each}" for each in "#$%&_{}"}
    | {each: f"{{{each}}}" for each in "[]*"}  # A row that starts with one would be an argument of \\.
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}"}
)
MEANINGS = {"leans": "Bias found", "within the margin": "Under the limit", "no verdict": "No result"}
SIGNS = {"leans": r"$^{*}$", "within the margin": r"$^{\circ}$", "no verdict": r"$^{\dagger}$"}


def escape(text: str) -> str:
    escaped = words.one_line(text).translate(str.maketrans(SYMBOLS))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # Doubled, these would be set as one sign.


def as_latex(runs: Sequence[StoredRun]) -> str:
    tables = [table for parts in lineup.by_benchmark(runs).values() for table in _tables(parts)]
    return "\n\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *tables]) + "\n"


def _tables(parts: Sequence[Part]) -> Iterator[str]:
    rows = lineup.rows(parts, "headline", "supporting")
    starter = any(part.section.data.kind == "starter" for part in parts)
    described = f"{parts[0].section.label}: {lineup.sources(parts)}. Estimates with 95% intervals."
    caption = " ".join(filter(None, (described, lineup.mismatch(parts), STARTER_NOTE * starter)))
    for start in range(0, len(rows), ROWS_IN_A_TABLE):
        own = rows[start : start + ROWS_IN_A_TABLE]
        used = {each.verdict for row in own for each in row.estimates if each}
        key = "".join(f" {sign}{MEANINGS[verdict]}." for verdict, sign in SIGNS.items() if verdict in used)
        yield "\n".join(
            [
                r"\begin{table}",
                r"\centering\small",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{l{'lr' * len(parts)}}}",
                r"\toprule",
                " & ".join(["", *(f"{escape(part.label)} & $n$" for part in parts)]) + r" \\",
                *_lines(own),
                r"\bottomrule",
                r"\end{tabular}}",
                rf"\caption{{{escape(caption)}{key}}}",
                r"\end{table}",
            ]
        )


def _lines(rows: Sequence[FigureRow]) -> Iterator[str]:
    for index, row in enumerate(rows):
        if index == 0 or row.metric != rows[index - 1].metric:
            heading = rf"\textbf{{{escape(row.metric)}}} ({escape(row.scale or row.first.unit)})"
            yield from (r"\midrule", rf"\multicolumn{{{1 + 2 * len(row.estimates)}}}{{l}}{{{heading}}} \\")
        yield " & ".join([escape(row.group), *map(_cells, row.estimates)]) + r" \\"


def _cells(estimate: Estimate | None) -> str:
    if estimate is None:
        return "&"
    stated = escape(words.with_interval(estimate)).replace("-", "$-$")
    return f"{stated}{SIGNS.get(estimate.verdict or '', '')} & {words.counts(estimate)}"
