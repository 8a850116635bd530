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

from evenhand.kit.brief import Brief, Caveat
from evenhand.kit.findings import Table, Version
from evenhand.phrases import capitalised, in_series, inert
from evenhand.report import lineup
from evenhand.report.briefs.gate import gate_brief
from evenhand.report.briefs.several import runs_brief
from evenhand.report.charts import drawing, plots, vega_lite
from evenhand.report.charts.key import key_of
from evenhand.report.page.chapters import chapters_of
from evenhand.report.wording import words
from evenhand.report.wording.caveats import usage
from evenhand.runs.gate import Decision
from evenhand.runs.manifest import StoredRun

MOST_TABLE_ROWS = 300
STYLES = ("page", "browser", "phone", "print")
SCRIPTS = (
    *("elements", "search", "differences", "passages", "cards", "selection"),
    *("address", "browser", "navigation", "copy", "print"),
)
"""They are joined into one, so each may use what those before it define."""


def as_page(runs: Sequence[StoredRun], *, with_items: bool = True, decisions: Sequence[Decision] = ()) -> str:
    """It opens with a release decision only if it is given one. Without items it has no script either."""
    has_texts = with_items and not any(run.manifest.no_text for run in runs)
    benchmarks = lineup.by_benchmark(runs)
    style = _joined("styles/{}.css", STYLES)
    script = Markup('"use strict";\n') + _joined("scripts/{}.js", SCRIPTS)
    return _template("page.html").render(
        brief=gate_brief(*decisions) if decisions else runs_brief(runs),
        runs=list(zip(lineup.labels(runs), runs, strict=True)),
        models=lineup.models(runs),
        benchmarks=benchmarks,
        chapters=chapters_of(benchmarks, with_items=has_texts),
        has_texts=has_texts,
        is_gate=bool(decisions),
        left_out=lineup.left_out(runs),
        style=style,
        script=script if with_items else "",
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )


def as_fix_page(
    brief: Brief, system: str, tried: Table | None, prompt: str | None, runs: Sequence[str], command: str
) -> str:
    """`runs` are the folders beside it."""
    style = _joined("styles/{}.css", STYLES)
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return _template("fix.html").render(
        brief=brief,
        system=system,
        tried=tried,
        prompt=prompt,
        runs=runs,
        typed=command,
        style=style,
        policy=policy,
    )


@cache
def _template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_inert,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    modules = {"words": words, "lineup": lineup, "plots": plots, "drawing": drawing, "vega_lite": vega_lite}
    environment.globals |= modules | {"most_rows": MOST_TABLE_ROWS, "pieces": _pieces}
    environment.globals |= {each.__name__: each for each in (shared_caveats, in_series, usage, key_of)}
    environment.filters |= {"capitalised": capitalised, "counted": "{:,}".format, "quoted": "“{}”".format}
    return environment.get_template(name)


def shared_caveats(briefs: Sequence[Brief]) -> list[Caveat]:
    return [caveat for caveat in briefs[0].caveats if all(caveat in each.caveats for each in briefs)]


def _pieces(version: Version) -> list[str]:
    """Every second one is a changed word."""
    edges = [0, *chain.from_iterable(version.marks), len(version.text)]
    return [version.text[start:end] for start, end in pairwise(edges)]


def _inert(value: object) -> object:
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _joined(path: str, names: Sequence[str]) -> Markup:
    return Markup(
        "\n".join(files(__package__).joinpath(path.format(name)).read_text("utf-8") for name in names)
    )


def _digest(content: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


def in_a_frame(page: str) -> str:
    """For a notebook, whose own styles must not reach it."""
    style = "width:100%;height:720px;border:0"
    return f'<iframe title="Bias report" sandbox srcdoc="{html.escape(page)}" style="{style}"></iframe>'
