"""A gunicorn worker that slow clients can't hold up: a request gets one of Django's threads once it has all arrived."""

import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import TConn, ThreadWorker

PATIENCE_SECONDS = 30  # For a whole request to arrive, and for each part of the answer to be taken.
IN_MEMORY_BYTES = PIECE_BYTES = 2**16


class BufferingWorker(ThreadWorker):
    def init_process(self) -> None:
        self.deadlines: dict[TConn, float] = {}
        self.django_threads = ThreadPoolExecutor(self.cfg.threads)  # Few, since each keeps a database connection.
        super().init_process()

    def get_thread_pool(self) -> ThreadPoolExecutor:
        """These only wait for clients, and are made as needed."""
        return ThreadPoolExecutor(self.cfg.worker_connections)

    def notify(self) -> None:
        """The main loop calls this at least once a second."""
        super().notify()
        for conn, deadline in self.deadlines.copy().items():
            if time.monotonic() > deadline:
                _hang_up(conn)

    def handle(self, conn: TConn) -> Any:
        self.deadlines[conn] = time.monotonic() + PATIENCE_SECONDS
        try:
            if not (stays_open := super().handle(conn)):
                with suppress(OSError):  # Or the main loop would wait for the client to close its end.
                    close_graceful(conn.sock.dup())
                _hang_up(conn)
            return stays_open
        finally:
            self.deadlines.pop(conn, None)

    def handle_request(self, req: Any, conn: TConn) -> bool:
        headers = dict(req.headers)
        length = int(headers.get("CONTENT-LENGTH", 0))
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as body:
            if length > settings.MAX_UPLOAD_BYTES or "TRANSFER-ENCODING" in headers:
                req.force_close()  # Django reads neither kind of body.
            elif length:
                if "EXPECT" in headers:
                    conn.sock.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
                shutil.copyfileobj(req.body, body, PIECE_BYTES)
                if body.tell() < length:
                    return False
                body.seek(0)
            del self.deadlines[conn]
            conn.sock.settimeout(PATIENCE_SECONDS)
            req.body = body
            try:
                return self.django_threads.submit(super().handle_request, req, conn).result()
            except TimeoutError:
                return False
            finally:
                req.body = BytesIO()


def _hang_up(conn: TConn) -> None:
    with suppress(OSError):
        conn.sock.shutdown(socket.SHUT_RDWR)
