"""The guards and the pool, on a server whose jobs are stand-ins."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from functools import partial
from http.client import HTTPConnection

import psutil
import pytest
import uvicorn

from svmopt._web import pool
from svmopt._web.app import MOST_BYTES, workbench
from tests.web import stand_in
from tests.web.client import request


@pytest.fixture
def start(monkeypatch):
    """Listens on loopback, whichever `host` the guards are told of."""
    monkeypatch.setattr(pool, "jobs", stand_in)
    with ExitStack() as stack:

        def started(host="127.0.0.1", **limits):
            app = workbench(host, None, None, "token", pool.Limits(**{"workers": 2, **limits}))
            server = uvicorn.Server(uvicorn.Config(app, log_level="critical", ws="none"))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            port = listener.getsockname()[1]
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            assert job(port, "").status == 200
            return port

        yield started


def job(port, form, **headers):
    return request(port, "/api/derive", {"form": form}, **headers)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_only_the_servers_own_names_and_pages_are_answered(start):
    port = start()
    for host in (f"localhost:{port}", f"127.0.0.1:{port}", "[::1]:9000"):
        assert job(port, "", Host=host, Origin=f"http://{host}").status == 200
    for host in (
        "evil.example",
        "localhost.evil.example",
        "evil.example@localhost",
        "192.0.2.1",
        "",
    ):
        assert request(port, "/", Host=host).status == 403
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
        assert job(port, "", Origin=origin).status == 403
    headers = request(port, "/").headers
    assert "script-src 'self';" in headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in headers


def test_on_a_network_addresses_are_answered_and_other_names_are_not(start):
    port = start("0.0.0.0")
    hosts = ("192.0.2.1:8000", socket.gethostname(), "evil.example")
    assert [request(port, "/", Host=host).status for host in hosts] == [200, 200, 403]


def test_a_bad_request_is_refused_before_any_job(start):
    ask = partial(request, start())
    for body in (b"", b"{", b"\xff", b"[" * 10**5, b"[]", {"form": 1}, {"form": "", "x": 1}):
        assert ask("/api/derive", body).status == 400
    assert ask("/api/derive", b" " * (MOST_BYTES + 1)).status == 413
    for path in ("/static/../app.py", "/static/%2e%2e/app.py", "/review"):
        assert ask(path).status == 404
    assert ask("/api/review?token=token").status == 403


def test_a_full_queue_answers_429_and_then_empties(start, tmp_path):
    port, hold = start(workers=1, waiting=2), tmp_path / "hold"
    with ThreadPoolExecutor(4) as threads:
        first = threads.submit(job, port, f"wait {hold}")
        until(hold.exists)
        others = [threads.submit(job, port, "") for _ in range(3)]
        refused = next(as_completed(others)).result()
        hold.unlink()
    assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
    assert sorted(one.result().status for one in (first, *others)) == [200, 200, 200, 429]


def test_slow_jobs_leave_workers_for_others_and_end_when_their_client_leaves(start, tmp_path):
    port, pid = start(quick_seconds=0.1, seconds=600), tmp_path / "pid"
    slow = HTTPConnection("127.0.0.1", port)
    slow.request("POST", "/api/derive", f'{{"form": "spin {pid.as_posix()}"}}')
    until(lambda: pid.exists() and pid.read_text())
    worker = psutil.Process(int(pid.read_text()))
    began = worker.cpu_times().user
    until(lambda: worker.cpu_times().user > began + 0.7)
    assert job(port, "quick").json == {"done": "quick"}
    assert job(port, "spin").status == 429
    assert job(port, "quick").status == 200
    assert worker.is_running()
    slow.close()
    until(lambda: not worker.is_running())


@pytest.mark.parametrize(
    ("form", "limit", "status", "code"),
    [
        ("spin", {"seconds": 0.5}, 422, "time_limit"),
        ("sleep", {"seconds": 0.3}, 422, "time_limit"),
        ("grow", {"memory": 300_000_000}, 413, "too_large"),
        ("crash", {}, 500, "failed"),
    ],
)
def test_a_job_past_a_limit_is_stopped_and_its_worker_replaced(start, form, limit, status, code):
    port = start(workers=1, **limit)
    reply = job(port, form)
    assert (reply.status, reply.json["error"]["code"]) == (status, code)
    assert job(port, "quick").status == 200
