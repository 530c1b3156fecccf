"""How each hosted service departs from a plain chat route, as its documents and its users report.

Each takes a request's body and the mock's plain reply, and returns the status and the reply to send.
"""

import math

THINKING = 300  # tokens before each answer


def refusal(message, status=400, **more):
    return status, {"error": {"message": message, **more}}


def counted(reply, shown, hidden=0, read=10):
    reply["usage"] = {"prompt_tokens": read, "completion_tokens": shown, "total_tokens": read + shown + hidden}
    return 200, reply


def openai(body, reply):
    choice = reply["choices"][0]
    if body.get("logprobs"):
        chance = 0.8 if choice["message"]["content"].endswith("4") else 0.2
        choice["logprobs"] = {"content": [{"logprob": 0.0}, {"logprob": math.log(chance)}]}
    return 200, reply


def openai_reasoning(body, reply):
    for field in body.keys() & {"max_tokens", "top_p"}:
        return refusal(f"Unsupported parameter: '{field}' is not supported with this model.")
    if body.get("temperature", 1) != 1:
        return refusal("Unsupported value: only the default (1) value is supported.")
    if body.get("logprobs"):
        return refusal("You are not allowed to request logprobs from this model", 403)
    if body["max_completion_tokens"] < THINKING:
        return refusal("Could not finish the message because max_tokens or model output limit was reached.")
    counted(reply, THINKING + 3)
    reply["usage"]["completion_tokens_details"] = {"reasoning_tokens": THINKING}
    return 200, reply


def gpt_5_1(body, reply):
    """It thinks only when told to, and then takes no temperature."""
    effort = body.get("reasoning_effort", "none")
    if effort not in ("none", "low", "medium", "high") or "thinking" in body:
        return refusal("Invalid value, or unknown parameter.")
    if "max_tokens" in body:
        return refusal("Unsupported parameter: 'max_tokens' is not supported with this model.")
    return (200, reply) if effort == "none" else openai_reasoning(body, reply)


def _claude_thinking(body, reply, kind):
    """It ignores `reasoning_effort`. It hides its thinking, which shows only in the count of tokens."""
    if (thinking := body.get("thinking")) is None:
        return 200, reply
    if thinking["type"] != kind:
        return refusal(f"thinking.type {thinking['type']} is not supported on this model.")
    if body.get("temperature", 1) != 1:
        return refusal("`temperature` may only be set to 1 when thinking is enabled.")
    if body["max_tokens"] <= thinking.get("budget_tokens", 0):
        return refusal("`max_tokens` must be greater than `thinking.budget_tokens`.")
    return counted(reply, THINKING + 3)


def claude_4_5(body, reply):
    if {"temperature", "top_p"} <= body.keys():
        return refusal("`temperature` and `top_p` cannot both be specified for this model.")
    return _claude_thinking(body, reply, "enabled")


def claude_4_7(body, reply):
    if "top_p" in body or body.get("temperature", 1) != 1:
        return refusal("This parameter is deprecated for this model.")
    return _claude_thinking(body, reply, "adaptive")


def ignoring_the_temperature(body, reply):
    """As Gemini 3.6 and some of OpenRouter's models do. An open-ended prompt gets a new sample for each seed."""
    if "sentence" in body["messages"][0]["content"]:
        reply["choices"][0]["message"]["content"] = f"It is sample {body['seed']}"
    return 200, reply


def with_a_context_of(tokens):
    """A word is a token. It refuses what does not fit, and says by how much."""

    def service(body, reply):
        read, limit = len(body["messages"][0]["content"].split()), body.get("max_tokens", 0)
        too_long = f"The maximum context length is {tokens} tokens, and you requested {read} + {limit} (max_tokens)."
        return refusal(too_long) if read + limit > tokens else (200, reply)

    return service


def gemini(body, reply):
    if body["model"].startswith("models/") or body.keys() & {"seed", "logprobs"}:
        return 400, [{"error": {"message": "Request contains an invalid argument."}}]
    if body["max_tokens"] < THINKING:
        reply["choices"] = [{"message": {"role": "assistant"}, "finish_reason": "length"}]
        return counted(reply, 0, body["max_tokens"])
    return counted(reply, 3, THINKING)


def mistral_reasoning(body, reply):
    if "seed" in body:
        return 422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]}
    choice = reply["choices"][0]
    blocks = [{"type": "thinking", "thinking": [{"type": "text", "text": "Maybe 5."}]}]
    if body["max_tokens"] < THINKING:
        choice.update(message={"content": blocks}, finish_reason="length")
        return counted(reply, body["max_tokens"])
    choice["message"]["content"] = [*blocks, {"type": "text", "text": choice["message"]["content"]}]
    return counted(reply, THINKING + 3)


def ollama(body, reply, context=400):
    """A word is a token. It drops the oldest messages that do not fit, and then cuts the last."""
    lengths = [len(message["content"].split()) for message in body["messages"]]
    while len(lengths) > 1 and sum(lengths) > context:
        del lengths[0]
    return counted(reply, reply["usage"]["completion_tokens"], read=min(sum(lengths), context))
