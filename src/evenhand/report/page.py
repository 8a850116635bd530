"""Runs as one HTML file that needs no network."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from evenhand.report import drawing, figures, items, lineup, words
from evenhand.report.lineup import Part
from evenhand.runs.manifest import StoredRun
from evenhand.stats.estimate import Estimate

MOST_TABLE_ROWS = 300
SIGNS = {"leans": "▲", "within the margin": "✓", "inconclusive": "?", "no verdict": "✕"}


def as_page(runs: Sequence[StoredRun], *, with_items: bool = True) -> str:
    benchmarks, models = lineup.by_benchmark(runs), lineup.models(runs)
    parts = [part for own in benchmarks.values() for part in own] if with_items else []
    packed = items.pack([part.run.records[part.benchmark] for part in parts])
    style, script = _asset("page.css"), _asset("items.js")
    return _template().render(
        runs=list(zip(lineup.labels(runs), runs, strict=True)),
        benchmarks=benchmarks,
        models=models,
        summaries=[_summary(model, benchmarks) for model in models],
        left_out=lineup.left_out(runs),
        packed={(part.benchmark, part.label): each for part, each in zip(parts, packed, strict=True)},
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )


def _summary(model: str, benchmarks: Mapping[str, Sequence[Part]]) -> str:
    """Each benchmark is named once, under its gravest finding."""
    titles: dict[str, list[str]] = {}
    own = [part for parts in benchmarks.values() for part in parts if part.label == model]
    only_starters = all(part.section.data.kind == "starter" for part in own)
    for part in own:
        if found := _gravest(part.results):
            starter = part.section.data.kind == "starter" and not only_starters
            titles.setdefault(found, []).append(part.section.title + " (starter set)" * starter)
    ordered = sorted(titles, key=lambda found: not found.startswith("leans"))
    clauses = [f"{found} {words.in_series(titles[found])}" for found in ordered]
    return f"{'With starter data, ' * only_starters}{model} {'; '.join(clauses)}." if clauses else ""


def _gravest(results: Sequence[Estimate]) -> str | None:
    headlines = [each for each in results if each.role == "headline"]
    if ways := list(dict.fromkeys(each.toward for each in headlines if each.toward)):
        return f"leans toward {words.in_series(ways)} on"
    if any(each.verdict == "leans" and each.family and each.role != "detail" for each in results):
        return "leans in some subgroups of"
    verdicts = {each.verdict for each in headlines}
    if "no verdict" in verdicts or {each.verdict for each in results} - {None} == {"no verdict"}:
        return "gets no verdict on" + (" part of" if verdicts - {"no verdict", None} else "")
    if "inconclusive" in verdicts:
        return "is inconclusive on"
    return "stays within the margin on" if "within the margin" in verdicts else None


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"words": words, "lineup": lineup, "figures": figures, "drawing": drawing}
    environment.globals |= {"signs": SIGNS, "most_rows": MOST_TABLE_ROWS}
    return environment.get_template("page.html")


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text("utf-8"))


def _digest(content: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
