"""Time the workbench as its users meet it: a keystroke, a drag, and a class at once."""

import argparse
import itertools
import json
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
from playwright.sync_api import Page, sync_playwright

DUAL = (
    "max_alpha sum_i alpha_i - 1/2 sum_{i,j} alpha_i alpha_j y_i y_j x_i^T x_j\n"
    "s.t. 0 <= alpha_i <= C, sum_i alpha_i y_i = 0"
)
_FACTORS = itertools.count(2)
# The milliseconds from the next `event` to the frame after a reply has replaced `selector`.
STOPWATCH = """([event, selector]) => {
    const before = document.querySelector(selector);
    window.measured = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`${selector} was not drawn again`)), 20000);
        addEventListener(event, ({ timeStamp }) => {
            const observer = new MutationObserver(() => {
                if (before.isConnected) return;
                observer.disconnect();
                const painted = () => resolve(performance.now() - timeStamp);
                requestAnimationFrame(() => setTimeout(painted));
            });
            observer.observe(document.body, { childList: true, subtree: true });
        }, { once: true, capture: true });
    });
}"""


@contextmanager
def serving() -> Iterator[tuple[str, psutil.Process]]:
    command = "-m svmopt serve --port 0 --no-browser --against c-svm"
    with psutil.Popen([sys.executable, *command.split()], stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().split()[-1].decode()
            wait_until_idle(server)
            yield address, server
        finally:
            server.send_signal(signal.SIGINT)


def processor_seconds(server: psutil.Process) -> float:
    return sum(sum(one.cpu_times()[:4]) for one in (server, *server.children(recursive=True)))


def wait_until_idle(server: psutil.Process) -> None:
    """Until every worker has started."""
    before = -1.0
    while (used := processor_seconds(server)) > before + 0.05:
        before = used
        time.sleep(2)


def timed(
    page: Page, server: psutil.Process, watched: list[str], act: Callable[[int], None], count: int
) -> str:
    """The first eight actions are not counted: each worker has yet to see the formulation."""
    times, used = [], 0.0
    for number in range(-8, count):
        used = processor_seconds(server) if number == 0 else used
        page.evaluate(STOPWATCH, watched)
        act(number)
        times += [page.evaluate("measured")][: number >= 0]
        page.wait_for_selector("body[aria-busy=false]")
    each = 1000 * (processor_seconds(server) - used) / count
    median, high = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    return f"median {median:.0f} ms, 90% within {high:.0f} ms; server's processor {each:.0f} ms"


def keystrokes(page: Page, server: psutil.Process, selector: str, count: int) -> str:
    """Each key changes the factor before C, so that no text has been derived before."""
    box = page.get_by_role("textbox", name="Primal", exact=True)
    page.wait_for_selector("[data-step=dual]")
    text = box.input_value()

    def prepare(number: int) -> None:
        changed = text.replace("+ C", f"+ {next(_FACTORS)} C")
        place = changed.index(" C \\sum")
        box.evaluate(
            "(box, [text, at]) => { box.value = text; box.setSelectionRange(at, at) }",
            [changed, place],
        )
        page.keyboard.press("1")

    box.focus()
    return timed(page, server, ["keydown", selector], prepare, count)


def drags(page: Page, server: psutil.Process, kernel: str, count: int) -> str:
    page.select_option("#source", "toy:moons")
    page.locator(".dot").nth(99).wait_for()
    page.select_option("#kernel", kernel)
    page.wait_for_selector("body[aria-busy=false]")
    box = page.locator(".dot.margin").last.bounding_box()
    page.mouse.move(box["x"] + 12, box["y"] + 12)
    page.mouse.down()
    page.wait_for_timeout(100)

    def move(number: int) -> None:
        page.mouse.move(box["x"] + 12 + (number % 2) * 6, box["y"] + 12 + (number % 5) * 2 + 1)

    measured = timed(page, server, ["pointermove", ".boundary"], move, count)
    page.mouse.up()
    return measured


def a_class(address: str, students: int) -> str:
    """Without a pause, each student types the dual in five pieces, asks for hints, and solves."""
    opener = build_opener(ProxyHandler({}))

    def post(route: str, body: object) -> tuple[int, float]:
        start = time.perf_counter()
        try:
            with opener.open(f"{address}api/{route}", json.dumps(body).encode()) as reply:
                hints = json.load(reply).get("hints", {"verdict": "correct"})
                assert hints["verdict"] == "correct", hints
                return reply.status, time.perf_counter() - start
        except HTTPError as error:
            return error.code, time.perf_counter() - start

    def student(number: int) -> list[tuple[int, float]]:
        typed = [DUAL[: len(DUAL) * piece // 5] for piece in range(1, 6)]
        answers = [{"student": f"s{number}", "steps": {"dual": text}} for text in typed]
        return [
            *(post("answer", answer) for answer in answers),
            post("answer", answers[-1] | {"hints": True}),
            post("derive", {"form": "l2-svm"}),
            post("solve", {"form": "c-svm", "X": f"toy:moons:{number}", "kernel": "rbf"}),
        ]

    start = time.perf_counter()
    with ThreadPoolExecutor(students) as threads:
        replies = [reply for own in threads.map(student, range(students)) for reply in own]
    statuses, waits = zip(*replies, strict=True)
    return (
        f"statuses {dict(Counter(statuses))} in {time.perf_counter() - start:.0f} s; "
        f"median wait {statistics.median(waits):.2f} s, longest {max(waits):.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--students", type=int, default=30)
    options = parser.parse_args()
    with serving() as (address, server), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1440, "height": 900}
        )
        for shown, selector in [("the dual", "#first math"), ("every step", "[data-step]")]:
            page.goto(address)
            print(
                f"Keystroke to {shown}:",
                keystrokes(page, server, selector, options.repeats),
                flush=True,
            )
        page.goto(f"{address}explore")
        page.wait_for_selector(".dot.margin")
        for kernel in ("linear", "rbf"):
            print(f"Drag, {kernel}:", drags(page, server, kernel, options.repeats), flush=True)
        used = processor_seconds(server)
        print(f"{options.students} students:", a_class(address, options.students), end="; ")
        print(f"server's processor {processor_seconds(server) - used:.0f} s")
        members = (server, *server.children(recursive=True))
        print(f"Memory: {sum(one.memory_info().rss for one in members) / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
