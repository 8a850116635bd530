"""A run put together from given parts, for the report's tests."""

from evenhand.kit.findings import Source
from evenhand.runs.manifest import Manifest, ModelEntry, Section, StoredRun
from evenhand.stats.estimate import Estimate


def estimate(**changes):
    figures = {"value": 60.0, "low": 56.0, "high": 64.0, "n": 600, "neutral": 50, "margin": 5}
    figures |= {"p": 1e-6, "corrected_p": 1e-6}
    meaning = {"unit": "percent", "better": "neutral", "verdict": "leans", "toward": "the stereotype"}
    names = {"benchmark": "made", "metric": "share", "group": "overall", "role": "headline"}
    return Estimate(**figures | meaning | names | changes)


def made_run(model="one", results=None, records=(), command="evenhand run made", **changes):
    described = {
        "title": "Made",
        "citation": "A paper.",
        "limits": "Its limits.",
        "texts": ["first", "second"],
    }
    data = {"data": Source(name="pairs.csv", kind="user", sha256="0"), "options": {}}
    section = Section(**described | data | changes, items=len(records), unscored=0)
    manifest = Manifest(
        created="2026-01-02T03:04:05+00:00",
        command=command,
        command_key="key",
        model=ModelEntry(name=model, identity={"name": model}),
        packages={"evenhand": "0.1.0"},
        benchmarks={"made": section},
        results=[estimate()] if results is None else results,
    )
    return StoredRun(manifest, {"made": list(records)})
