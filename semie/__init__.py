"""SEMIE: decoding that branches only where meanings diverge. These names are the whole public interface."""

from semie.api import ask, cluster, connect, custom_generate, decode, forks, load, race, resume, stream
from semie.engine.base import Engine, Query, Reply
from semie.equations import branching_factor, semantic_entropy
from semie.errors import SemieError
from semie.questions.one_question import Clustered
from semie.trace import Step, Trace
from semie.trace.file import load_trace, save_trace

__all__ = [
    "Clustered",
    "Engine",
    "Query",
    "Reply",
    "SemieError",
    "Step",
    "Trace",
    "ask",
    "branching_factor",
    "cluster",
    "connect",
    "custom_generate",
    "decode",
    "forks",
    "load",
    "load_trace",
    "race",
    "resume",
    "save_trace",
    "semantic_entropy",
    "stream",
]
