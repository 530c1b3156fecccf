"""The options that the server was started with, and what they allow visitors to do."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from semie.engine.catalogue import LANGUAGE_MODELS
from semie.engine.served.allowance import REQUESTS_AN_HOUR
from semie.engine.served.client import KEY_VARIABLE, api_key, is_loopback
from semie.engine.served.server import ModelServer
from semie.errors import SemieError
from semie.judges.registry import asks_language_model
from semie.settings import OWN_CODE_SETTINGS, SPECS, Settings
from semie.trace import Served


@dataclass(frozen=True)
class Host:
    """The options chosen by the host, the person who starts the server."""

    address: str = "127.0.0.1"
    port: int = 7860
    model: str | None = None
    offered: tuple[str, ...] = ()
    trust_remote_code: bool = False
    judge: str | None = None
    judge_weights: str | None = None  # the weights of a taught judge, which every visitor then starts with
    scorer: str | None = None
    width: str | None = None
    recordings: Path | None = None
    auth: str | None = None  # PASSWORD, or USER:PASSWORD
    token: str | None = field(default=None, repr=False)  # whoever gives it is the owner, and nobody else gets in
    share: bool = False
    results: Path | None = None  # a results folder, or a folder of them, that every visitor may read
    server: ModelServer | None = None  # if set, every language model runs on this server
    served: Served | None = None  # what that server can do with `model`
    allowance: int = REQUESTS_AN_HOUR  # requests an hour for all visitors together, if they use the host's key

    def __post_init__(self) -> None:
        if self.auth is not None and not self.auth.split(":", 1)[-1]:
            raise SemieError("--auth needs a password that is not empty.")
        if self.token and (self.auth or self.share):
            raise SemieError("--token is for you alone, so it cannot go with --share, --auth or SEMIE_AUTH.")
        if self.allowance < 1:
            raise SemieError("--allowance must be at least 1.")
        if self.lends_key and not self.auth:
            raise SemieError(f"Anyone who reaches this page could spend {KEY_VARIABLE}. Set a password in SEMIE_AUTH.")

    @property
    def public(self) -> bool:
        """Returns whether visitors may be strangers.

        A password counts as public even on localhost, because it is meant for other people, who may come through a
        proxy.
        """
        return self.share or bool(self.auth) or not (self.token or is_loopback(self.address))

    @property
    def lends_key(self) -> bool:
        """Returns whether strangers' requests to the model server would use the host's API key."""
        return bool(self.public and self.server and api_key())

    @property
    def listed_models(self) -> tuple[str, ...]:
        """Returns the models that the page offers. A public server offers only those that the host named."""
        own = ((self.model,) if self.model else ()) + self.offered
        others = self.server.names if self.server else LANGUAGE_MODELS
        return tuple(dict.fromkeys(own if self.public else own + others))

    @property
    def own_code(self) -> dict[str, str]:
        """Returns the functions that the host offers, as a map from the setting's name to file.py:name."""
        named = {name: reference for name in OWN_CODE_SETTINGS if (reference := getattr(self, name))}
        return Settings(**named).own_code

    @property
    def login_hint(self) -> str:
        named = ":" in (self.auth or "")
        return (
            "Enter the password, and the user name if you were given one."
            if named
            else "Any user name will do. Only the password is checked."
        )

    def admits(self, user: str, password: str) -> bool:
        """Returns whether a login matches `auth`.

        A colon in `auth` may end a user name or be part of the password. Both readings need the whole secret, so both
        are accepted.
        """
        expected = (self.auth or "").encode(errors="replace")
        readings = (password, f"{user}:{password}")
        return any(secrets.compare_digest(given.encode(errors="replace"), expected) for given in readings)

    def check_judge(self, settings: Settings) -> None:
        """Refuses a function or a judge's model that the host did not name."""
        for name, reference in settings.own_code.items():
            if reference != getattr(self, name):
                noun = SPECS[name].label.lower()
                raise SemieError(
                    f"The {noun} {reference:.100} is not loaded. To use it, start the server with --{name} "
                    "and that name."
                )
        hosts_own = asks_language_model(settings) and settings.judge_model in self.listed_models
        if self.public and settings.judge_model and not hosts_own:
            raise SemieError("This server offers only its default judge models.")

    def check_private(self, what: str) -> None:
        """Raises on a public server. `what` names the refused feature for the message."""
        if self.public:
            raise SemieError(f"{what} is switched off on a shared server.")
