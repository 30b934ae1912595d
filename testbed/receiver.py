"""Stand-ins for a LIMS that receives callbacks: one that answers, and one that never does."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def receiver(statuses=(), headers=(), host="127.0.0.1"):
    """`.calls` fills with what arrives at `.url`. It answers with each of the statuses in turn, and then 204."""
    calls, statuses = [], list(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            calls.append(SimpleNamespace(body=body, event=json.loads(body or "{}"), headers=dict(self.headers)))
            self.send_response(statuses.pop(0) if statuses else 204)
            for name, value in headers:
                self.send_header(name, value)
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://{host}:{server.server_port}/hook", calls=calls)
        finally:
            server.shutdown()


@contextmanager
def hung_receiver():
    """It accepts each connection and drips a header that never ends. `.accepted` counts them, `.open` those left."""
    state, done, connections = SimpleNamespace(accepted=0, open=0), threading.Event(), []

    def serve():
        while not done.is_set():
            with suppress(TimeoutError):
                connections.append(listener.accept()[0])
                connections[-1].sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                state.accepted += 1
            for connection in list(connections):
                try:
                    connection.sendall(b".")
                except OSError:
                    connections.remove(connection)
                    connection.close()
            state.open = len(connections)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.2)
        state.url = f"http://127.0.0.1:{listener.getsockname()[1]}/hook"
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        try:
            yield state
        finally:
            done.set()
            thread.join()
            for connection in connections:
                connection.close()
