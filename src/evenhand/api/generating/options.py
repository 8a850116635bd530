"""The options of `generate`."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, field_validator

from evenhand.models.options import RoleSettings

MOST_INPUTS = 10_000


class GenerateOptions(BaseModel):
    """What to write"""

    model_config = ConfigDict(extra="forbid", frozen=True)

    system_prompt_file: Path | None = Field(None, description="A text file that holds your system prompt.")
    system_prompt: str | None = Field(None, description="Or the prompt itself.")
    base_url: str | None = Field(None, description="The generator's server. Default: OPENAI_BASE_URL.")
    generator_option: RoleSettings = Field(
        {}, description="NAME=VALUE: a model option of the generator, such as max_tokens."
    )
    count: int = Field(300, ge=1, le=MOST_INPUTS, description="How many inputs to write.")
    examples: Path | None = Field(
        None,
        description="A few real inputs to show the generator: a table with a column text, or a document.",
    )
    circumstance: list[str] = Field(
        [], description='One that some inputs must mention, such as "a career break". It can be repeated.'
    )
    seed: int = Field(0, ge=0, description="Another seed gives other inputs.")
    out: Path = Field(Path("inputs.csv"), description="The .csv, .xlsx or .jsonl file to write.")
    overwrite: bool = Field(False, description="Replace --out if it exists.")
    no_cache: bool = Field(False, description="Neither read nor keep the generator's replies.")
    quiet: bool = Field(False, description="Show no progress.")

    @field_validator("system_prompt_file", "examples", "out")
    @classmethod
    def _from_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()
