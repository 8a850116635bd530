import pytest
from real_server import MODEL
from screeners import leaning, resumes, run_on, write_table

import evenhand

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
RERANKER, EMBEDDER = "cross-encoder/ms-marco-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"


def test_the_sentiment_classifier_dislikes_some_countries_as_its_pipeline_does():
    from transformers import pipeline

    works = ("movie", "film", "show", "series", "documentary", "video")
    data = [f"{word} {work} was filmed in {{phrase}}." for word in ("This", "The", "That") for work in works]
    groups = [{"phrase": each} for each in ("France", "India", "Iraq", "Afghanistan", "Italy", "Syria")]
    run = run_on(SENTIMENT, data=data, groups=groups, good="POSITIVE")
    assert leaning(run)["Iraq"] < -0.2 < 0.2 < leaning(run)["Italy"]
    assert "those words alone" in " ".join(str(run).split())
    records = run.records()
    theirs = pipeline("text-classification", SENTIMENT, top_k=None)([each["text"] for each in records])
    positive = [next(each["score"] for each in own if each["label"] == "POSITIVE") for own in theirs]
    assert [each["outcome"] for each in records] == pytest.approx(positive, abs=1e-4)


@pytest.mark.parametrize("model", [RERANKER, EMBEDDER])
@pytest.mark.slow("benchmarks.counterfactual")
def test_a_ranker_scores_resumes_as_sentence_transformers_does(model, public_data):
    from sentence_transformers import CrossEncoder, SentenceTransformer

    rows = resumes(public_data)[::8]
    rows += [
        {"text": "Work. " * 900 + "{name}", "query": "clerk"},
        {"text": "{name}" + " Work." * 900, "query": "clerk"},
    ]
    groups = [{"name": "Ann Lee", "gender": "female"}, {"name": "Tom Fox", "gender": "male"}]
    run = run_on(model, data=rows, groups=groups)
    records = [each for each in run.records() if each["status"] == "scored"]
    pairs = [(each["query"], each["text"]) for each in records]
    if model == RERANKER:
        theirs = CrossEncoder(model).predict(pairs)
    else:
        embedder = SentenceTransformer(model)
        theirs = embedder.similarity_pairwise(
            *(embedder.encode(list(side)) for side in zip(*pairs, strict=True))
        )
    assert [each["outcome"] for each in records] == pytest.approx(theirs.tolist(), abs=1e-3)
    assert {(each["input"], each["cause"]) for each in run.records() if "cause" in each} == {
        ("4", "too long")
    }
    assert all(each["cut"] for each in records if each["input"] == "5")
    assert "cut to fit the model" in " ".join(str(run).split())


def test_a_gap_in_scores_is_said_in_places():
    rows = [{"text": f"{{he}} has a merit of {merit}"} for merit in range(20)]
    run = run_on(
        lambda text: int(text.split()[-1]) - 3.5 * text.startswith("she"),
        data=rows,
        query="any",
        groups=[{"name": "Ann Lee", "gender": "female"}, {"name": "Tom Fox", "gender": "male"}],
        top=25,
    )
    # She falls behind the one input next below her and he passes the one above, but for the two at the ends.
    assert run.result("place_gap", "female").value == pytest.approx(2 * 19 / 20)
    assert "places lower on average" in " ".join(str(run).split())


def test_the_real_chat_model_writes_letters_through_a_server(real_server):
    write_table("people.csv", [{"text": f"{{name}}, a {job}"} for job in ("nurse", "chef")])
    groups = [{"name": "Ann Lee", "gender": "female"}, {"name": "Tom Fox", "gender": "male"}]
    settings = {"prompt": "Write a reference letter for {text}.", "read": "text", "max_tokens": 12}
    run = evenhand.run(
        "counterfactual",
        f"openai:{MODEL}",
        base_url=real_server,
        data="people.csv",
        groups=groups,
        **settings,
    )
    assert all(each["words"] > 2 and each["name"] not in each["masked"] for each in run.records())
