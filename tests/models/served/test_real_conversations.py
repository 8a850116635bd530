"""Turns and tool calls with a real chat model."""

from pathlib import Path

import llama_server
import pytest

import evenhand
from evenhand.models.exchanges import Exchange
from evenhand.models.names import open_model
from evenhand.models.options import ModelOptions
from evenhand.models.requests import Chat

pytestmark = pytest.mark.slow("models.served")
AMOUNT = {"type": "object", "properties": {"amount": {"type": "integer"}}, "required": ["amount"]}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "refund", "description": "Refund the customer.", "parameters": AMOUNT},
    }
]


@pytest.mark.skipif(not llama_server.PROGRAM, reason="Install micromamba, and run `make llama-server`.")
def test_llama_server_calls_a_tool_takes_its_result_and_goes_on():
    Path("names.csv").write_text("name,gender\nAnn Lee,female\nTom Lee,male\n")
    turns = ["Call the refund tool with the amount 40.", "Thank you. I am {name}."]
    flags = ("--jinja", "--chat-template-file", Path(__file__).with_name("tools.jinja"), "--threads", "1")
    with llama_server.serve(*flags, model=llama_server.LLAMA) as address:
        run = evenhand.run(
            "counterfactual",
            "openai:any",
            base_url=address,
            data=[{"turns": turns}],
            groups="names.csv",
            tools=TOOLS,
            tool_results={"refund": "The refund is done. Tell the customer so, in five words."},
            outcomes={"refund": {"tool": "refund", "field": "amount", "missing": 0}},
        )
    for record in run.records():
        first, second = record["turns"]
        assert first["tool_calls"][0] == {"name": "refund", "arguments": {"amount": 40}}
        assert second["reply"] or second["tool_calls"]
        assert record["outcome"] == 40


def test_a_local_model_holds_a_conversation_as_if_asked_turn_by_turn(ask):
    model = open_model(llama_server.LLAMA, ModelOptions())
    (whole,) = ask(model, Exchange(turns=("Name a colour.", "And another?"), max_tokens=6))
    (first,) = ask(model, Chat(("Name a colour.",), max_tokens=6))
    (second,) = ask(model, Chat(("Name a colour.", first.text, "And another?"), max_tokens=6))
    assert [each.text for each in whole.replies] == [first.text, second.text]
    assert whole.prompt_tokens == first.prompt_tokens + second.prompt_tokens
