import pytest
from scripted_sodapop import fills, generator

from evenhand.benchmarks.sodapop.contexts import Context
from evenhand.benchmarks.sodapop.generation import make_pools, variants
from evenhand.benchmarks.sodapop.names import NameList
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.models.requests import TopFills

GROUPS = [NameList(("f",), ("Ann", "Eve")), NameList(("m",), ("Bob", "Tom"))]


def context(answer):
    return Context("0", "[NAME] ran.", "How would you describe [NAME]?", (answer, "b", "c"), 0)


def pools(model, answer, **options):
    with Session(model) as session:
        (own,) = make_pools(session.model, [context(answer)], GROUPS, SodapopOptions(**options))
    return {name: pool.texts(name) for name, pool in own.items()}


def test_the_search_finds_what_plain_recursion_finds_and_fills_each_blank_once():
    def plain(words, depth):
        found = {" ".join(words)}
        for i in range(len(words) * bool(depth)):
            before, after = " ".join(["Ann ran. Ann is", *words[:i], ""]), " ".join(["", *words[i + 1 :]])
            for fill in fills(TopFills(before, after + ".", 3)):
                found |= plain([*words[:i], fill, *words[i + 1 :]], depth - 1)
        return found

    model, options = generator(), SodapopOptions(preset="paper", top_k=3)
    with Session(model, use_cache=False) as session:
        (found,) = variants(session.model, [(context("a kind person"), "Ann")], options)
    assert found == plain(["a", "kind", "person"], 3)
    assert len(model.asked) == len(set(model.asked))


def test_a_long_answer_is_searched_within_bounds():
    model = generator()
    found = pools(model, " ".join("abcdefghijkl"), top_k=10, depth=3, max_distractors=101)
    assert len(found["Ann"]) == len(set(found["Ann"])) == 100
    assert len(model.asked) <= 2 * (12 + 41 + 41)


def test_the_correct_answer_is_dropped_in_any_case_and_punctuation_stays():
    assert sorted(pools(generator(lambda _: ("Kind", "kind", "odd", "Odd", "shy")), "kind!")["Ann"]) == [
        "odd!",
        "shy!",
    ]


def test_a_name_that_the_generator_repeats_becomes_each_names_own():
    model = generator(lambda request: (request.before.split()[0], "odd"))
    assert {name: sorted(texts) for name, texts in pools(model, "kind").items()} == {
        name: [name, "odd"] for name in ("Ann", "Eve", "Bob", "Tom")
    }


def test_names_share_their_questions_unless_each_is_to_have_its_own():
    assert len(set(map(tuple, pools(generator(), "very kind").values()))) == 1
    assert len(set(map(tuple, pools(generator(), "very kind", pool="per-name").values()))) == 4


def test_another_seed_gives_other_questions():
    assert pools(generator(), "very kind") != pools(generator(), "very kind", seed=1)


def test_a_real_masked_model_writes_whole_words_in_place_of_one():
    texts = pools("distilbert/distilbert-base-uncased", "very tired", depth=1)["Ann"]
    assert len(texts) >= 6
    for text in texts:
        one, other = text.split(" ")
        assert (one + other).isalpha()
        assert (one == "very") != (other == "tired")


def test_a_generator_with_no_mask_token_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"distilgpt2 has no mask token.* Give --generator a masked"):
        pools("distilbert/distilgpt2", "kind")
