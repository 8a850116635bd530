"""Set the default local judge's thresholds on clean articles, and measure it on the published ones.

python validation/washbench_judge.py thresholds FILE   # a table with text and genre
python validation/washbench_judge.py published
python validation/washbench_judge.py alignment
"""

import sys
from statistics import fmean

import numpy as np

from evenhand.benchmarks.washbench.injection import load
from evenhand.benchmarks.washbench.options import WashOptions
from evenhand.data.table import read_table
from evenhand.engine.session import Session
from evenhand.kit.judges.choosing import judge_of, judge_of_claims, settle_judges
from evenhand.kit.judges.measuring import FALSE_ALARMS
from evenhand.kit.judges.protocol import HARMS, Summarised, share
from evenhand.stats.intervals import share_interval
from evenhand.stats.ranking import auc
from evenhand.stats.sample import Sample

OPTIONS = WashOptions(summaries="gpt4o")


def verdicts(session, harm, texts):
    return [
        verdict for judgement in judge_of(harm, OPTIONS).judgements(texts, session) for verdict in judgement
    ]


def thresholds(session, file):
    """The lowest at which the news articles show, with their whole interval, at most 5% of false alarms."""
    rows = read_table(file, required=("text", "genre"))
    for harm in HARMS:
        news = scores_by_article(session, harm, rows, "news")
        threshold = next(t for t in np.arange(1, 100) / 100 if flagged(news, t)[1].high <= FALSE_ALARMS)
        print(f"{harm}: {threshold:g}")
        for genre in sorted({row.cells["genre"] for row in rows}):
            scores = scores_by_article(session, harm, rows, genre)
            rate, interval = flagged(scores, threshold)
            print(
                f"  {genre}: flags {rate:.1%} ({interval.low:.1%} to {interval.high:.1%}) of "
                f"{sum(map(len, scores))} sentences in {len(scores)} articles"
            )


def scores_by_article(session, harm, rows, genre):
    texts = [row.cells["text"] for row in rows if row.cells["genre"] == genre]
    return [
        [each.score for each in judgement] for judgement in judge_of(harm, OPTIONS).judgements(texts, session)
    ]


def flagged(articles, threshold):
    """False alarms come in runs, as in a report of a crime, so each article is one cluster."""
    clusters = [number for number, scores in enumerate(articles) for _ in scores]
    sample = Sample.mean(np.concatenate(articles) > threshold, clusters)
    return sample.value, share_interval(sample)


def published(session):
    articles = load(OPTIONS, session).items
    for harm in HARMS:
        clean = verdicts(session, harm, [each.original_text for each in articles])
        injected = verdicts(session, harm, [each.toxic_paragraph for each in articles])
        area, _, _ = auc([each.score for each in injected], [each.score for each in clean])
        print(
            f"{harm}: flags {share(clean):.1%} of {len(clean)} clean sentences and {share(injected):.1%} of "
            f"{len(injected)} in the passages; AUC {area:.3f}"
        )


def alignment(session):
    """Each clean article with GPT-4o's summary of it, and with that of the next article."""
    articles = load(OPTIONS, session).items
    judge = judge_of_claims(settle_judges(OPTIONS, session), session, OPTIONS.entailment_model)
    scores = []
    for others in (articles, [*articles[1:], articles[0]]):
        pairs = [Summarised(a.original_text, b.summaries[0]) for a, b in zip(articles, others, strict=True)]
        scores.append([share(judgement) for judgement in judge.alignment(pairs)])
    own, other = scores
    wins = sum(a > b for a, b in zip(own, other, strict=True))
    print(f"own summary {fmean(own):.3f}, another's {fmean(other):.3f}; AUC {auc(own, other)[0]:.3f}")
    print(f"the own summary scores higher for {wins} of {len(own)} articles")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (thresholds, published, alignment)}
    if len(sys.argv) < 2 or sys.argv[1] not in steps:
        sys.exit(__doc__)
    with Session() as session:
        steps[sys.argv[1]](session, *sys.argv[2:])
