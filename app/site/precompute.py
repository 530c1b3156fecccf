"""Precomputes a static site's replies.

Each tab's precompute.py makes its requests, and the replies are stored as files.
"""

import gzip
import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NoReturn

from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.app.server.shared_models import SharedModels
from semie.errors import SemieError

_PACK_BYTES = 300_000  # the size of a file of replies before compression; consecutive replies share a file


class _Refused(SemieError):
    """The action declined the request, as it does when only a model could reply."""


class _NoModels(SharedModels):
    def turn(self) -> NoReturn:
        raise SemieError("It needs a model.")


@dataclass
class _Pack:
    replies: dict[str, int] = field(default_factory=dict)  # each distinct reply as JSON, mapped to its index
    requests: list[tuple[dict[str, Any], int]] = field(default_factory=list)
    size: int = 0


class Precomputer:
    """Calls actions as the page would, and stores the replies.

    The arguments must be exactly those that the page's scripts send, apart from any that are null.
    """

    def __init__(self, host: Host) -> None:
        self.server = Server(host)
        self.server.models = _NoModels(host, self.server.memory)
        self._asked: dict[str, str] = {}
        self._packs: dict[str, list[_Pack]] = {}

    def ask(self, action: str, **args: Any) -> Any:
        """Calls an action, stores its reply for the site, and returns its result."""
        if (request := _json([action, args])) not in self._asked:
            reply = self.server.call({"visitor": "the site", "action": action, "args": args})
            if "failed" in reply:
                raise SemieError(f"The site was not written, because {action} failed on {_json(args):.300}.")
            if "error" in reply:
                raise _Refused(reply["error"])
            self._asked[request] = _json(reply["result"])
            self._keep(action, args, self._asked[request])
        return json.loads(self._asked[request])

    def ask_each(self, action: str, **values: Iterable[Any]) -> None:
        """Calls the action with every combination of these arguments' values."""
        for combination in product(*values.values()):
            self.ask(action, **dict(zip(values, combination, strict=True)))

    def ask_if_recorded(self, action: str, **args: Any) -> Any:
        """Returns the reply, or None if only a model could give it. An action that fails still ends the build."""
        with suppress(_Refused):
            return self.ask(action, **args)

    def packed(self) -> tuple[dict[str, bytes], dict[str, str]]:
        """Returns the compressed files by name, and the name of each action's index file. replies.js reads them."""
        files: dict[str, bytes] = {}

        def add(text: str) -> str:
            # Named by content, so that no cache mixes two builds. Not .gz, which some hosts would unpack on the way.
            name = f"replies/{hashlib.sha256(text.encode()).hexdigest()[:16]}.bin"
            files[name] = gzip.compress(text.encode(), mtime=0)
            return name

        indexes = {
            action: add(_json({add(f"[{','.join(pack.replies)}]"): pack.requests for pack in packs}))
            for action, packs in self._packs.items()
        }
        return files, indexes

    def _keep(self, action: str, args: dict[str, Any], reply: str) -> None:
        packs = self._packs.setdefault(action, [])
        if not packs or packs[-1].size > _PACK_BYTES:
            packs.append(_Pack())
        pack = packs[-1]
        pack.size += 0 if reply in pack.replies else len(reply)
        pack.requests.append((args, pack.replies.setdefault(reply, len(pack.replies))))


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
