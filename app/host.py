"""What the person who started the server chose, and what that lets visitors do."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path

from semie.catalogue import LANGUAGE_MODELS
from semie.errors import SemieError
from semie.settings import Settings, is_plugin


@dataclass(frozen=True)
class Host:
    address: str = "127.0.0.1"
    port: int = 7860
    model: str | None = None
    trust_remote_code: bool = False
    judge: str | None = None
    recordings: Path | None = None

    @property
    def public(self) -> bool:
        """Whether visitors may be strangers."""
        try:
            return not ipaddress.ip_address(self.address).is_loopback
        except ValueError:
            return self.address != "localhost"

    @property
    def listed_models(self) -> tuple[str, ...]:
        own = (self.model,) if self.model else ()
        return own if self.public else tuple(dict.fromkeys(own + LANGUAGE_MODELS))

    def check_model(self, name: str) -> None:
        if self.public and name not in self.listed_models:
            raise SemieError(f"This server does not offer the model {name:.100}.")

    def check_judge(self, settings: Settings) -> None:
        if is_plugin(settings.judge) and settings.judge != self.judge:
            raise SemieError(f"The judge {settings.judge:.100} runs only if the server is started with it as --judge.")
        if self.public and settings.judge_model:
            raise SemieError("This server offers only its default judge models.")

    def check_private(self, what: str) -> None:
        if self.public:
            raise SemieError(f"{what} is switched off on a shared server.")
