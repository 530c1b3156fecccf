"""A server that the host named: which models it has, and what it can do with them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from semie.chat import Chat
from semie.engine.base import Engine
from semie.engine.served.allowance import Allowance
from semie.errors import SemieError

if TYPE_CHECKING:
    from semie.engine.served.client import Client

# A served model is often quantized, so its runs and results must not pass for those of the model on the hub.
SERVED = " (served)"
TIMEOUT_SECONDS = 300.0  # a request may wait behind a dozen others

_NAMES_SHOWN = 8


@dataclass(frozen=True)
class ModelServer:
    """A model server's address and options. It holds no key and no connection, so it can be sent to a worker."""

    url: str
    timeout: float = TIMEOUT_SECONDS
    allowance: Allowance | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout <= 86_400:
            raise SemieError(f"The timeout must be above 0 and at most 86,400 seconds, not {self.timeout!r:.30}.")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(model + SERVED for model in self._listed)

    def name_of(self, model: str | None) -> str:
        """Returns a model's name as traces record it. `model` may be None if the server has only one."""
        listed, model = list(self._listed), (model or "").removesuffix(SERVED)
        if not model and len(listed) != 1:
            raise SemieError(f"Name the server's model with --model. {self._listing}")
        is_tagged = model not in listed and f"{model}:latest" in listed  # Ollama adds this tag to its names
        return (model or listed[0]) + ":latest" * is_tagged + SERVED

    def engine(self, model: str | None) -> Engine:
        """Returns a `PrefixEngine` if one of the dialects works on this server, and else a `ChatEngine`.

        A chat route is tried even with a name that the server does not list.
        """
        from semie.engine.served.chat_engine import ChatEngine
        from semie.engine.served.client import Declined
        from semie.engine.served.dialects import DIALECTS
        from semie.engine.served.prefix_engine import PrefixEngine

        name, client = self.name_of(model), self._client()
        model = name.removesuffix(SERVED)
        is_unlisted = self._listed and model not in self._listed
        for dialect in (kind(client, model) for kind in DIALECTS):
            try:
                template = dialect.chat_tokens(Chat("Hi"))
                dialect.text(template)
            except Declined:
                continue
            if is_unlisted:  # llama.cpp would answer to any name
                raise SemieError(f"The model server has no model {model:.100}. {self._listing}")
            return PrefixEngine(dialect, name, self._listed.get(model), template)
        try:
            return ChatEngine(client, model, name)
        except Declined as error:
            if model.startswith("models/"):  # Gemini lists its models with this prefix, but takes them without
                return ChatEngine(client, model.removeprefix("models/"), name)
            if is_unlisted:
                raise SemieError(f"The model server has no model {model:.100}. {self._listing} {error}") from None
            raise

    @property
    def _listing(self) -> str:
        if isinstance(self._models_reply, str):
            return f"It would not list its models. {self._models_reply}"
        shown = ", ".join(name[:100] for name in list(self._listed)[:_NAMES_SHOWN])
        return f"It lists {shown or 'none'}{', …' * (len(self._listed) > _NAMES_SHOWN)}."

    def _client(self) -> Client:
        from semie.engine.served.client import Client

        return Client(self.url, self.timeout, self.allowance)

    @property
    def _listed(self) -> dict[str, int | None]:
        """Returns each listed model with its context length, or None where that is unknown.

        Some servers list nothing.
        """
        return {} if isinstance(self._models_reply, str) else self._models_reply

    @cached_property
    def _models_reply(self) -> dict[str, int | None] | str:
        """Returns the server's models, or the error message if it refuses the key.

        That refusal is not raised, because Anthropic refuses here a key that its chat route accepts.
        """
        from semie.engine.served.client import Declined, Unauthorized, api_key

        client = self._client()
        try:
            return client.call(f"{client.base}/models", None, _models)
        except Declined:
            return {}
        except SemieError as error:
            if isinstance(error, Unauthorized) and api_key():
                return str(error)
            raise SemieError(f"{client.base}: {error}") from None


def _models(reply: Any) -> dict[str, int | None]:
    limits = {each["id"]: each.get("max_model_len") or (each.get("meta") or {}).get("n_ctx") for each in reply["data"]}
    return {str(model): int(limit) if limit else None for model, limit in limits.items()}
