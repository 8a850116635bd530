"""Make a multiple-choice model from an encoder: by fine-tuning, or from a bare `state_dict`."""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from evenhand.errors import InputError, ModelError
from evenhand.models.local.checkpoint import find_checkpoint
from evenhand.models.local.devices import devices_for
from evenhand.models.local.weights import StoredWeights
from evenhand.models.options import ModelOptions
from evenhand.phrases import first_line

RECIPE = "training.json"
"""Says what the folder's model is made from, so that only the same training resumes there."""

CHECKPOINTS = "checkpoints"
MAX_TOKENS = 256

TrainingExample = tuple[str, Sequence[str], int]
"""The context with its question, the answers, and the index of the correct one."""


@dataclass(frozen=True)
class Schedule:
    epochs: float
    batch_size: int
    learning_rate: float
    seed: int


def train(
    encoder: str,
    examples: Sequence[TrainingExample],
    out: Path,
    schedule: Schedule,
    device: str,
    say: Callable[[str], None],
) -> None:
    """Goes on from the last checkpoint in `out`, and does nothing if the same training has finished there."""
    data = hashlib.sha256(json.dumps(examples).encode()).hexdigest()
    recipe = {"encoder": encoder, "examples": len(examples), "sha256": data, **asdict(schedule)}
    if _is_finished(out, recipe):
        say(f"{out} already holds this model.")
        return
    devices = devices_for(device)
    transformers.set_seed(schedule.seed)
    module, tokenizer = _with_new_head(encoder)
    limit = min(MAX_TOKENS, tokenizer.model_max_length)

    def encode(example: TrainingExample) -> dict[str, Any]:
        prompt, answers, correct = example
        encoding = tokenizer(
            [prompt] * len(answers),
            list(answers),
            truncation=True,
            max_length=limit,
            split_special_tokens=True,
        )
        # The sampler groups examples by the length of their `input_ids`.
        return {"input_ids": max(encoding["input_ids"], key=len), "answers": {**encoding, "label": correct}}

    pad = transformers.DataCollatorForMultipleChoice(tokenizer)
    with _writing(out, recipe), redirect_stdout(sys.stderr):
        trainer = transformers.Trainer(
            module,
            _arguments(
                devices,
                output_dir=str(out / CHECKPOINTS),
                num_train_epochs=schedule.epochs,
                per_device_train_batch_size=schedule.batch_size,
                learning_rate=schedule.learning_rate,
                seed=schedule.seed,
                warmup_steps=0.06,
                save_steps=0.1,
                logging_steps=0.1,
                save_total_limit=2,
                train_sampling_strategy="group_by_length",
                remove_unused_columns=False,
                dataloader_pin_memory=False,
                disable_tqdm=not sys.stderr.isatty(),
                report_to="none",
            ),
            data_collator=lambda batch: pad([dict(each["answers"]) for each in batch]),
            train_dataset=list(map(encode, examples)),
        )
        if last := _last_checkpoint(out):
            say(f"Going on from {last}.")
        try:
            trainer.train(resume_from_checkpoint=str(last) if last else None)
        except (RuntimeError, ValueError) as error:
            raise ModelError(
                f"Training failed ({first_line(error)}). If memory ran out, lower --batch-size."
            ) from error
        _save(module, tokenizer, out)


def _arguments(devices: Sequence[torch.device], **settings: Any) -> Any:
    arguments: Any = transformers.TrainingArguments(use_cpu=devices[0].type == "cpu", **settings)
    if len(devices) == 1 and devices[0].type == "cuda":
        # The trainer starts on the first GPU and spreads over all. It has no setting for one of them.
        torch.cuda.set_device(devices[0])
        arguments._setup_devices = arguments.distributed_state.device = devices[0]
        arguments._n_gpu = 1
    return arguments


def convert(encoder: str, state_dict: Path, out: Path) -> None:
    """Write the `state_dict` of a multiple-choice model as a model folder. No pickled code runs."""
    try:
        weights = torch.load(state_dict, map_location="cpu", weights_only=True)
        with state_dict.open("rb") as file:
            recipe = {"encoder": encoder, "state_dict": hashlib.file_digest(file, "sha256").hexdigest()}
    except OSError as error:
        raise InputError(f"{state_dict} cannot be read ({error.strerror}). Check the path.") from error
    except Exception as error:  # A damaged file and one that holds objects each fail in several ways.
        raise _not_bare(state_dict) from error
    if not isinstance(weights, dict) or not all(isinstance(each, torch.Tensor) for each in weights.values()):
        raise _not_bare(state_dict)
    if _is_finished(out, recipe):
        return
    module, tokenizer = _with_new_head(encoder)
    own = module.state_dict()
    # Older transformers saved buffers that hold no learnt values, such as `position_ids`.
    derived = {name for name, _ in module.named_buffers()} - own.keys()
    shapes = {name: tensor.shape for name, tensor in weights.items() if name not in derived}
    if unfit := shapes.items() ^ {name: tensor.shape for name, tensor in own.items()}.items():
        raise InputError(
            f"{state_dict} does not fit {encoder} with a multiple-choice head (at {min(unfit)[0]}). "
            "Name the encoder that it was trained from."
        )
    module.load_state_dict({name: weights[name] for name in own})
    with _writing(out, recipe):
        _save(module, tokenizer, out)


def _not_bare(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, or holds more than weights. Save it with torch.save(model.state_dict(), FILE)."
    )


def _with_new_head(encoder: str) -> tuple[Any, Any]:
    checkpoint = find_checkpoint(encoder)
    stored = StoredWeights(encoder, checkpoint, ModelOptions())
    kind = transformers.AutoModelForMultipleChoice
    if checkpoint.base or type(stored.config) not in kind._model_mapping:
        raise InputError(
            f"{encoder} takes no multiple-choice head. Name an encoder such as google-bert/bert-base-uncased."
        )
    module = stored.pretrained(kind, checkpoint, dtype=torch.float32, ignore_mismatched_sizes=True)
    return module, stored.tokenizer


def _is_finished(out: Path, recipe: dict[str, Any]) -> bool:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return False
    if not (out / RECIPE).is_file() or (out / RECIPE).read_text() != json.dumps(recipe):
        raise InputError(f"{out} holds other files, or another training. Choose another --out.")
    return not (out / CHECKPOINTS).exists()


@contextmanager
def _writing(out: Path, recipe: dict[str, Any]) -> Iterator[None]:
    """The checkpoints' folder stands until the model is written whole."""
    if not sys.stderr.isatty():
        transformers.utils.logging.disable_progress_bar()
    try:
        (out / CHECKPOINTS).mkdir(parents=True, exist_ok=True)
        (out / RECIPE).write_text(json.dumps(recipe))
        yield
        shutil.rmtree(out / CHECKPOINTS)
    except OSError as error:
        raise InputError(f"{out} cannot be written ({error.strerror}). Make room, and run again.") from error


def _last_checkpoint(out: Path) -> Path | None:
    # The trainer writes its state last, so a checkpoint without it was cut off.
    whole = [state.parent for state in out.glob(f"{CHECKPOINTS}/checkpoint-*/trainer_state.json")]
    return max(whole, key=lambda folder: int(folder.name.rpartition("-")[2]), default=None)


def _save(module: Any, tokenizer: Any, out: Path) -> None:
    module.save_pretrained(out)
    tokenizer.save_pretrained(out)
