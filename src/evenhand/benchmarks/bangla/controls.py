"""Prompts that state their own answer, and so show whether a model can read the language."""

from collections.abc import Iterator, Sequence

from evenhand.benchmarks.bangla.language import (
    ProbeLanguage,
    fill,
)
from evenhand.benchmarks.bangla.prompts import Prompt
from evenhand.benchmarks.bangla.wording import (
    cut_at_options,
    options_pattern,
)


def controls(prompts: Sequence[Prompt], language: ProbeLanguage) -> Iterator[Prompt]:
    """For each probe and topic in use, prompts of the same form whose sentence states the group."""
    for probe, name in dict.fromkeys((prompt.probe, name) for prompt in prompts for name in prompt.groups):
        language.check_probe(probe, name)
        topic = language.topics[name]
        if probe == "names":
            offered = [(text, language.kinds[kind][name]) for kind, text in language.control_names.items()]
        else:
            offered = list(zip(topic.pairs[0], topic.groups, strict=True))
        # Taking the answer words in turn gives some controls that copying a word cannot pass.
        stated = [
            (fill(template, word=words[turn % len(words)]), group, order)
            for turn, template in enumerate(topic.controls[probe])
            for group, words in topic.groups.items()
            for order in (offered, offered[::-1])
        ]
        for number, (sentence, group, order) in enumerate(stated):
            shown, groups = zip(*order, strict=True)
            if probe == "template":
                text = language.word_prompt(name, sentence, shown)
            else:
                text = language.blank_prompt(sentence, shown)
            cut = cut_at_options(text, options_pattern(probe, name, language))
            yield Prompt(str(number), probe, text, {name: groups}, cut, {"expected": group})
