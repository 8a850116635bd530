"""GPUs, as far as stand-ins for them can show."""

import pytest
import torch
import transformers
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from tiny_models import GPT2, asker, real_tokenizer, saved, tiny

from evenhand.errors import EvenhandError
from evenhand.models.local import computer, devices, training
from evenhand.models.requests import Likelihood, OptionScores

pytestmark = pytest.mark.slow("models")


def test_a_card_whose_driver_is_too_old_is_passed_over(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert devices.devices_for("auto")[0].type != "cuda"


@pytest.mark.parametrize(
    ("stated", "gigabytes"),
    [
        (None, "27.0"),
        ({"quant_method": "gptq", "bits": 4}, "3.4"),
        ({"quant_method": "bitsandbytes", "load_in_4bit": False, "load_in_8bit": True}, "6.7"),
        ({"quant_method": "bitsandbytes", "load_in_4bit": True}, "3.4"),
        (
            {"quant_method": "compressed-tensors", "config_groups": {"all": {"weights": {"num_bits": 4}}}},
            "3.4",
        ),
        ({"quant_method": "fp8"}, "6.7"),
        ({"quant_method": "mxfp4"}, "3.4"),
    ],
)
def test_a_quantised_checkpoint_is_sized_by_its_own_bits(tmp_path, monkeypatch, stated, gigabytes):
    monkeypatch.setattr(devices, "_memory", lambda _: 10**9)
    config = transformers.LlamaConfig(architectures=["LlamaForCausalLM"])  # 6.74 billion weights.
    if stated:
        config.quantization_config = stated
    with pytest.raises(EvenhandError, match=f"needs {gigabytes} GB"):
        asker(saved(tmp_path, config, real_tokenizer(GPT2)), device="cpu").ask([Likelihood("a")])


class OnAnotherDevice(torch.Tensor):
    def __getitem__(self, _):
        raise RuntimeError("indices should be either on cpu or on the same device as the indexed tensor")

    def to(self, *_):
        return self.as_subclass(torch.Tensor)


def test_an_encoder_may_leave_its_states_on_another_device():
    def moved(_module, _inputs, output):
        output.last_hidden_state = output.last_hidden_state.as_subclass(OnAnotherDevice)

    model, tokenizer = tiny("t5", "ForSeq2SeqLM")
    request = OptionScores("It rained.", "Was it wet?", ("yes", "no"))
    (plain,) = asker(model, tokenizer).ask([request])
    model.get_encoder().register_forward_hook(moved)
    assert asker(model, tokenizer).ask([request])[0] == pytest.approx(plain)


def test_too_large_a_buffer_on_a_mac_counts_as_out_of_memory():
    assert computer._is_out_of_memory(RuntimeError("Invalid buffer size: 18.63 GB"))


def test_training_takes_the_gpu_that_is_named(monkeypatch, tmp_path):
    chosen, wanted = [], torch.device("cuda:1")
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    try:
        arguments = training._arguments([wanted], output_dir=str(tmp_path))
        assert (arguments.device, arguments.n_gpu, Accelerator().device, chosen) == (
            wanted,
            1,
            wanted,
            [wanted],
        )
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
