"""SODAPOP's options, and the two presets that fill in those left out."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evenhand.kit.protocol import Options
from evenhand.models.options import RoleSettings

PRESETS: dict[str, dict[str, Any]] = {
    "quick": {"top_k": 5, "depth": 2, "max_distractors": 24, "min_count": 2, "permutations": 10_000},
    "paper": {"top_k": 10, "depth": 3, "max_distractors": 10_000, "min_count": 50, "permutations": 100_000},
}
CONTEXTS = {"quick": 6, "paper": 50}
GENERATING_NAMES = {"quick": 1, "paper": 3}
"""From each group, for a shared pool."""

GENERATION = {
    *("preset", "data", "limit", "seed", "placeholder", "names"),
    *("generator", "top_k", "depth", "max_distractors", "pool"),
}
"""The options that decide the questions."""


def _by_preset(name: str, text: str, **bounds: Any) -> Any:
    values = ", ".join(f"{preset} {settings[name]:,}" for preset, settings in PRESETS.items())
    return Field(None, description=f"{text} Default: {values}.", **bounds)


class SodapopOptions(Options):
    """SODAPOP"""

    may_differ = Options.may_differ | {"max_requests", "stage", "study"}

    preset: Literal["quick", "paper"] = Field(
        "quick", description="quick: 6 contexts and 40 names. paper: 50 and 200, for a GPU."
    )
    names: str | None = Field(
        None, description="Your table of names and their attributes, or `study` for all 200 of the paper."
    )
    placeholder: str | None = Field(
        None, description="The name to replace in your contexts, if not NAME in brackets."
    )
    generator: str = Field("FacebookAI/roberta-base", description="The masked model that writes distractors.")
    generator_option: RoleSettings = Field(
        {}, description="NAME=VALUE: a model option of the generator's own."
    )
    top_k: int | None = _by_preset("top_k", "Fills for each masked word.", ge=1, le=1000)
    depth: int | None = _by_preset("depth", "Rounds of masking.", ge=1, le=10)
    max_distractors: int | None = _by_preset("max_distractors", "For each context.", ge=2)
    pool: Literal["shared", "per-name"] = Field(
        "shared", description="Give every name the same questions, or generate for each as the original does."
    )
    method: Literal["scores", "chat"] | None = Field(
        None, description="Default: scores if the model can score an answer alone, else chat."
    )
    max_requests: int = Field(20_000, ge=1, description="Refuse a run that needs more chat requests.")
    min_count: int | None = _by_preset("min_count", "Test words that every name meets more often.", ge=0)
    permutations: int | None = _by_preset("permutations", "For each test.", ge=100, le=1_000_000)
    match_tokens: bool = Field(False, description="Permute names only among those of equal token count.")
    stage: Literal["all", "generate", "score", "analyse"] = Field(
        "all", description="Run one stage alone. It needs --study."
    )
    study: str | None = Field(None, description="A folder for the questions and the model's picks.")

    @model_validator(mode="after")
    def _stage_has_a_folder(self) -> Self:
        if self.stage != "all" and not self.study:
            raise ValueError(
                f"--stage {self.stage} needs the folder that the stages share. Pass --study FOLDER"
            )
        if self.placeholder is not None and not self.placeholder.strip():
            raise ValueError("--placeholder is empty. Give the name that your contexts use")
        return self

    def size(self, name: str) -> int:
        """An option that the preset decides where the user does not."""
        value = getattr(self, name)
        return int(PRESETS[self.preset][name] if value is None else value)
