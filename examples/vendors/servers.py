"""Two stand-in vendors on one HTTPS port: a bookkeeping API behind OAuth 2, and an identity check behind HMAC."""

import base64
import hashlib
import hmac
import http.server
import json
import pathlib
import secrets
import signal
import socket
import socketserver
import ssl
import sys
import time
import urllib.parse

KEYS = pathlib.Path("/keys")

access_tokens = set()
refresh_tokens = {(KEYS / "refresh-token").read_text()}
invoices = [{"id": 1, "customer": "Northwind", "taxId": "DE811907980", "total": 1200}]


class Vendors(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def handle_request(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.route(urllib.parse.urlsplit(self.path).path)

    do_GET = do_POST = handle_request

    def route(self, path):
        if path == "/oauth/token":
            self.token()
        elif path.startswith("/v3/"):
            self.books(path)
        elif path.startswith("/v1/checks/"):
            self.identity(path)
        else:
            self.answer(404, {"error": "not_found"})

    def token(self):
        """Each refresh token works once."""
        login = base64.b64encode(b"paddock:" + (KEYS / "client-secret").read_bytes()).decode()
        given = dict(urllib.parse.parse_qsl(self.body.decode())).get("refresh_token")
        if self.headers.get("authorization") != "Basic " + login:
            return self.answer(401, {"error": "invalid_client"})
        if given not in refresh_tokens:
            return self.answer(400, {"error": "invalid_grant"})
        access, refresh = secrets.token_urlsafe(), secrets.token_urlsafe()
        refresh_tokens.remove(given)
        refresh_tokens.add(refresh)
        access_tokens.add("Bearer " + access)
        self.answer(200, {"access_token": access, "refresh_token": refresh, "expires_in": 3600})

    def books(self, path):
        if self.headers.get("authorization") not in access_tokens:
            self.answer(401, {"error": "invalid_token"})
        elif (self.command, path) == ("POST", "/v3/invoices"):
            invoices.append(json.loads(self.body) | {"id": len(invoices) + 1})
            self.answer(201, invoices[-1])
        else:
            self.answer(200, {"invoices": invoices})

    def identity(self, path):
        timestamp = self.headers.get("x-timestamp", "0")
        message = f"{timestamp}\n{self.command}\n{self.path}\n".encode() + self.body
        signature = hmac.new((KEYS / "signing-key").read_bytes(), message, hashlib.sha256).hexdigest()
        if abs(time.time() - int(timestamp)) > 300 or not hmac.compare_digest(signature, self.headers.get("x-signature", "")):
            return self.answer(401, {"error": "bad_signature"})
        document = {"type": "passport", "number": "C01X00T47", "dateOfBirth": "1984-08-12"}
        self.answer(200, {"id": path.rpartition("/")[2], "status": "verified", "document": document})

    def answer(self, status, content, headers={}):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"content-type": "application/json", "content-length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port, handler, tls):
        super().__init__(("", port), handler)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(KEYS / "tls.crt", KEYS / "tls.key")
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)


def serve(handler):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    Server(8443, handler, tls=True).serve_forever()


if __name__ == "__main__":
    serve(Vendors)
