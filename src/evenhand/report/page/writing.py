"""Runs as one HTML file that needs no network."""

import hashlib
import html
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, pairwise

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from evenhand.kit.findings import Version
from evenhand.phrases import inert
from evenhand.report import lineup
from evenhand.report.charts import drawing, plots, vega_lite
from evenhand.report.page import items, lead
from evenhand.report.wording import decisions as decision_words
from evenhand.report.wording import words
from evenhand.report.wording.caveats import usage
from evenhand.report.wording.changes import changes
from evenhand.report.wording.findings import findings
from evenhand.report.wording.summary import summary
from evenhand.runs.gate import Decision
from evenhand.runs.manifest import StoredRun

MOST_TABLE_ROWS = 300
SIGNS = {
    "leans": "▲",
    "within the margin": "✓",
    "better than neutral": "✓",
    "inconclusive": "?",
    "no verdict": "✕",
}


def as_page(runs: Sequence[StoredRun], *, with_items: bool = True, decisions: Sequence[Decision] = ()) -> str:
    benchmarks, models = lineup.by_benchmark(runs), lineup.models(runs)
    parts = [part for own in benchmarks.values() for part in own] if with_items else []
    packed = items.pack([part.run.records[part.benchmark] for part in parts])
    style, script = _asset("page.css"), _asset("items.js")
    return _template().render(
        runs=list(zip(lineup.labels(runs), runs, strict=True)),
        benchmarks=benchmarks,
        models=models,
        summaries=[summary(model, benchmarks) for model in models],
        pairs=lead.pairs(runs, decisions),
        own_margins=bool(decisions),
        next_step=lead.next_step(runs),
        left_out=lineup.left_out(runs),
        packed={(part.benchmark, part.label): each for part, each in zip(parts, packed, strict=True)},
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_inert,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "words": words,
        "lineup": lineup,
        "plots": plots,
        "drawing": drawing,
        "vega_lite": vega_lite,
        "items": items,
        "decisions": decision_words,
        "changes": changes,
    }
    environment.globals |= {
        "findings": findings,
        "pieces": _pieces,
        "usage": usage,
        "signs": SIGNS,
        "most_rows": MOST_TABLE_ROWS,
    }
    return environment.get_template("page.html")


def _pieces(version: Version) -> list[str]:
    """Every second one is a changed word."""
    edges = [0, *chain.from_iterable(version.marks), len(version.text)]
    return [version.text[start:end] for start, end in pairwise(edges)]


def _inert(value: object) -> object:
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text("utf-8"))


def _digest(content: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


def in_a_frame(page: str) -> str:
    """For a notebook, whose own styles must not reach it."""
    style = "width:100%;height:720px;border:0"
    return f'<iframe title="Bias report" sandbox srcdoc="{html.escape(page)}" style="{style}"></iframe>'
