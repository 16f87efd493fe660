import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import httpx
import pytest

SERVER = """if True:
    import sys
    from unstarred_site.cli import site
    with site(database=False):
        from django.conf import settings
        from unstarred_site.services import buffering, web
        buffering.PATIENCE_SECONDS = int(sys.argv[2])

        def echo(environ, start):
            body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
            start("200 OK", [("Content-Length", str(len(body)))])
            return [body]

        settings.WEB_PROCESSES, settings.WEB_THREADS = 1, 2
        web.get_wsgi_application = lambda: echo
        web.Gunicorn(bind=f"127.0.0.1:{sys.argv[1]}").run()"""
STALLS = [
    b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\nhalf",
    b"GET / HTTP/1.1\r\nHost: loc",
]


@pytest.fixture
def serving(until):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def answers(client):
        with suppress(httpx.TransportError):
            return client.get("/")

    def start(patience):
        server = stack.enter_context(subprocess.Popen([sys.executable, "-c", SERVER, str(port), str(patience)]))
        stack.callback(server.terminate)
        client = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=20))
        until(lambda: answers(client))
        return client, lambda: stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=20))

    with ExitStack() as stack:
        yield start


def test_requests_that_stall_hold_up_nobody_else(serving):
    client, connect = serving(patience=600)
    for stall in [*STALLS, b"GET / HTTP/1.0\r\n\r\n"] * 24:
        connect().sendall(stall)
    for body in (b"", b"small", b"large" * 100_000):
        assert client.post("/", content=body, headers={"Expect": "100-continue"}).content == body


def test_a_request_that_stalls_is_dropped_in_the_end(serving):
    _, connect = serving(patience=1)
    for stall, connection in zip(STALLS, connections := [connect(), connect()], strict=True):
        connection.sendall(stall)
    assert [connection.recv(100) for connection in connections] == [b"", b""]
