"""Fetch every model that the page uses, so that it then works with no network."""

import argparse

from semie.cli.options import models_of
from semie.engine.catalogue import (
    ADAPTERS,
    ANSWER_NLI_MODEL,
    CPU_MODEL,
    EMBEDDING_MODEL,
    MULTILINGUAL_EMBEDDING_MODEL,
    MULTILINGUAL_NLI_MODEL,
    NLI_MODEL,
    default_model,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", action="append", help="a language model to fetch as well; may be repeated")


def run(args: argparse.Namespace) -> None:
    models = models_of(args)
    # The CPU's model is always needed, because the recordings continue with it on any device.
    names = [default_model(), CPU_MODEL, *ADAPTERS.values(), *(args.model or [])]
    names += [NLI_MODEL, ANSWER_NLI_MODEL, MULTILINGUAL_NLI_MODEL, EMBEDDING_MODEL, MULTILINGUAL_EMBEDDING_MODEL]
    for name in dict.fromkeys(names):
        models.fetch(name)
        print(f"{name} is ready.")
