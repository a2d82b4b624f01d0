"""The official Python client finds the issuer through the server, signs in with PKCE, and calls a tool.

The issuer is on loopback, signs with RSA, and says yes to anyone. The first argument is the binary.
"""

import asyncio
import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import urlopen

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from mcp import Client
from mcp.client.oauth import BrowserAuth

KEY = rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Issuer(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path == "/authorize":
            asked = dict(parse_qsl(url.query))
            # The code carries the scope, so that the token has only what the client knew to ask for.
            back = urlencode({"code": asked["scope"], "state": asked["state"]})
            self.answer(302, {}, Location=f"{asked['redirect_uri']}?{back}")
        elif url.path == "/keys":
            public = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
            self.answer(200, {"keys": [{**public, "kid": "rsa", "alg": "RS256", "use": "sig"}]})
        else:
            self.answer(200, METADATA)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/register":
            self.answer(201, {**json.loads(body), "client_id": "test"})
            return
        asked = dict(parse_qsl(body))
        claims = {"iss": ISSUER, "sub": "owner", "aud": asked["resource"], "scope": asked["code"]}
        token = jwt.encode({**claims, "exp": time.time() + 600}, KEY, "RS256", {"kid": "rsa"})
        self.answer(200, {"access_token": token, "token_type": "Bearer", "expires_in": 600})

    def answer(self, status: int, document: object, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


async def browse(url: str) -> None:
    threading.Thread(target=urlopen, args=[url], daemon=True).start()


async def call(url: str, mode: str) -> None:
    async with Client(url, mode=mode, auth=BrowserAuth("test", open_url=browse)) as client:
        assert (await client.call_tool("test_simple_text")).structured_content["data"] == "done"


issuer = ThreadingHTTPServer(("127.0.0.1", 0), Issuer)
threading.Thread(target=issuer.serve_forever, daemon=True).start()
ISSUER = f"http://127.0.0.1:{issuer.server_port}"
METADATA = {
    "issuer": ISSUER,
    "jwks_uri": f"{ISSUER}/keys",
    "authorization_endpoint": f"{ISSUER}/authorize",
    "token_endpoint": f"{ISSUER}/token",
    "registration_endpoint": f"{ISSUER}/register",
    "response_types_supported": ["code"],
    "code_challenge_methods_supported": ["S256"],
    "token_endpoint_auth_methods_supported": ["none"],
}

oauth = ["--oauth-issuer", ISSUER, "--oauth-owner", "owner", "--oauth-scope", "tools"]
with subprocess.Popen([sys.argv[1], "serve", "--http", "0", *oauth], stderr=subprocess.PIPE) as server:
    try:
        assert server.stderr
        endpoint = server.stderr.readline().decode().removeprefix("listening on ").strip()
        for mode in ("legacy", "auto"):
            asyncio.run(asyncio.wait_for(call(endpoint, mode), 120))
    finally:
        server.kill()
