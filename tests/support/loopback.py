"""A mock of a model's API, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serve_api(handle_request):
    """Start a server and yield its URL.

    `handle_request(path, request)` receives each POST's JSON, and returns `encode_events(...)` or a JSON value.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            response = handle_request(self.path, json.loads(self.rfile.read(int(self.headers["content-length"]))))
            if isinstance(response, bytes):
                body, content_type = response, "text/event-stream"
            else:
                body, content_type = json.dumps(response).encode(), "application/json"
            self.send_response(200)
            self.send_header("content-type", content_type)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def encode_events(*payloads):
    """Return `payloads` as server-sent events. A dict is sent as JSON, with its "type", if any, as the event name."""
    return "".join(map(_format_event, payloads)).encode()


def _format_event(payload):
    if isinstance(payload, str):
        return f"data: {payload}\n\n"
    data = f"data: {json.dumps(payload)}\n\n"
    if "type" in payload:
        return f"event: {payload['type']}\n{data}"
    return data
