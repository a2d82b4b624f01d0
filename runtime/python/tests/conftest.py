"""Real parts: the `mpp` binary to pack with, the test guests, and an HTTPS site on loopback."""

import http.server
import json
import os
import ssl
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from mpp import Runtime

REPOSITORY = Path(__file__).resolve().parents[3]
PAGE = b"<title>Tides</title><p>High water is at noon.</p>"


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return os.environ.get("MPP_CACHE") or tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def rogue(tmp_path_factory, cache):
    """The bytes of a package that misbehaves on request, and the key that signed it."""
    folder = tmp_path_factory.mktemp("rogue")
    (folder / "mpp.toml").write_text('[package]\nname = "rogue"\nversion = "1.0.0"\n')
    component = Path(os.environ.get("MPP_GUESTS", REPOSITORY / "target/guests")).glob("**/release/rogue.wasm")

    def mpp(*arguments):
        env = {"MPP_HOME": str(folder / "home"), "MPP_CACHE": str(cache)}
        return subprocess.check_output([REPOSITORY / "target/release/mpp", *arguments], env=env, text=True)

    key = mpp("keygen", "author").strip()
    mpp(
        "pack", folder, "--component", next(component), "--sign", "--key", "author", "--out", folder / "a.mpp"
    )
    return (folder / "a.mpp").read_bytes(), key


@pytest.fixture
def with_rogue(rogue, cache):
    def build(**options):
        runtime = Runtime(cache=cache, **options)
        runtime.load(*rogue)
        return runtime

    return build


@dataclass
class Site:
    origin: str
    policy: str
    paths: list[str] = field(default_factory=list)


@pytest.fixture
def site(tmp_path):
    """Serves one page from Python threads. `/together` answers only once two requests are waiting."""
    request = "openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    for command in (
        f"{request} -subj /CN=authority -keyout ca.key -out ca.pem",
        f"{request} -subj /CN=site -keyout site.key -out site.pem -CA ca.pem -CAkey ca.key {extensions}",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    together = threading.Barrier(2, timeout=20)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            about.paths.append(self.path)
            if self.path == "/together":
                together.wait()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(PAGE)))
            self.end_headers()
            self.wfile.write(PAGE)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem", tmp_path / "site.key")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        host, authority = f"127.0.0.1:{server.server_port}", json.dumps(str(tmp_path / "ca.pem"))
        about = Site(f"https://{host}", f'[network]\nallow_private = ["{host}"]\nca_files = [{authority}]\n')
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield about
        server.shutdown()
