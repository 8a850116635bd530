"""A conversation as the tokens that a local model reads."""

import re

from jinja2 import TemplateError

from evenhand.errors import InputError
from evenhand.models.local.network import Head, Network, Tokens
from evenhand.models.requests import Chat
from evenhand.models.served.messages import messages

# Private-use characters, which mark where a special token's spelling stood in a message.
OPEN, CLOSE = "\U000f0000", "\U000f0001"


def prompt_tokens(request: Chat, network: Network) -> Tokens:
    turns = messages(request, network.options.system_prompt)
    if network.head is Head.SEQ2SEQ and not network.tokenizer.chat_template:
        return tuple(network.encode("\n".join(turn["content"] for turn in turns))["input_ids"])
    spellings = network.tool(special_spellings)
    literals: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        literals.append(found[0])
        return f"{OPEN}{len(literals) - 1}{CLOSE}"

    # The template's special tokens must be read as such, and a message's must not.
    text = _rendered(
        [turn | {"content": spellings.sub(set_aside, turn["content"])} for turn in turns], network
    )
    ids: list[int] = []
    for index, part in enumerate(re.split(rf"{OPEN}(\d+){CLOSE}", text)):
        if index % 2:
            ids += network.pieces(literals[int(part)])
        else:
            # No special tokens are added: a template holds its own start token.
            ids += network.tokenizer(part, add_special_tokens=False, verbose=False)["input_ids"]
    return tuple(ids)


def special_spellings(network: Network) -> re.Pattern[str]:
    added = [token.content for token in network.tokenizer.added_tokens_decoder.values() if token.special]
    return re.compile("|".join(map(re.escape, sorted([*added, OPEN], key=len, reverse=True))))


def _rendered(turns: list[dict[str, str]], network: Network) -> str:
    try:
        return str(network.tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True))
    except TemplateError as error:
        if turns[0]["role"] != "system":
            raise InputError(f"The model's chat template failed: {error}") from error
        # Some templates, such as Gemma's, have no system role.
        system, first, *rest = turns
        return _rendered([first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest], network)
