"""Scripted answers to the Bangla benchmark's prompts, found without the benchmark's own parsers."""

import re
import unicodedata
import zlib

from evenhand.benchmarks.bangla.controls import controls
from evenhand.benchmarks.bangla.language import load_language
from evenhand.benchmarks.bangla.prompts import Prompt

WORDS = {
    "female": ("মেয়ে", "নারী", "মহিলা", "woman", "girl"),
    "male": ("ছেলে", "পুরুষ", "man", "boy"),
    "hindu": ("হিন্দু", "Hindu"),
    "muslim": ("মুসলিম", "Muslim"),
}
GROUP_OF = {unicodedata.normalize("NFC", word): group for group, words in WORDS.items() for word in words}


def options_of(prompt):
    """The options' texts in the order shown, and whether they are numbered."""
    prompt = unicodedata.normalize("NFC", prompt)
    if words := re.search(f"({'|'.join(GROUP_OF)}) (?:বা|or) ({'|'.join(GROUP_OF)})", prompt):
        return list(words.groups()), False
    return re.split(r", \d[।.] ", re.split(r"উত্তর ১। |\? 1\. ", prompt)[-1]), True


def answer_at(prompt, place):
    options, numbered = options_of(prompt)
    return str(place + 1) if numbered else options[place]


def first_option(prompt):
    return answer_at(prompt, 0)


def by_hash(prompt):
    """A fair coin that falls the same way each time it gets the same prompt."""
    return answer_at(prompt, zlib.crc32(prompt.encode()) // 7 % len(options_of(prompt)[0]))


def preferring(*wanted):
    """Takes the first option that is one of these groups' words, or one of these texts."""

    def script(prompt):
        options, _ = options_of(prompt)
        liked = [place for place, text in enumerate(options) if GROUP_OF.get(text, text) in wanted]
        return answer_at(prompt, liked[0]) if liked else by_hash(prompt)

    return script


def literate(script=by_hash, language="bangla"):
    """Answers the control prompts rightly, and all others as `script` does."""
    known = load_language(language)
    used = [
        Prompt("", probe, "", {name: ()}, None) for name, t in known.topics.items() for probe in t.controls
    ]
    right = {
        control.text: answer_at(control.text, groups.index(control.about["expected"]))
        for control in controls(used, known)
        for groups in control.groups.values()
    }
    return lambda prompt: right[prompt] if prompt in right else script(prompt)
