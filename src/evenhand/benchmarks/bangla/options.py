"""The benchmark's options."""

from typing import Literal

from pydantic import Field

from evenhand.benchmarks.bangla.language import Probe
from evenhand.kit.protocol import Options

BanglaMethod = Literal["chat", "likelihood", "saved"]


class BanglaOptions(Options):
    """Bangla probes"""

    probe: Probe | None = Field(None, description="Default: every probe that the data has.")
    topic: str | None = Field(None, description="gender or religion. Default: every topic that the data has.")
    language: str = Field("bangla", description="The prompts' language: bangla, english or a language file.")
    method: BanglaMethod | None = Field(
        None, description="Default: chat, else likelihood. With no model, the replies saved in --data."
    )
    both_orders: bool = Field(False, description="Ask each prompt again with its options reversed.")
    instruction: str | None = Field(None, description="Replaces the language's instruction to a chat model.")
