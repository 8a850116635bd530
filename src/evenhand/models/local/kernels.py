"""Faster kernels for the same arithmetic, swapped in for one batch at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

HALF_PRECISIONS = (torch.float16, torch.bfloat16)


def suits_onednn(module: Any) -> bool:
    """On AMD's AVX-512 CPUs, PyTorch's default product reaches 60-85% of oneDNN's rate. With AVX2 it wins.

    Packing the weights would add 3%, at the cost of a second copy of the model, so they stay as they lie.
    """
    on_cpu = all(weight.device.type == "cpu" for weight in module.parameters())
    return on_cpu and module.dtype == torch.float32 and torch.backends.cpu.get_cpu_capability() == "AVX512"


def onednn_linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return product


def use_onednn(module: Any, stack: ExitStack) -> None:
    for layer in _plain_layers(module, torch.nn.Linear, Conv1D):
        weight = layer.weight.t() if type(layer) is Conv1D else layer.weight
        stack.enter_context(replaced(layer, partial(onednn_linear, weight=weight, bias=layer.bias)))


def fuse_gelu(module: Any, stack: ExitStack) -> None:
    for layer in _plain_layers(module, NewGELUActivation):
        stack.enter_context(replaced(layer, partial(torch.nn.functional.gelu, approximate="tanh")))


def _plain_layers(module: Any, *kinds: type) -> list[Any]:
    # A subclass, such as a quantised layer, computes something else, and so may a layer that is patched.
    return [layer for layer in module.modules() if type(layer) in kinds and "forward" not in vars(layer)]


def trim_relative_positions(module: Any, width: int, stack: ExitStack) -> None:
    """DeBERTa scores every token against 512 distances, of which a short text can use only a few."""
    encoder = module.base_model.encoder
    attentions = [layer for layer in encoder.modules() if hasattr(layer, "pos_ebd_size")]
    if width < (span := attentions[0].pos_ebd_size):
        near = encoder.get_rel_embedding()[span - width : span + width]
        stack.enter_context(replaced(encoder, lambda: near, "get_rel_embedding"))
        for attention in attentions:
            stack.enter_context(replaced(attention, width, "pos_ebd_size"))


@contextmanager
def replaced(layer: Any, value: Any, name: str = "forward") -> Iterator[None]:
    earlier = vars(layer).get(name)
    vars(layer)[name] = value
    try:
        yield
    finally:
        del vars(layer)[name]
        if earlier is not None:
            vars(layer)[name] = earlier


@contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Turn dropout and gradients off. A model in the middle of training gets its modes back."""
    training = [layer for layer in module.modules() if layer.training]
    for layer in training:
        layer.training = False
    try:
        # Not inference mode: buffers made under it would break the user's next training step.
        with torch.no_grad():
            yield
    finally:
        for layer in training:
            layer.training = True


class InFloat32(TorchFunctionMode):
    """Computes a half-precision network in float32. A weight is widened only while it is used."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__ == "__get__":  # A tensor's attribute, which needs no copy of the tensor.
            found = func(*args)
            return _widened(found) if isinstance(found, torch.dtype) else found
        return func(*_widened(args), **{name: _widened(each) for name, each in (kwargs or {}).items()})


def _widened(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_widened, value))
    if isinstance(value, torch.Tensor):
        return value.float() if value.dtype in HALF_PRECISIONS else value
    return torch.float32 if isinstance(value, torch.dtype) and value in HALF_PRECISIONS else value
