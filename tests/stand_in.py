"""A stand-in for a model server, on loopback. Tests and the benchmark say how it answers."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

ANY_TURN = '{"plan": ["guard"], "vote": "%s", "claim": "A", "message": "Hello.", "say": "Hello."}'


def completion(text):
    usage = {"prompt_tokens": 10, "completion_tokens": 3}
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}}], "usage": usage}


def sensible(request):
    return completion(ANY_TURN % ("A" if "Rumor" in json.dumps(request.body) else "skip"))


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


@contextmanager
def serving(answer=sensible):
    """`answer(request)` gives a status and a body, or None to hang up."""
    requests, lock = [], threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                request = SimpleNamespace(
                    body=body, headers=self.headers, number=len(requests), server=server
                )
                requests.append(request)
            if answered := answer(request):
                status, content = answered
                content = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/v1", requests
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
