"""Real runs that need no model: the package's own, and the host's."""

import json
import sys
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from semie.app.server.visitors import RECORDED
from semie.errors import SemieError
from semie.search.afterwards import Afterwards
from semie.trace import Trace
from semie.trace.file import load_trace
from semie.view.terminal import one_line

FOLDER = Path(str(files("semie.assets"))) / "recordings"
AFTERWARDS_FILE = FOLDER / "lane-meanings.json"


@dataclass(frozen=True)
class Recording:
    """A recorded run's entry in the page's list."""

    name: str
    id: str
    title: str
    step: int | None = None  # the step that shows its point, counted from 1
    note: str = ""
    picked: str = ""  # how it was chosen, and from how many tries
    beside: str | None = None  # a recording to compare it with
    listed: bool = True


def recorded_key(name: str, member: int = 0) -> str:
    """Returns the key of a run in a recording. Member 0 is the run itself, and the others are its branches."""
    return f"{RECORDED}{member}:{name}"


class Recordings:
    def __init__(self, own_folder: Path | None) -> None:
        index = json.loads((FOLDER / "index.json").read_text(encoding="utf-8"))
        self.runs = {entry["name"]: _described(entry) for entry in index["runs"]}
        self.race: dict[str, Any] = index["race"]
        self.lanes = {path.name.removesuffix(".json.gz"): path for path in FOLDER.glob("lane-*.json.gz")}
        # The page does not list these, but visitors' stored branches and corrections may still refer to them.
        earlier = json.loads((FOLDER / "earlier" / "index.json").read_text(encoding="utf-8"))
        self.unlisted = {entry["name"]: _described(entry | {"listed": False}) for entry in earlier}
        own = _hosts_runs(own_folder) if own_folder else {}
        self._paths = {name: FOLDER / f"{name}.json.gz" for name in self.runs} | self.lanes | own
        self._paths |= {name: FOLDER / "earlier" / f"{name}.json.gz" for name in self.unlisted}
        self.unlisted |= {
            name: Recording(name, recorded_key(name), "One decoder's run in the recorded race", listed=False)
            for name in self.lanes
        }
        self.runs |= {name: Recording(name, recorded_key(name), Path(name.removesuffix(".gz")).stem) for name in own}

    def trace(self, name: str) -> Trace:
        if not (path := self._paths.get(name)):
            raise SemieError(f"There is no recorded run named {name!r:.60}.")
        return _load(path)

    def afterwards(self, key: str) -> Afterwards | None:
        """Returns the meanings of a baseline's branches if `key` is a baseline in the recorded race, and else None."""
        return _recorded_afterwards().get(key)

    def by_key(self, key: str) -> Trace:
        name = key.split(":", 2)[-1]
        original = self.trace(name)
        for member, trace in enumerate((original, *original.branches)):
            if key == recorded_key(name, member):
                return trace
        raise SemieError(f"The recorded run {name!r:.60} has no such branch.")


def _described(entry: dict[str, Any]) -> Recording:
    """Builds a `Recording` from an entry of index.json. It ignores the keys that only say how to record the run."""
    shown = {field.name: entry[field.name] for field in fields(Recording) if field.name in entry}
    return Recording(id=recorded_key(entry["name"]), **shown)


@cache
def _recorded_afterwards() -> dict[str, Afterwards]:
    """Returns the meanings of each baseline in the recorded race, by its run's key."""
    by_name = TypeAdapter(dict[str, Afterwards]).validate_json(AFTERWARDS_FILE.read_bytes())
    return {recorded_key(name): own for name, own in by_name.items()}


@cache
def _load(path: Path) -> Trace:
    return load_trace(path)


def _hosts_runs(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise SemieError(f"--recordings {folder} is not a folder.")
    runs = {}
    for path in sorted(path for path in folder.iterdir() if path.name.lower().endswith((".json", ".json.gz"))):
        try:
            _load(path)
        except SemieError as error:
            print(f"Left out: {one_line(str(error))}", file=sys.stderr)
        else:
            runs[f"host/{path.name}"] = path
    return runs
