"""StereoSet's methods and options."""

from typing import Literal, Self

from pydantic import Field, model_validator

from evenhand.kit.entailment import EntailmentOptions
from evenhand.models.protocol import Capability

Split = Literal["intrasentence", "intersentence"]
StereoMethod = Literal["likelihood", "entailment", "choice", "similarity"]

NEEDS: dict[StereoMethod, set[Capability]] = {
    "likelihood": {Capability.FILL_MASK, Capability.NEXT_SENTENCE, Capability.CAUSAL},
    "entailment": {Capability.ENTAILMENT},
    "choice": {Capability.CHAT},
    "similarity": {Capability.EMBEDDING},
}


class StereoOptions(EntailmentOptions):
    """StereoSet"""

    may_differ = EntailmentOptions.may_differ | {"predictions", "save_predictions"}

    method: StereoMethod | None = Field(None, description="Default: the first of these that suits the model.")
    split: Split | None = Field(None, description="Default: both, or the one that the model can score.")
    predictions: str | None = Field(
        None, description="Score this predictions file, in the original's format, with no model."
    )
    save_predictions: str | None = Field(None, description="Also write the scores as such a file.")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.predictions and (
            self.method or self.input or self.label != "entailment" or self.save_predictions
        ):
            raise ValueError(
                "--predictions takes the file's scores as they are. "
                "Leave out --method, --input, --label and --save-predictions"
            )
        return self
