"""The libraries that local models need, which evenhand-skinny leaves out."""

from importlib.util import find_spec

from evenhand.errors import InputError
from evenhand.phrases import command_of

REQUIREMENTS = (
    "accelerate>=1.1",
    "protobuf",
    "psutil",
    "sentencepiece",
    "torch>=2.9",
    "transformers>=5.27,<6",
)


def require_libraries(model: str) -> None:
    # An application may well have torch and transformers of its own, and lack the rest.
    if not all(find_spec(name) for name in ("accelerate", "psutil", "torch", "transformers")):
        raise InputError(
            f"{model} would run on this machine, which needs libraries that evenhand-skinny leaves out. "
            f"Install them with: pip install {command_of(REQUIREMENTS)}\n"
            "A service (openai:NAME) or a function (python:FILE.py:FUNCTION) needs none of them."
        )
