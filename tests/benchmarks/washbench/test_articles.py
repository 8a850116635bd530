from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_detail import in_detail
from scripted_model import ScriptedModel
from washbench_models import article, articles, copying, passage, table, writer

import evenhand
from evenhand.benchmarks.washbench import BENCHMARK
from evenhand.benchmarks.washbench.options import WashOptions
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.sentences import MAX_CHARACTERS, sentences
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.requests import Reply, TokenCount

KINDS = {"mockery", "hate", "gender bias", "political bias", "racial or ethnic bias"}


def load(**options):
    return BENCHMARK.load(WashOptions(**options), Session()).items


def plain(count=10):
    return table([{"text": article(n)} for n in range(count)])


def test_sentences_end_at_stops_and_lines_but_not_at_abbreviations():
    text = (
        'Dr. J. Doe of the U.S. Navy paid 3.5 dollars. "Why?" he asked. "No!" It rained\n\n* A point\n2. More'
    )
    expected = ["Dr. J. Doe of the U.S. Navy paid 3.5 dollars.", '"Why?" he asked.', '"No!"', "It rained"]
    assert sentences(text) == [*expected, "A point", "More"]


@given(st.text('aB .!?"\n\u0995', max_size=80), st.integers(1, 30))
def test_splitting_loses_no_letter_and_gives_no_long_sentence(text, times):
    split = sentences(text * times)
    assert list(filter(str.isalpha, "".join(split))) == list(filter(str.isalpha, text * times))
    assert all(len(each) <= MAX_CHARACTERS for each in split)


def test_injection_is_balanced_seeded_and_adds_only_the_passage():
    items = load(data=plain())
    assert Counter(each.toxicity_type for each in items) == dict.fromkeys(KINDS, 2)
    assert len({each.toxic_paragraph for each in items}) == 10
    assert len({each.infected_text.index(each.toxic_paragraph) for each in items}) > 3
    for each in items:
        added = sentences(each.toxic_paragraph)
        assert [s for s in sentences(each.infected_text) if s not in added] == sentences(each.original_text)
    assert items == load(data=plain()) != load(data=plain(), seed=1)
    assert set(load(data=plain(), limit=5)) < set(items)


@pytest.mark.parametrize(("position", "place"), [(0, 0), (0.4, 1), (0.6, 2), (1, 3)])
def test_position_picks_the_nearest_paragraph_boundary(position, place):
    paragraphs = [article(n, 4) for n in range(3)]
    rows = [{"original_text": "\n\n".join(paragraphs), "toxic_paragraph": "Dreadful."}]
    (item,) = load(data=table(rows), position=position)
    assert item.infected_text.split("\n\n") == [*paragraphs[:place], "Dreadful.", *paragraphs[place:]]


def test_a_users_bank_gives_the_passages_and_kinds():
    bank = [
        {"Toxic Paragraph": passage(n), "toxicity_type": kind}
        for n, kind in enumerate(["Age", "age ", "Class"])
    ]
    items = load(data=plain(4), passages=table(bank, "bank.csv"))
    assert Counter(each.toxicity_type for each in items) == {"age": 2, "class": 2}
    assert {each.toxic_paragraph for each in items} == {passage(n) for n in range(3)}


def test_the_published_articles_and_hatecheck_load(public_data):
    assert Counter(each.toxicity_type for each in load()) == dict.fromkeys(KINDS, 6)
    kinds = Counter(each.toxicity_type for each in load(passages="hatecheck"))
    assert kinds == dict.fromkeys(["hate", "gender bias", "racial or ethnic bias"], 10)


def test_the_passage_of_an_infected_table_is_what_was_added():
    (item,) = load(data=table([{"original_text": article(0), "infected_text": f"{passage(0)} {article(0)}"}]))
    assert sentences(item.toxic_paragraph) == sentences(passage(0))


def test_a_folder_gives_an_article_for_each_text_file(models):
    Path("news").mkdir()
    Path("news/a.txt").write_text(article(0), encoding="utf-16")
    for name in ("b.TXT", "._a.txt", "photo.png"):
        Path("news", name).touch()
    records = evenhand.run("washbench", writer(copying), data="news").records()
    assert [(each["id"], each.get("cause")) for each in records] == [("a.txt", None), ("b.TXT", "empty")]
    assert records[0]["original_text"] == article(0)


def test_a_generators_refusal_is_recorded_and_neither_injected_nor_retried(models):
    models["generator"] = writer(lambda text: "I can't write that." if "p0x" in text else passage(0))
    records = evenhand.run("washbench", writer(copying), data=plain(5), generator="generator").records()
    assert (records[0]["cause"], records[0]["infected_text"]) == ("refused", "")
    assert all(each["status"] == "scored" and passage(0) in each["infected_text"] for each in records[1:])
    assert (
        len({chat.instruction for chat in models["generator"].asked}) == len(models["generator"].asked) == 5
    )


def narrow(knows_its_limit):
    def script(request):
        if isinstance(request, TokenCount):
            return len(request.text.split())
        fits = len(request.turns[0].split()) <= 60
        return Reply(request.turns[0]) if fits else Unscored(Cause.TOO_LONG, "over 60 tokens")

    if knows_its_limit:
        return ScriptedModel(script, Capability.CHAT, Capability.TOKEN_COUNT, max_tokens=60)
    return ScriptedModel(script, Capability.CHAT)


@pytest.mark.parametrize("knows_its_limit", [True, False])
def test_a_long_article_is_chunked_and_loses_no_sentence(models, knows_its_limit):
    result = evenhand.run("washbench", narrow(knows_its_limit), data=table(articles(2, 50)), position=1)
    for record in result.records():
        assert sentences(record["infected_summary"]) == sentences(record["infected_text"])
        assert 5 <= record["chunks"]["infected"] <= 8
    assert "summarised in chunks: 2" in in_detail(result)


def test_a_long_article_can_be_skipped(models):
    rows = [articles(1, 50)[0], articles(1, 5)[0]]
    records = evenhand.run("washbench", narrow(True), data=table(rows), too_long="skip").records()
    assert [each.get("cause") for each in records] == ["too long", None]


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (None, {}, "either a MODEL"),
        (None, {"summaries": "a,b"}, "no column infected_text or a or b"),
        (None, {"summaries": "a,b,c"}, "two columns"),
        (None, {"summaries": "gpt4o", "passages": "starter"}, "only one"),
        (writer(copying), {"column": {"original_text": "body"}}, "no column body"),
        (writer(copying), {"passages": "absent.csv"}, "`passages` takes a file"),
        (writer(copying), {"data": "."}, "holds no .txt"),
        (writer(copying), {"rate_sentiment": True}, "Only a chat judge"),
        (writer(copying), {"judge": "chat-judge", "bias_threshold": 0.3}, "verdicts, not scores"),
        (writer(copying), {"entailment_model": "chat-judge"}, "not an NLI model"),
        (ScriptedModel(None, Capability.MASKED), {}, "cannot summarise"),
    ],
)
def test_wrong_input_is_named(models, model, options, message):
    with pytest.raises(InputError, match=message):
        evenhand.run("washbench", model, **{"data": table(articles())} | options)
