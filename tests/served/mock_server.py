"""A table model behind the routes that vLLM, SGLang and a chat-only server document, with faults on demand."""

import json
import math
import random
import re
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from semie.engine.table import END

MODEL = "colours"
ANSWERS = (
    ("It is", " 4", " 7"),
    lambda words: [{"It is": 1.0}, {" 4": 0.8, " 7": 0.2}, {END: 1.0}][len(words)],
)
_TURN = "<turn>"
_NEVER = 1e-9  # the listed chance of a token that the table leaves out


class MockServer(ThreadingHTTPServer):
    """`faults` are used up by generating requests, one each: a status, "cut", "slow", "trickle", or a function of the
    reply. `service` turns each chat's body and plain reply into the status and reply that a hosted service gives.
    """

    request_queue_size = 256

    def __init__(self, kind, words, table, key=None, tempered=False, models=(MODEL,), tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.kind, self.table, self.key, self.tempered, self.models = kind, table, key, tempered, models
        self.pieces = [*map(chr, range(128)), _TURN, *dict.fromkeys([*words, END])]
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/v1"
        self.faults, self.requests, self.refused_fields = deque(), [], {}
        self.service = lambda body, reply: (200, reply)
        self.refuses_to_list = False  # with a 401, whatever the key
        self.target = self.headers = None  # of the last request
        self.gate = None  # a barrier that generating requests must reach together
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has met one fault hangs up on its other requests."""

    @property
    def generated(self):
        return [body for path, body in self.requests if path.endswith(("completions", "generate"))]

    def routes(self):
        listed = [{"id": model} | ({} if self.kind == "chat" else {"max_model_len": 600}) for model in self.models]
        shared = {"/v1/models": lambda body: {"data": listed}, "/v1/chat/completions": self.chat}
        if self.kind == "chat":
            return shared
        text = "prompt" if self.kind == "vLLM" else "text"
        return shared | {
            "/tokenize": lambda body: {"tokens": self.tokenize(body)},
            "/detokenize": lambda body: {text: self.text(body["tokens"])},
            **({"/v1/completions": self.vllm} if self.kind == "vLLM" else {"/generate": self.sglang}),
        }

    def text(self, tokens):
        return "".join(self.pieces[token] for token in tokens)

    def tokenize(self, body):
        text = body.get("prompt") or "".join(f"{m['role']}:{m['content']}{END}" for m in body["messages"]) + _TURN
        return [self.pieces.index(piece) for piece in re.findall(f"{END}|{_TURN}|.", text, re.DOTALL)]

    def draw(self, ids, limit, temperature, seed, bias=None):
        """Yields each token with every token's log probability."""
        turn, generator = self.pieces.index(_TURN), random.Random(seed)
        words = tuple(self.pieces[token] for token in ids[ids.index(turn) + 1 :]) if turn in ids else ()
        for _ in range(limit):
            table = self.table(words)
            chances = {token: table.get(self.pieces[token], _NEVER) for token in range(turn, len(self.pieces))}
            warm = {token: chance ** (1 / (temperature or 1)) for token, chance in chances.items()}
            weights = [weight * (self.pieces[token] in table) for token, weight in warm.items()]
            token = generator.choices(list(warm), weights)[0] if temperature else max(warm, key=warm.get)
            token = int(next(iter(bias))) if bias else token
            told = warm if self.tempered else chances
            yield token, {each: math.log(chance / sum(told.values())) for each, chance in told.items()}
            if self.pieces[token] == END:
                return
            words += () if bias else (self.pieces[token],)

    def reason(self, drawn):
        return "stop" if self.pieces[drawn[-1][0]] == END else "length"

    def vllm(self, body):
        assert (body["top_k"], body["top_p"], body["min_p"], body["return_tokens_as_token_ids"]) == (-1, 1, 0, True)
        drawn = list(self.draw(*(body[key] for key in ("prompt", "max_tokens", "temperature", "seed", "logit_bias"))))
        logprobs = {
            "tokens": [f"token_id:{token}" for token, _ in drawn],
            "token_logprobs": [of[token] for token, of in drawn],
            "top_logprobs": [
                {f"token_id:{each}": of[each] for each in (token, *_best(of, body["logprobs"]))} for token, of in drawn
            ],
        }
        choice = {"logprobs": logprobs, "finish_reason": self.reason(drawn)}
        return {"choices": [choice], "usage": {"completion_tokens": len(drawn)}}

    def sglang(self, body):
        asked = (
            body["sampling_params"][key] for key in ("max_new_tokens", "temperature", "sampling_seed", "logit_bias")
        )
        drawn = list(self.draw(body["input_ids"], *asked))
        meta = {
            "output_token_logprobs": [[of[token], token, None] for token, of in drawn],
            "output_top_logprobs": [
                [[of[each], each, None] for each in _best(of, body["top_logprobs_num"])] for _, of in drawn
            ],
            "finish_reason": {"type": self.reason(drawn)},
            "completion_tokens": len(drawn),
        }
        return {"meta_info": meta}

    def chat(self, body):
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        drawn = list(self.draw([], limit, body.get("temperature", 1), body.get("seed")))
        message = {"role": "assistant", "content": self.text(token for token, _ in drawn).removesuffix(END)}
        choice = {"message": message, "finish_reason": self.reason(drawn)}
        return {"choices": [choice], "usage": {"completion_tokens": len(drawn)}}


def _best(logprobs, count):
    return sorted(logprobs, key=logprobs.get, reverse=True)[:count]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, sent = self.server, self.headers.get("Authorization", "")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        server.target, server.headers, self.path = self.path, self.headers, urlsplit(self.path).path
        server.requests.append((self.path, body))
        if (server.key and sent != f"Bearer {server.key}") or (server.refuses_to_list and self.path == "/v1/models"):
            return self.send(401, {"error": {"message": f"Incorrect key: {sent}"}})
        if self.path not in server.routes():
            return self.send(404, {"detail": "Not Found"})
        for field in body.keys() & server.refused_fields.keys():
            return self.send(400, {"error": {"message": server.refused_fields[field]}})
        reply, fault = server.routes()[self.path](body), None
        if self.path.endswith(("completions", "generate")):
            fault = server.faults.popleft() if server.faults else None
            if server.gate:
                server.gate.wait()
        if isinstance(fault, int):
            return self.send(fault, {"error": {"message": f"No luck\nfor {sent}"}})
        if fault == "slow":
            server.closing.wait(30)
        if callable(fault):
            fault(reply)
        status, reply = server.service(body, reply) if self.path.endswith("chat/completions") else (200, reply)
        return self.send(status, reply, fault)

    do_GET = do_POST

    def send(self, status, reply, fault=None):
        data, cut = json.dumps(reply).encode(), fault == "cut"
        self.send_response(status)
        self.send_header("Content-Length", len(data))
        self.send_header("Retry-After", "0.0")
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        while fault == "trickle" and data and not self.server.closing.wait(0.05):
            data = data[self.wfile.write(data[:1]) :]
        self.wfile.write(data[: len(data) // 2] if cut else data)
        self.close_connection |= cut

    def log_message(self, *arguments):
        pass
