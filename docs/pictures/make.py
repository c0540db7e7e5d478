"""Make the pictures of the guides and the workbench again: python -m docs.pictures.make"""

import shutil
import signal
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

from tests.guides import follow

HERE = Path(__file__).resolve().parent
SVMOPT = [sys.executable, "-m", "svmopt"]
PRIMAL = """minimize over w, b, xi:
    1/2 ||w||^2 + C sum_i xi_i
subject to
    y_i (w^T x_i + b) >= 1 - xi_i
    xi_i >= 0"""
DUAL = """max_alpha sum_i alpha_i - sum_{i,j} alpha_i alpha_j y_i y_j x_i^T x_j
s.t. 0 <= alpha_i <= C, sum_i alpha_i y_i = 0"""


def run(*arguments: str) -> str:
    if arguments[0] == "serve":
        return ""
    return subprocess.run([*SVMOPT, *arguments], stdout=subprocess.PIPE, text=True).stdout


def keep(image: Image.Image, name: str) -> None:
    few_colours = image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    few_colours.save(HERE / f"{name}.png", optimize=True)


def shoot(page: Page, name: str) -> None:
    for _ in range(2):
        page.wait_for_timeout(500)
        page.wait_for_selector("body[aria-busy=false]")
    page.screenshot(path="shot.png")
    keep(Image.open("shot.png"), name)


def paper(page: Page) -> None:
    keep(Image.open("moons.png"), "capped")
    subprocess.run(["pdflatex", "table.tex"], cwd="results", check=True, stdout=subprocess.DEVNULL)
    sheet = pypdfium2.PdfDocument("results/table.pdf")[0]
    image = sheet.render(scale=2, crop=(0, sheet.get_height() / 6, 0, 0)).to_pil().convert("RGB")
    keep(ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), 24, "white"), "table")


def solver(page: Page) -> None:
    page.goto(Path("results/report.html").resolve().as_uri())
    page.get_by_alt_text("Performance profiles").screenshot(path="shot.png")
    keep(Image.open("shot.png"), "profile")


def homework(page: Page) -> None:
    options = [
        "serve",
        "--port",
        "0",
        "--no-browser",
        "--class",
        "answers",
        "--against",
        "exercise.toml",
    ]
    with subprocess.Popen([*SVMOPT, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            workbench(page, *(server.stdout.readline().split()[-1] for _ in range(3)))
        finally:
            server.send_signal(signal.SIGINT)


def workbench(page: Page, home: str, answer: str, review: str) -> None:
    page.goto(home)
    page.get_by_role("textbox", name="Primal", exact=True).fill(PRIMAL)
    shoot(page, "derive")

    page.goto(f"{home}explore")
    page.wait_for_selector(".dot.margin")
    page.select_option("#source", "toy:moons")
    page.select_option("#kernel", "rbf")
    page.get_by_role("spinbutton", name="C", exact=True).fill("10")
    page.locator(".dot").nth(99).wait_for()
    shoot(page, "explore")

    page.goto(answer)
    page.get_by_role("textbox", name="Dual", exact=True).fill(DUAL)
    page.get_by_role("button", name="Ask for hints").click()
    page.wait_for_selector(".hint .incorrect")
    page.locator("[data-step=dual]").evaluate("box => scrollTo(0, box.offsetTop - 200)")
    shoot(page, "answer")

    page.goto(f"{review}#s02.md")
    page.get_by_text("All", exact=True).click()
    page.get_by_label("Points for Dual").fill("3")
    page.get_by_label("Comment for the student").fill("Only the ½ is lost.")
    page.get_by_text("Saved.").wait_for()
    page.locator("#marking").evaluate("card => card.scrollTo(0, card.scrollHeight)")
    shoot(page, "review")


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for pictures in (homework, paper, solver):
            if pictures.__name__ in (sys.argv[1:] or [pictures.__name__]):
                with TemporaryDirectory() as folder, chdir(folder):
                    follow(pictures.__name__, run)
                    page = browser.new_page(
                        viewport={"width": 1366, "height": 768}, device_scale_factor=1.5
                    )
                    page.set_default_timeout(180_000)
                    pictures(page)
