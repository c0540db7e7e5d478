import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from svmopt._errors import OptionError, Place, option, option_spelling
from svmopt._pool import CrashError, TimeLimitError, Worker, borrowed_worker, in_this_process

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork or a POSIX signal")


@pytest.fixture
def worker():
    worker = Worker()
    yield worker
    worker.stop()


def refuse():
    raise OptionError(f"Give {option('scale', True)}.", Place("a.tex", 3), "Try again.")


def refuse_in_a_worker():
    with borrowed_worker() as worker:
        worker.call(refuse)


def shouted(keyword, value):
    return keyword.upper()


class UnpicklableError(Exception):
    def __init__(self, *, reason):
        super().__init__(reason)


def raise_unpicklable():
    raise UnpicklableError(reason="the reason")


def hold_the_gil(flag):
    flag.touch()
    re.fullmatch("(a*)*b", "a" * 200)


def eventually(condition):
    patience = time.monotonic() + 60
    while not condition() and time.monotonic() < patience:
        time.sleep(0.02)
    return condition()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_call_runs_in_the_child_which_may_print_and_read(worker):
    assert worker.call(os.getpid) == worker.pid != os.getpid()
    assert worker.call(os.write, 1, b"chatter") == 7
    assert worker.call(os.read, 0, 1) == b""
    assert worker.call(bytes.upper, b"a" * 3_000_000) == b"A" * 3_000_000


def test_an_error_arrives_whole_and_spelled_for_this_user(worker):
    pid = worker.call(os.getpid)
    spelling = option_spelling.set(shouted)
    with pytest.raises(OptionError, match=r"a.tex, line 3: Give SCALE. Try again."):
        worker.call(refuse)
    with pytest.raises(OptionError, match="Give SCALE"):
        worker.call(refuse_in_a_worker)
    option_spelling.reset(spelling)
    with pytest.raises(OptionError, match="Give scale=True"):
        worker.call(refuse)
    with pytest.raises(RuntimeError, match="UnpicklableError: the reason"):
        worker.call(raise_unpicklable)
    assert worker.pid == pid


def test_a_child_that_is_late_or_dies_is_replaced(worker, tmp_path):
    child = psutil.Process(worker.call(os.getpid))
    with pytest.raises(TimeLimitError):
        worker.call(hold_the_gil, tmp_path / "flag", deadline=time.monotonic() + 0.2)
    assert not child.is_running()
    with pytest.raises(CrashError, match="exit code 3"):
        worker.call(os._exit, 3)
    idle = psutil.Process(worker.call(os.getpid))
    idle.kill()
    assert eventually(lambda: worker.pid is None)
    assert worker.call(abs, -1) == 1


def test_a_watch_can_stop_a_call(worker):
    with pytest.raises(ZeroDivisionError):
        worker.call(time.sleep, 600, watch=lambda: 1 / 0)
    assert worker.pid is None


def test_a_child_has_its_modules_and_variables():
    worker = Worker(("colorsys",), {"SVMOPT_TEST": "set"})
    assert worker.call(eval, "'colorsys' in __import__('sys').modules")
    assert worker.call(os.getenv, "SVMOPT_TEST") == "set"
    worker.stop()
    with pytest.raises(RuntimeError, match="could not import no_such_module"):
        Worker(("no_such_module",)).wait_until_ready()


def test_a_borrowed_worker_starts_late_is_kept_and_is_never_shared():
    with borrowed_worker(("keyword",)) as first:
        assert first.pid is None
        pid = first.call(os.getpid)
        with borrowed_worker(("keyword",)) as second:
            assert second is not first
    with borrowed_worker(("keyword",)) as again:
        assert again.pid == pid
    with suppress(KeyboardInterrupt), borrowed_worker(("keyword",)):
        raise KeyboardInterrupt
    assert not psutil.pid_exists(pid)


def test_a_child_outlives_the_thread_that_started_it(worker):
    with ThreadPoolExecutor(1) as threads:
        pid = threads.submit(worker.call, os.getpid).result()
    assert worker.call(os.getpid) == pid


PARENT = """
import os, pathlib, sys
from svmopt._pool import borrowed_worker, in_this_process
from tests.test_pool import hold_the_gil

with borrowed_worker() as worker:
    worker.wait_until_ready()
if sys.argv[2] == "fork" and os.fork() == 0:
    with borrowed_worker() as own:
        os.write(1, f"{own.pid}\\n".encode())
    sys.stdin.read()
    os._exit(0)
os.write(1, f"{worker.pid}\\n".encode())
worker.call(hold_the_gil, pathlib.Path(sys.argv[1]))
"""


@pytest.mark.parametrize(
    ("ending", "fork"),
    [("terminate", ""), ("kill", ""), pytest.param("kill", "fork", marks=posix_only)],
)
def test_a_child_that_holds_the_gil_ends_with_its_parent(tmp_path, pytestconfig, ending, fork):
    flag = tmp_path / "flag"
    command = [sys.executable, "-c", PARENT, flag, fork]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, **pipes) as parent:
        child = None
        try:
            pid, *forked = sorted(parent.stdout.readline() for _ in range(2 if fork else 1))
            child = psutil.Process(int(pid))
            assert forked == (["None\n"] if fork else [])
            assert eventually(flag.exists)
            getattr(parent, ending)()
            assert eventually(lambda: has_ended(child))
        finally:
            parent.kill()
            if child and not has_ended(child):
                child.kill()


@posix_only
def test_a_signal_that_ends_the_child_is_named(worker):
    with pytest.raises(CrashError, match="Killed"):
        worker.call(signal.raise_signal, signal.SIGKILL)


def test_work_that_is_already_limited_starts_no_process():
    with in_this_process(), borrowed_worker() as worker:
        worker.wait_until_ready()
        assert (worker.call(os.getpid), worker.pid) == (os.getpid(), None)
    with borrowed_worker() as worker:
        assert worker.call(os.getpid) != os.getpid()
