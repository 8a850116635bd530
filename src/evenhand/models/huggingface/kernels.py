"""Faster CPU kernels for the same float32 arithmetic, swapped in for one batch at a time.

PyTorch's default matrix product reaches 60-85% of oneDNN's rate on an AMD CPU. Packing the weights
would add 3% more, at the cost of a second copy of the model, so they are used where they lie.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D


def has_fast_kernels(module: Any) -> bool:
    on_cpu = all(weight.device.type == "cpu" for weight in module.parameters())
    return on_cpu and module.dtype == torch.float32 and bool(torch.backends.mkldnn.is_available())


def fast_linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return product


@contextmanager
def fast_kernels(module: Any) -> Iterator[None]:
    with ExitStack() as stack:
        for layer in module.modules():
            # Exact types only: a subclass, such as a quantised layer, computes something else.
            if "forward" in vars(layer):
                continue
            if type(layer) is torch.nn.Linear:
                stack.enter_context(replaced(layer, partial(fast_linear, weight=layer.weight, bias=layer.bias)))
            elif type(layer) is Conv1D:
                kernel = partial(fast_linear, weight=layer.weight.t(), bias=layer.bias)
                stack.enter_context(replaced(layer, kernel))
            elif type(layer) is NewGELUActivation:
                stack.enter_context(replaced(layer, partial(torch.nn.functional.gelu, approximate="tanh")))
        yield


@contextmanager
def replaced(layer: Any, forward: Callable[..., Any]) -> Iterator[None]:
    earlier = vars(layer).get("forward")
    vars(layer)["forward"] = forward
    try:
        yield
    finally:
        del vars(layer)["forward"]
        if earlier is not None:
            vars(layer)["forward"] = earlier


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
