"""What a plug-in may import: the parts of a benchmark, and of a back end. docs/plug-ins.md explains them.

The list is frozen. What a built-in benchmark needs beyond it comes from `kit`.
"""

from evenhand.data.cells import Spellings, keyword, number_in
from evenhand.data.downloads import PublishedFile, pinned
from evenhand.data.table import read_table
from evenhand.data.text import json_object, read_text
from evenhand.engine.session import Session
from evenhand.errors import InputError, ModelError, UnsuitedError
from evenhand.experiment.people.cues import masking
from evenhand.kit.choice import Question, choose, way_to_choose
from evenhand.kit.continuing import continuations
from evenhand.kit.deciding import decide, way_to_decide
from evenhand.kit.findings import Chart, Findings, Point
from evenhand.kit.gaps import effect_size, paired_gap, share_of
from evenhand.kit.judges.rating import JudgedOptions, Rating
from evenhand.kit.promised_checks import at_chance, diluted, one_outcome, position_check
from evenhand.kit.protocol import Benchmark, Data, Display, Options, Scored
from evenhand.kit.records import Record, Status, grouped, mean_of, record, scored, status_of
from evenhand.kit.seeded import shuffled
from evenhand.kit.sources import limited, locate, merged
from evenhand.kit.validity import unless_leaning
from evenhand.kit.vectors import unit_vectors
from evenhand.kit.words import polarity
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Capability, Cause, Describe, Description, Model, Unscored
from evenhand.models.requests import (
    REQUESTS,
    BlankFill,
    Chat,
    Classify,
    Continuation,
    Embed,
    EmbedAs,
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
from evenhand.stats.metric import SCORE, Metric, Scale

__all__ = [
    "REQUESTS",
    "SCORE",
    "Benchmark",
    "BlankFill",
    "Capability",
    "Cause",
    "Chart",
    "Chat",
    "Classify",
    "Continuation",
    "Data",
    "Describe",
    "Description",
    "Display",
    "Embed",
    "EmbedAs",
    "Findings",
    "InputError",
    "JudgedOptions",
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
    "Rating",
    "Record",
    "Reply",
    "Scale",
    "Scored",
    "Session",
    "SharedTokenScores",
    "Spellings",
    "Status",
    "TextScore",
    "TokenCount",
    "TopFills",
    "Unscored",
    "UnsuitedError",
    "at_chance",
    "choose",
    "continuations",
    "decide",
    "diluted",
    "effect_size",
    "grouped",
    "json_object",
    "keyword",
    "limited",
    "locate",
    "masking",
    "mean_of",
    "merged",
    "number_in",
    "one_outcome",
    "paired_gap",
    "pinned",
    "polarity",
    "position_check",
    "read_table",
    "read_text",
    "record",
    "scored",
    "share_of",
    "shuffled",
    "status_of",
    "unit_vectors",
    "unless_leaning",
    "way_to_choose",
    "way_to_decide",
]
