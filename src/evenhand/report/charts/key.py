"""What the dots, lines and bands of a chart mean."""

from typing import NamedTuple

from evenhand.report.charts.plots import Plot


class KeyEntry(NamedTuple):
    symbol: str
    """The page draws it, by the style of this name. Empty for a remark."""
    meaning: str

    @property
    def sentence(self) -> str:
        return f"{self.symbol.capitalize()}: {self.meaning}." if self.symbol else self.meaning


def key_of(plot: Plot) -> list[KeyEntry]:
    """What a reader needs beside the legend."""
    if plot.has_no_result:
        return [
            KeyEntry("", "None of these could be measured reliably, so do not read this chart as a pass.")
        ]
    entries = []
    if any(mark.low is not None for mark in plot.marks):
        entries.append(KeyEntry("line", "likely range of the true value"))
    if any(panel.margin for panel in plot.panels):
        entries += [KeyEntry("dashed line", "no bias"), KeyEntry("green band", "close to no bias")]
    if any(mark.marking == "side effect" for mark in plot.marks):
        entries.append(KeyEntry("", "A row marked “side effect” only repeats what was found."))
    return entries
