"""Spare a language model the work at positions that nobody reads."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import torch

from evenhand.models.local.kernels import onednn_linear, replaced

# From these modules on, the last layer of an encoder treats each position alone.
AFTER_ATTENTION = ("attention.output", "attention.LayerNorm", "sa_layer_norm")


class Narrowing:
    """Hooks that cut hidden states of shape (rows, columns, width) down to (positions read, 1, width)."""

    def __init__(self, stack: ExitStack, rows: torch.Tensor, columns: torch.Tensor) -> None:
        self._stack, self._rows, self._columns = stack, rows, columns
        self._done = False

    def _select(self, hidden: torch.Tensor) -> torch.Tensor:
        return hidden[self._rows.to(hidden.device), self._columns.to(hidden.device)].unsqueeze(1)

    def once(self, hidden: torch.Tensor) -> torch.Tensor:
        """Select the positions, unless an earlier hook has."""
        if self._done:
            return hidden
        self._done = True
        return self._select(hidden)

    def before_head(self, module: Any) -> None:
        def after_body(_layer: Any, _inputs: Any, output: Any) -> None:
            output["last_hidden_state"] = self.once(output["last_hidden_state"])

        self._stack.enter_context(module.base_model.register_forward_hook(after_body))

    def in_last_layer(self, module: Any) -> None:
        layers = dict(module.base_model.named_modules())
        for suffix in AFTER_ATTENTION:
            if cuts := [layer for name, layer in layers.items() if name.endswith(suffix)]:
                # ALBERT runs one layer many times, and only the last time may be cut.
                self._cut(cuts[-1], call=module.config.num_hidden_layers // len(cuts))
                return
        self._around([layer for name, layer in layers.items() if name.endswith(".mlp")][-1])

    def _cut(self, layer: Any, call: int) -> None:
        calls = 0

        def before(_layer: Any, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
            nonlocal calls
            calls += 1
            if calls != call:
                return inputs
            self._done = True
            return tuple(map(self._select, inputs))

        self._stack.enter_context(layer.register_forward_pre_hook(before))

    def _around(self, feed_forward: Any) -> None:
        """Where the residual is added outside the module, its output goes back into a full-size tensor."""
        whole = feed_forward.forward

        def narrow(hidden: torch.Tensor) -> torch.Tensor:
            output = torch.zeros_like(hidden)
            output[self._rows, self._columns] = whole(self._select(hidden))[:, 0]
            return output

        self._stack.enter_context(replaced(feed_forward, narrow))


def chunked_logits(
    module: Any, inputs: dict[str, Any], narrowing: Narrowing, *, size: int, onednn: bool
) -> Iterator[torch.Tensor]:
    """Logits at the read positions, `size` words at a time, so that they stay in the CPU's cache."""
    head = module.get_output_embeddings()
    seen: list[torch.Tensor] = []

    def capture(hidden: torch.Tensor) -> torch.Tensor:
        seen.append(narrowing.once(hidden)[:, 0])
        return hidden.new_full((len(seen[0]), 1, 1), 64)

    with replaced(head, capture):
        marker = module(**inputs).logits
    # Some models cap or scale their logits, which a few probes might not show.
    if type(head) is not torch.nn.Linear or marker.shape[-1] != 1 or not (marker == 64).all():
        raise NotImplementedError("The logits are more than a plain linear layer's output.")
    (hidden,) = seen
    linear = onednn_linear if onednn else torch.nn.functional.linear
    return (
        linear(hidden, head.weight[i : i + size], None if head.bias is None else head.bias[i : i + size])
        for i in range(0, len(head.weight), size)
    )
