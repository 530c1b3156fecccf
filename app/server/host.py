"""What the person who started the server chose, and what that lets visitors do."""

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
    address: str = "127.0.0.1"
    port: int = 7860
    model: str | None = None
    offered: tuple[str, ...] = ()
    trust_remote_code: bool = False
    judge: str | None = None
    judge_weights: str | None = None  # of a taught judge, which every visitor then starts with
    scorer: str | None = None
    width: str | None = None
    recordings: Path | None = None
    auth: str | None = None  # PASSWORD, or USER:PASSWORD
    token: str | None = field(default=None, repr=False)  # whoever gives it is the owner, and nobody else gets in
    share: bool = False
    results: Path | None = None  # a results folder, or a folder of them, that every visitor may read
    server: ModelServer | None = None  # every language model is then one of its
    served: Served | None = None  # what that can do with `model`
    allowance: int = REQUESTS_AN_HOUR  # of all visitors together, if they spend the host's key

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
        """Whether visitors may be strangers. A password is for others, who may come through a proxy."""
        return self.share or bool(self.auth) or not (self.token or is_loopback(self.address))

    @property
    def lends_key(self) -> bool:
        return bool(self.public and self.server and api_key())

    @property
    def listed_models(self) -> tuple[str, ...]:
        own = ((self.model,) if self.model else ()) + self.offered
        others = self.server.names if self.server else LANGUAGE_MODELS
        return tuple(dict.fromkeys(own if self.public else own + others))

    @property
    def own_code(self) -> dict[str, str]:
        """The functions that the host offers, each as file.py:name by its setting."""
        named = {name: reference for name in OWN_CODE_SETTINGS if (reference := getattr(self, name))}
        return Settings(**named).own_code

    @property
    def login_hint(self) -> str:
        named = ":" in (self.auth or "")
        return "Enter the password, and the user name if you were given one." if named else "Only the password counts."

    def admits(self, user: str, password: str) -> bool:
        """A colon may end a user name or belong to the password. Both readings hold the same secret, so both do."""
        expected = (self.auth or "").encode(errors="replace")
        readings = (password, f"{user}:{password}")
        return any(secrets.compare_digest(given.encode(errors="replace"), expected) for given in readings)

    def check_judge(self, settings: Settings) -> None:
        """Refuses a function or a judge's model that the host did not name."""
        for name, reference in settings.own_code.items():
            if reference != getattr(self, name):
                noun = SPECS[name].label.lower()
                raise SemieError(f"The {noun} {reference:.100} runs only if the server is started with it as --{name}.")
        hosts_own = asks_language_model(settings) and settings.judge_model in self.listed_models
        if self.public and settings.judge_model and not hosts_own:
            raise SemieError("This server offers only its default judge models.")

    def check_private(self, what: str) -> None:
        if self.public:
            raise SemieError(f"{what} is switched off on a shared server.")
