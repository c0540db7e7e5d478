"""A stand-in for the workbench's jobs, which a worker imports quickly. The form says what to do."""

import os
import time
from pathlib import Path


def warm_up():
    pass


def run(name, arguments):
    action, _, file = arguments[0].form.partition(" ")
    if file:
        Path(file).write_text(str(os.getpid()))
    while action == "spin":
        pass
    if action == "sleep":
        time.sleep(600)
    if action == "crash":
        os._exit(1)
    if action == "grow":
        return len(b"x" * 400_000_000), time.sleep(600)
    while action == "wait" and Path(file).exists():
        time.sleep(0.02)
    return {"done": action}
