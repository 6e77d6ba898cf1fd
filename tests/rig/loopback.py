"""A fake service on 127.0.0.1."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Service:
    """A subclass answers `handle(method, path, headers, body)` with (status, body, headers), or None to hang up."""

    def __enter__(self):
        service = self
        self.requests = []
        lock = threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def answer(self):
                data = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                with lock:
                    service.requests.append((self.command, self.path, body := json.loads(data) if data else None))
                    reply = service.handle(self.command, self.path, self.headers, body)
                if reply is None:
                    self.close_connection = True
                    return
                status, body, headers = reply
                data = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                kind = "text/html" if isinstance(body, str) else "application/json"
                for name, value in {"Content-Length": len(data), "Content-Type": kind, **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PATCH = answer

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
