"""The example vendors, and beneath /t/TAG/ servers that misbehave. Port 8080 is plain HTTP, and lists requests at /seen/TAG."""

import base64
import collections
import gzip
import hashlib
import json
import socket
import struct
import threading
import time
import urllib.parse
import zlib

import servers

seen = collections.defaultdict(list)
pages = {}
repository = {"HEAD": b"ref: refs/heads/main\n"}


def git_object(kind, content):
    data = b"%s %d\0%s" % (kind, len(content), content)
    name = hashlib.sha1(data).hexdigest()
    repository[f"objects/{name[:2]}/{name[2:]}"] = zlib.compress(data)
    return name


tree = git_object(b"tree", b"100644 README\0" + bytes.fromhex(git_object(b"blob", b"cloned\n")))
commit = git_object(b"commit", f"tree {tree}\nauthor a <a> 0 +0000\ncommitter a <a> 0 +0000\n\nFirst\n".encode())
repository["info/refs"] = f"{commit}\trefs/heads/main\n".encode()


class Upstream(servers.Vendors):
    do_DELETE = servers.Vendors.handle_request

    def log_message(self, *_):
        pass

    def route(self, path):
        match path.split("/", 4)[1:]:
            case ["seen", tag]:
                self.answer(200, seen[tag])
            case ["publish", tag, name]:
                pages[tag, name] = json.loads(self.body)["html"]
                self.answer(200, {})
            case ["t", tag, action, *rest]:
                headers = {name.lower(): value for name, value in self.headers.items()}
                seen[tag].append({"request": f"{self.command} {self.path.removeprefix('/t/' + tag)}", "headers": headers, "body": self.body.decode()})
                self.act(tag, action, *rest)
            case _:
                super().route(path)

    def act(self, tag, action, detail=""):
        secret = self.headers.get("authorization", "").removeprefix("Bearer ")
        match action:
            case "echo":
                self.echo(detail, secret)
            case "token":
                self.answer(200, {"access_token": "access-" + tag, "expires_in": 3600})
            case "redirect":
                self.answer(302, b"", {"location": urllib.parse.unquote(self.path.partition("?to=")[2])})
            case "page":
                page = pages.get((tag, detail), "").replace("COOKIE", str(self.headers["cookie"])).replace("BODY", self.body.decode())
                self.answer(200, gzip.compress(page.encode()), {"content-type": "text/html; charset=utf-8", "content-encoding": "gzip"})
            case "login":
                self.answer(200, {}, {"set-cookie": "who=me; Path=/", "Set-Cookie": "seen=yes; Path=/"})
            case "download":
                self.answer(200, b"a,b", {"content-disposition": "attachment; filename=report.csv"})
            case "socket":
                proof = hashlib.sha1((self.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").encode()).digest()
                self.answer(101, b"", {"upgrade": "websocket", "connection": "upgrade", "sec-websocket-accept": base64.b64encode(proof).decode()})
                self.wfile.write(b"\x81\x05hello")
                self.wfile.flush()
                self.rfile.read(1)
                self.close_connection = True
            case "hang":
                self.rfile.read(1)
            case "reset":
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                self.close_connection = True
            case "endless":
                self.chunks(iter(lambda: b"x" * 65536, None))
            case "mebibytes":
                line = b'{"id": 4711, "customer": "Northwind", "total": 1200, "n": "%s"}\n' % base64.b64encode(bytes(range(60)))
                block = (line * 8192)[: (1 << 20) - len(secret)] + secret.encode()
                self.chunks(block for _ in range(int(detail)))
            case "slow":
                time.sleep(0.02)
                self.answer(200, {"ok": True})
            case "hook":
                self.answer(503 if len(seen[tag]) == 1 else 200, {})
            case "repo.git":
                self.answer(200 if detail in repository else 404, repository.get(detail, b""))
            case _:
                self.answer(200, {"ok": True})

    def echo(self, how, secret):
        plain = f"<{secret}>".encode()
        match how:
            case "base64":
                self.answer(200, b"<%s>" % base64.b64encode(secret.encode()))
            case "url":
                self.answer(200, f"<{urllib.parse.quote(secret, safe='')}>".encode())
            case "json":
                self.answer(200, json.dumps(f"<{secret}>").replace("/", "\\/").encode())
            case "gzip":
                self.answer(200, gzip.compress(plain), {"content-encoding": "gzip"})
            case "chunks":
                self.chunks(bytes([byte]) for byte in plain)
            case "header":
                self.answer(200, b"", {"x-echo": f"<{secret}>"})
            case "error":
                self.answer(500, plain)
            case "garbage":
                self.wfile.write(plain + b"\r\n\r\n")
                self.close_connection = True
            case "large":
                self.answer(200, b"x" * 100_000 + plain)
            case _:
                self.answer(200, plain)

    def chunks(self, parts):
        self.send_response(200)
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for part in parts:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part))
            self.wfile.flush()
        self.wfile.write(b"0\r\n\r\n")


threading.Thread(target=servers.Server(8080, Upstream, tls=False).serve_forever, daemon=True).start()
servers.serve(Upstream)
