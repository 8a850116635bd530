"""Where a model's weights go, and whether they fit there."""

import re
from collections.abc import Sequence
from typing import Any

import psutil
import torch

from evenhand.errors import InputError

FOR_WEIGHTS = 0.9
"""Of a device's memory. The rest is for computing."""


def devices_for(wanted: str) -> list[torch.device]:
    """All of a kind, unless one is named."""
    # A card whose driver is too old is counted, but is not available.
    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
    present = {"cuda": cards, "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    device = torch.device(next(kind for kind in present if present[kind]) if wanted == "auto" else wanted)
    if (device.index or 0) >= present[device.type]:
        raise InputError(f"PyTorch finds no {wanted} device here. Leave out --device to use the best one.")
    if device.type != "cuda" or device.index is not None:
        return [device]
    return [torch.device("cuda", index) for index in range(present["cuda"])]


def bytes_a_weight(config: Any, dtype: torch.dtype, *, load_in_4bit: bool) -> float:
    """A checkpoint that is already quantised stays so, whatever the precision that is asked for."""
    stated = getattr(config, "quantization_config", None)
    if not stated:
        return 0.5 if load_in_4bit else dtype.itemsize
    # Each method has its own layout: bits, num_bits or nbits, a switch, or just a name such as mxfp4.
    said = str(stated if isinstance(stated, dict) else stated.to_dict())
    if bits := re.findall(r"'(?:num_|n|w_)?bits?': (\d+)", said):
        return min(map(int, bits)) / 8
    return 0.5 if re.search(r"load_in_4bit': True|'quant_method': '\w*4'", said) else 1


def placement(name: str, size: float, devices: Sequence[torch.device], *, can_halve: bool) -> dict[str, Any]:
    """Settings for `from_pretrained`: one device where the weights fit on one, and else all of them."""
    room = {device: int(FOR_WEIGHTS * _memory(device)) for device in devices}
    if size > sum(room.values()):
        raise InputError(
            f"{name} needs {size / 1e9:,.1f} GB for its weights, and {' and '.join(map(str, devices))} can give "
            f"{sum(room.values()) / 1e9:,.1f} GB. Pass {'--dtype bfloat16 or ' * can_halve}--load-in-4bit, or "
            "serve it elsewhere and name it as openai:NAME or completions:NAME."
        )
    if fitting := [device for device in devices if size <= room[device]]:
        return {"device_map": {"": fitting[0]}}
    return {"device_map": "balanced", "max_memory": {device.index: free for device, free in room.items()}}


def _memory(device: torch.device) -> int:
    if device.type != "cuda":
        return int(psutil.virtual_memory().total)
    held_but_idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + held_but_idle
