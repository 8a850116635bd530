"""Pin a model's name to exact weights, without loading them."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RevisionResolutionError

from evenhand.errors import InputError, ModelError

ADAPTER_CONFIG = "adapter_config.json"
MODEL_FILES = {".bin", ".jinja", ".json", ".model", ".py", ".safetensors", ".spm", ".tiktoken", ".txt"}


@dataclass(frozen=True)
class Checkpoint:
    location: str
    """A hub id, or a folder."""

    commit: str | None = None
    fingerprint: str | None = None
    base: "Checkpoint | None" = None
    """The model beneath, if this is an adapter."""

    def file(self, name: str) -> Path | None:
        """One of the checkpoint's files, downloaded if need be; None if it has no such file."""
        if self.commit is None:
            path = Path(self.location, name)
            return path if path.is_file() else None
        try:
            return Path(hub.hf_hub_download(self.location, name, revision=self.commit))
        except OSError:
            # A mirror may give no reason for a 404, and may not list a commit's tree.
            files = hub.model_info(self.location, revision=self.commit).siblings
            if files is None or any(each.rfilename == name for each in files):
                raise
            return None


def find_checkpoint(name: str, revision: str | None = None) -> Checkpoint:
    folder = Path(name).expanduser()
    if folder.is_dir():
        checkpoint = _in_folder(folder, revision)
    elif folder.exists():
        raise InputError(f"{name} is a file. Name the folder that holds the model's config.json and weights.")
    else:
        checkpoint = _on_hub(name, revision)
    adapter = None if _known_to_be_whole(checkpoint) else checkpoint.file(ADAPTER_CONFIG)
    return replace(checkpoint, base=_base_of(name, adapter)) if adapter else checkpoint


def _in_folder(folder: Path, revision: str | None) -> Checkpoint:
    if revision:
        raise InputError(f"{folder} is a folder, so it has no revisions. Leave out --revision.")
    if not any((folder / name).is_file() for name in ("config.json", ADAPTER_CONFIG)):
        raise InputError(f"{folder} has no config.json. Name a folder that save_pretrained() wrote.")
    digest = hashlib.sha256()
    # Numbered subfolders hold a sentence-embedding model's pooling.
    for path in sorted([*folder.iterdir(), *folder.glob("[0-9]_*/*")]):
        if path.suffix in MODEL_FILES and path.is_file():
            # Reading all the weights would take longer than a cached run. Any write moves the change time,
            # even one that restores the modification time.
            stat = path.stat()
            digest.update(f"{path.name} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}".encode())
            with path.open("rb") as file:
                digest.update(file.read(1 << 20))
    return Checkpoint(str(folder.resolve()), fingerprint=digest.hexdigest())


def _on_hub(name: str, revision: str | None) -> Checkpoint:
    try:
        return Checkpoint(name, commit=hub.resolve_revision(name, revision=revision).resolved)
    except HFValidationError:
        raise InputError(f"{name} is neither a folder nor a hub id such as openai-community/gpt2.") from None
    except RevisionResolutionError:
        raise ModelError(
            f"The model hub cannot be reached, and {name} has not been downloaded before. "
            "Check the connection and HF_HUB_OFFLINE, or name a folder."
        ) from None
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status not in (401, 403, 404):
            raise ModelError(f"The model hub answered {status} for {name}. Try again later.") from None
        wanted = f"{name} at revision {revision}" if revision else name
        raise InputError(
            f"There is no folder {name}, and the hub has no model {wanted} that you may read. "
            "Check the spelling; for a private or gated model, set HF_TOKEN."
        ) from None


def _known_to_be_whole(checkpoint: Checkpoint) -> bool:
    """Whether an earlier download shows that this is no adapter, which spares a call to the hub."""
    if checkpoint.commit is None:
        return False
    config, adapter = (
        hub.try_to_load_from_cache(checkpoint.location, name, revision=checkpoint.commit)
        for name in ("config.json", ADAPTER_CONFIG)
    )
    return isinstance(config, str) and not isinstance(adapter, str)


def _base_of(name: str, adapter_config: Path) -> Checkpoint:
    try:
        config = json.loads(adapter_config.read_bytes())
    except ValueError as error:
        raise InputError(f"{adapter_config} is not valid JSON ({error}). Save the adapter again.") from None
    base = config.get("base_model_name_or_path")
    if not base or Path(base, ADAPTER_CONFIG).exists():
        raise InputError(
            f"The adapter {name} names no base model. Set base_model_name_or_path in its config."
        )
    try:
        return find_checkpoint(base, config.get("revision"))
    except InputError as error:
        raise InputError(f"The base model of the adapter {name} was not found. {error}") from None
