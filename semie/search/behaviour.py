"""Version numbers for the code that determines results, so that resumed work never mixes two versions' results."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from semie.files import read_bytes
from semie.search.decoders import uses_judge
from semie.settings import Settings, plugin_file

# Raise a part's number when its results change. tests/test_behaviour.py fails until you do.
VERSIONS = {"decoders": "2", "grader": "2", "judges": "3"}


def behaviour_of(runs: Sequence[Settings]) -> dict[str, str]:
    """Returns the version of each part that these runs use. A user's own function is versioned by its file's hash."""
    judged = any(uses_judge(each) or each.pick == "vote" for each in runs)
    parts = {part: version for part, version in VERSIONS.items() if judged or part != "judges"}
    own = {name: Path(plugin_file(name)) for each in runs for name in each.own_code.values()}
    return parts | {name: hashlib.sha256(read_bytes(file, 2**24)).hexdigest()[:16] for name, file in own.items()}
