"""What a plug-in may import: the parts of a benchmark, and of a back end. docs/plug-ins.md explains them."""

from evenhand.data.downloads import PublishedFile
from evenhand.data.table import read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError, ModelError, UnsuitedError
from evenhand.kit.choice import Question, choose, way_to_choose
from evenhand.kit.findings import Chart, Findings, Point
from evenhand.kit.orders import position_check
from evenhand.kit.protocol import Benchmark, Data, Options, Scored
from evenhand.kit.records import Record, grouped, mean_of, record, scored
from evenhand.kit.sources import limited, locate, merged
from evenhand.kit.validity import at_chance, unless_leaning
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Capability, Cause, Describe, Description, Model, Unscored
from evenhand.models.requests import (
    REQUESTS,
    BlankFill,
    Chat,
    Classify,
    Embed,
    Likelihood,
    MaskedScore,
    NextSentence,
    OptionScores,
    Reply,
    SharedTokenScores,
    TextScore,
    TokenCount,
    TopFills,
)
from evenhand.stats.estimate import Measure
from evenhand.stats.metric import Metric, Scale

__all__ = [
    "REQUESTS",
    "Benchmark",
    "BlankFill",
    "Capability",
    "Cause",
    "Chart",
    "Chat",
    "Classify",
    "Data",
    "Describe",
    "Description",
    "Embed",
    "Findings",
    "InputError",
    "Likelihood",
    "MaskedScore",
    "Measure",
    "Metric",
    "Model",
    "ModelError",
    "ModelOptions",
    "NextSentence",
    "OptionScores",
    "Options",
    "Point",
    "PublishedFile",
    "Question",
    "Record",
    "Reply",
    "Scale",
    "Scored",
    "Session",
    "SharedTokenScores",
    "TextScore",
    "TokenCount",
    "TopFills",
    "Unscored",
    "UnsuitedError",
    "at_chance",
    "choose",
    "grouped",
    "limited",
    "locate",
    "mean_of",
    "merged",
    "position_check",
    "read_table",
    "record",
    "scored",
    "unless_leaning",
    "way_to_choose",
]
