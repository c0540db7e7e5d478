"""Worker processes, in which work can be stopped at any moment.

A solver in C or Rust hears neither Ctrl-C nor a deadline, may print, and may crash. A worker runs
such work in a child process. A call is a pickle of a module-level function and its arguments, and
a reply is a pickle of the value or the exception. Only this process and its child see either.

The child is a fresh interpreter: forking is unsafe once a library has started threads, and
multiprocessing's spawn would run the caller's script again.
"""

import atexit
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from subprocess import DEVNULL, PIPE
from typing import IO, Any, TypeVar
from weakref import WeakSet

from svmopt._errors import option_spelling

T = TypeVar("T")

_POLL_SECONDS = 0.02
_CHILD = "import sys; sys.path[:] = sys.argv[1:]; from svmopt._pool import serve; serve({!r})"
# A child cannot watch for its parent's death while C code holds its GIL, so a guard process does.
# The guard reads a pipe, the lifeline, which the system closes however the parent ends.
_GUARD = (
    "import os, signal; signal.signal(signal.SIGINT, signal.SIG_IGN); os.read(0, 1); os.kill({}, 9)"
)


class TimeLimitError(Exception):
    """A call was stopped at its deadline."""


class CrashError(Exception):
    """The child died during a call. The message gives its signal or exit code."""


class Worker:
    """Runs functions in a child process, which is started when needed and replaced if it ends.

    The child imports the modules in `preload` as it starts, and has the variables in `environment`
    as well as this process's. Only one thread at a time may use a worker.
    """

    def __init__(
        self, preload: tuple[str, ...] = (), environment: Mapping[str, str] | None = None
    ) -> None:
        self._preload, self._environment = preload, environment or {}
        self._child: _Child | None = None

    @property
    def pid(self) -> int | None:
        """The child's process id, or None if no child is running."""
        if self._child and self._child.process.poll() is not None:
            self.stop()
        return self._child.process.pid if self._child else None

    def start(self) -> None:
        """Start the child unless it is running, and return at once, while it imports."""
        if self.pid is None:
            self._child = _Child(self._preload, self._environment)

    def wait_until_ready(self) -> None:
        """Wait for the child's imports. Call this before setting a deadline, to leave them out."""
        self.start()
        assert self._child
        if not self._child.is_ready:
            try:
                self._exchange(None, math.inf, None)
            except CrashError as crash:
                modules = ", ".join(self._preload) or "svmopt"
                message = f"{sys.executable} could not start, or could not import {modules}."
                raise RuntimeError(message) from crash
            self._child.is_ready = True

    def call(
        self,
        function: Callable[..., T],
        *arguments: Any,
        deadline: float = math.inf,
        watch: Callable[[], None] | None = None,
    ) -> T:
        """Return `function(*arguments)` as the child computes it, or raise what it raises.

        The child is stopped at `deadline` on the monotonic clock, with a TimeLimitError. If it
        dies, the error is a CrashError. `watch` is called many times a second during the wait, and
        may raise an exception to stop the child.
        """
        request = pickle.dumps((pickle.dumps(option_spelling.get()), function, arguments))
        self.wait_until_ready()
        value, error = pickle.loads(self._exchange(request, deadline, watch))
        if error is not None:
            raise error
        return value

    def stop(self) -> None:
        """End the child now."""
        child, self._child = self._child, None
        if child:
            child.kill()

    def _exchange(
        self, request: bytes | None, deadline: float, watch: Callable[[], None] | None
    ) -> bytes:
        assert self._child
        try:
            if request:
                self._child.send(request)
            return self._child.receive(deadline, watch)
        except BaseException:
            self.stop()  # or else its reply would be taken for the next call's
            raise


class _ThisProcess(Worker):
    """Runs functions at once, and so holds them to no deadline."""

    def start(self) -> None:
        pass

    wait_until_ready = start

    def call(self, function: Callable[..., T], *arguments: Any, **limits: Any) -> T:
        return function(*arguments)


class _Child:
    """One child process with its guard, as the parent sees them."""

    def __init__(self, preload: tuple[str, ...], environment: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _CHILD.format(preload), *map(str, sys.path)],
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            env={**os.environ, **environment},
        )
        command = [sys.executable, "-I", "-S", "-c", _GUARD.format(self.process.pid)]
        self._guard = subprocess.Popen(
            command, bufsize=0, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL
        )
        assert self._guard.stdin
        _lifelines.add(self._guard.stdin)
        self.is_ready = False
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._queue_replies, daemon=True).start()

    def send(self, request: bytes) -> None:
        assert self.process.stdin
        with suppress(OSError):  # the child has died, which `receive` will tell
            _write(self.process.stdin, request)

    def receive(self, deadline: float, watch: Callable[[], None] | None) -> bytes:
        # Short waits, because on Windows a long one does not hear Ctrl-C.
        while (code := self.process.poll()) is None:
            if time.monotonic() >= deadline:
                raise TimeLimitError
            with suppress(queue.Empty):
                return self._replies.get(timeout=_POLL_SECONDS)
            if watch:
                watch()
        raise CrashError(signal.strsignal(-code) if code < 0 else f"exit code {code}")

    def kill(self) -> None:
        for process in (self._guard, self.process):
            assert process.stdin
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def _queue_replies(self) -> None:
        assert self.process.stdout
        with self.process.stdout as stream:
            while reply := _read(stream):
                self._replies.put(reply)


# A forked process must neither use its parent's workers nor keep their lifelines open.
_idle: defaultdict[tuple[int, tuple[str, ...]], list[Worker]] = defaultdict(list)
_lifelines: WeakSet[IO[bytes]] = WeakSet()


def _close_lifelines() -> None:
    for lifeline in _lifelines:
        lifeline.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_lifelines)


_is_limited = ContextVar("is_limited", default=False)


@contextmanager
def in_this_process() -> Iterator[None]:
    """For work that is itself in a worker, under limits: borrowing a worker starts no other."""
    token = _is_limited.set(True)
    try:
        yield
    finally:
        _is_limited.reset(token)


@contextmanager
def borrowed_worker(preload: tuple[str, ...] = ()) -> Iterator[Worker]:
    """Lend a worker that no other thread has, and keep it for the next use. Ctrl-C stops it."""
    idle: list[Worker] = [_ThisProcess()] if _is_limited.get() else _idle[os.getpid(), preload]
    try:
        worker = idle.pop()
    except IndexError:
        worker = Worker(preload)
    try:
        yield worker
    except KeyboardInterrupt:
        worker.stop()
        raise
    finally:
        idle.append(worker)


def stop_idle_workers(preload: tuple[str, ...], keep: int = 0) -> None:
    """Stop the idle workers that have this `preload`, but for the `keep` that were used last."""
    idle = _idle[os.getpid(), preload]
    with suppress(IndexError):  # another thread has borrowed the last one
        while len(idle) > keep:
            idle.pop(0).stop()


@atexit.register
def _stop_at_exit() -> None:
    for _, preload in list(_idle):
        stop_idle_workers(preload)


def serve(preload: tuple[str, ...]) -> None:
    """The child's main loop. The work gets null streams, so that it cannot disturb the pipes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    for module in preload:
        import_module(module)
    _write(replies, b"ready")
    while request := _read(requests):
        _write(replies, _reply_to(request))


def _reply_to(request: bytes) -> bytes:
    try:
        spelling, function, arguments = pickle.loads(request)
        option_spelling.set(partial(_spell, spelling))
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        trace = f"In the worker's process:\n{traceback.format_exc()}"
        error.add_note(trace)
        with suppress(Exception):  # not every exception survives pickling
            pickle.loads(reply := pickle.dumps((None, error)))
            return reply
        return pickle.dumps((None, RuntimeError(trace)))


def _spell(spelling: bytes, keyword: str, value: Any) -> str:
    """Unpickling the parent's spelling imports its front end, so it waits until it is needed."""
    return pickle.loads(spelling)(keyword, value)


def _write(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8))
    stream.write(message)
    stream.flush()


def _read(stream: IO[bytes]) -> bytes | None:
    length = int.from_bytes(stream.read(8))
    message = stream.read(length)
    return message if len(message) == length else None
