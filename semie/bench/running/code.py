"""Hashes of the code behind a plan's runs. Edited code is another judge or decoder under the same name."""

import hashlib
import json
from functools import cache
from pathlib import Path

from semie.bench.running.plan import Plan
from semie.engine.catalogue import ANSWER_NLI_MODEL, EMBEDDING_MODEL, NLI_MODEL
from semie.files import read_bytes
from semie.judges.fitted import weights_for
from semie.search.decoders import uses_judge
from semie.settings import DECODER_DEFAULTS, is_plugin, plugin_file

_PACKAGE = Path(__file__).parents[2]


def code_hashes(plan: Plan) -> dict[str, tuple[str, str]]:
    """By its key in plan.json: what was hashed, in words, and the hash."""
    runs = [settings for _, settings in plan.configurations()]
    own_defaults = json.dumps([DECODER_DEFAULTS.get(name) for name in sorted(set(plan.decoders))], sort_keys=True)
    hashes = {"decoder_code": ("the built-in decoders", _hash(_source("search") + own_defaults.encode()))}
    if any(map(uses_judge, runs)):
        models = json.dumps([NLI_MODEL, ANSWER_NLI_MODEL, EMBEDDING_MODEL, *(weights_for(each).text for each in runs)])
        hashes["judge_code"] = ("the built-in judges", _hash(_source("judges") + models.encode()))
    if own := sorted({judge for settings in runs if is_plugin(judge := settings.judge)}):
        code = b"".join(read_bytes(Path(plugin_file(judge)), 2**24) for judge in own)
        hashes["judge_file"] = (", ".join(own), _hash(code))
    return hashes


@cache  # the code that this process runs, whatever is installed meanwhile
def _source(folder: str) -> bytes:
    """Read as text, so that a checkout's line endings make no difference."""
    return "".join(file.read_text(encoding="utf-8") for file in sorted((_PACKAGE / folder).glob("*.py"))).encode()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
