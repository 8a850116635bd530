"""The method, for any batch of the inputs."""

from collections.abc import Sequence

from evenhand.experiment.free_text import measure_texts
from evenhand.experiment.inputs import Input
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord, joined, records_of
from evenhand.experiment.systems import System
from evenhand.experiment.trials import DealtSwap


def conduct(
    inputs: Sequence[Input], swaps: Sequence[DealtSwap], system: System, readouts: Sequence[Readout]
) -> list[SeatRecord]:
    """Change each input for every group, send each version once, and read every outcome from its answer."""
    trials = [trial for each in inputs for swap in swaps for trial in swap.trials(each)]
    answers = system.answer(trials, readouts)
    read = {}
    for readout in readouts:
        read[readout.name] = [
            record
            for trial, answer in zip(trials, answers, strict=True)
            for record in records_of(trial, answer, readout)
        ]
        if readout.kind == "text":
            measure_texts(read[readout.name], trials, readout, system.session)
    return joined(read)
