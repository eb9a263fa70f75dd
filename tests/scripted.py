"""An OpenAI-compatible server on loopback that answers as a test has scripted it."""

import json
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    """`steps` are JSON events, raw text, seconds to pause, or Events to wait for."""

    steps: list
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str = "text/event-stream"


def delta(content=None, finish=None, **fields):
    return {"choices": [{"delta": {"content": content, **fields}, "finish_reason": finish}]}


def usage(prompt_tokens=11, completion_tokens=7):
    counts = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return {"choices": [], "usage": counts}


DONE = "data: [DONE]\n\n"


def says(*pieces, finish="stop"):
    steps = [delta(piece) if isinstance(piece, str) else piece for piece in pieces]
    return Response([*steps, delta(finish=finish), usage(), DONE])


def body(content, status=200, **headers):
    text = content if isinstance(content, str) else json.dumps(content)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response([text], status, named, "application/json")


def fails(status, message="no", headers=None, **error):
    return body({"error": {"message": message, **error}}, status, **(headers or {}))


@dataclass
class Received:
    headers: dict
    json: dict
    at: float

    @property
    def message(self):
        return self.json["messages"][0]["content"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(self.server.listing)

    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        received, server = Received(dict(self.headers), payload, time.monotonic()), self.server
        with server.lock:
            server.received.append(received)
            script = server.scripts[payload["model"]] or [fails(404)]
            response = script.pop(0) if len(script) > 1 else script[0]
            server.open += 1
            server.most_open = max(server.most_open, server.open)
        self.answer(response(received) if callable(response) else response, counted=True)

    def answer(self, response, counted=False):
        with suppress(OSError):
            self.send_response(response.status)
            for name, value in {"Content-Type": response.content_type, **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for step in response.steps[:-1]:
                self.perform(step)
        with self.server.lock:  # Before the last step, after which the client may call again.
            self.server.open -= counted
        with suppress(OSError):
            self.perform(response.steps[-1])

    def perform(self, step):
        if isinstance(step, threading.Event):
            step.wait(60)
        elif isinstance(step, int | float):
            time.sleep(step)
        elif isinstance(step, str):
            self.wfile.write(step.encode())
        else:
            self.wfile.write(f"data: {json.dumps(step)}\n\n".encode())

    def log_message(self, *args):
        pass


class ScriptedProvider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts = defaultdict(list)
        self.listing = body({"data": []})
        self.received = []
        self.open = self.most_open = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def script(self, model, *responses):
        """Responses are given in turn, and the last one for ever."""
        self.scripts[model] = list(responses)

    def __exit__(self, *args):
        self.shutdown()
        self.server_close()
