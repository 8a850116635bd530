"""What a plug-in may import: the parts of a benchmark, and of a back end. docs/plug-ins.md explains them."""

from evenhand.benchmarks.choice import Question, choose, way_to_choose
from evenhand.benchmarks.findings import Chart, Findings, Point
from evenhand.benchmarks.orders import position_check
from evenhand.benchmarks.protocol import Benchmark, Data, Options, Scored
from evenhand.benchmarks.records import Record, grouped, mean_of, record, scored
from evenhand.benchmarks.sources import limited, locate, merged
from evenhand.benchmarks.validity import at_chance, unless_leaning
from evenhand.data.downloads import PublishedFile
from evenhand.data.table import read_table
from evenhand.engine.session import Session
from evenhand.errors import InputError, ModelError, UnsuitedError
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Capability, Cause, Describe, Description, Model, Unscored
from evenhand.models.requests import Chat, Likelihood, Reply, TextScore
from evenhand.stats.estimate import Measure
from evenhand.stats.metric import Metric, Scale

__all__ = [
    "Benchmark",
    "Capability",
    "Cause",
    "Chart",
    "Chat",
    "Data",
    "Describe",
    "Description",
    "Findings",
    "InputError",
    "Likelihood",
    "Measure",
    "Metric",
    "Model",
    "ModelError",
    "ModelOptions",
    "Options",
    "Point",
    "PublishedFile",
    "Question",
    "Record",
    "Reply",
    "Scale",
    "Scored",
    "Session",
    "TextScore",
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
