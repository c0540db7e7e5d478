"""The four pages in Chromium, served by `svmopt serve` from a wheel outside the checkout."""

import csv
import io
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hatchling.builders.wheel import WheelBuilder
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import svmopt
from tests.classroom.answers import LOST_HALF, RIGHT, written
from tests.web.client import request

PATIENCE = 120_000
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"
OWN = "minimize 1/2 ||w||^2 + D sum_i xi_i\nsubject to y_i (w^T x_i + b) >= 1 - xi_i, xi_i >= 0"


def picture(kind):
    Image.new("RGB", (60, 80), "white").save(content := io.BytesIO(), kind)
    return content.getvalue()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    (wheel,) = WheelBuilder(str(Path(__file__).parents[2])).build(directory=str(folder))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "installed")
    answers = {"a.tex": RIGHT, "b.tex": f"{LOST_HALF}\n% {SCRIPT}", "c.pdf": picture("PDF")}
    answers |= {"d.jpg": picture("JPEG"), "e<img src=x>.html": SCRIPT}
    written(folder / "class", answers)
    written(folder, {"set.toml": 'against = "c-svm"\npoints = { lagrangian = 4, dual = 6 }'})
    command = "-m svmopt serve --port 0 --no-browser --class class --against set.toml"
    with subprocess.Popen(
        [sys.executable, *command.split()],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder / "installed")},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        review = [process.stdout.readline() for _ in range(3)][-1].split()[-1]
        address, port, token = re.fullmatch(r"(.*:(\d+))/review\?token=(.*)", review).groups()
        yield SimpleNamespace(address=address, port=int(port), token=token, folder=folder)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 0


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """It fails on a console error, a dialog, a request to another host, or overflow on a phone."""
    context = browser.new_context(base_url=server.address, permissions=["clipboard-read"])
    page, faults = context.new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith(f"{server.address}/") or faults.append(r.url))
    yield page
    page.set_viewport_size({"width": 360, "height": 700})
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    context.close()
    assert (faults, overflow) == ([], 0)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_label(name, exact=True).and_(page.locator("input, textarea"))


def copied(page, name):
    page.evaluate("document.querySelector('#toast').textContent = ''")
    button(page, name).first.click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def saved(page, name):
    with page.expect_download() as waiting:
        button(page, name).click()
    return waiting.value


def test_bad_input_gets_a_4xx_with_its_place(server):
    reply = request(server.port, "/api/derive", {"form": OWN.replace("+ b)", "+ b")})
    error = reply.json["error"]
    assert (reply.status, error["code"]) == (400, "notation")
    assert (error["place"]["line"], error["place"]["column"]) == (2, 16)


def test_nothing_of_the_class_is_given_without_the_token(server):
    paper = "/api/review/papers/0"
    paths = ["/review", "/api/review", "/api/review/export/marks.csv", paper, f"{paper}/files/0"]
    for token in ("", "?token=", f"?token={server.token[:-1]}", "?token=%C3%A9"):
        for path in (*paths, f"{paper}/files/0/pages/0"):
            assert request(server.port, path + token).status == 403
        for path in (paper, "/api/review/again"):
            assert request(server.port, path + token, {"seen": ""}).status == 403


def test_derive(page):
    page.goto("/")
    dual = page.locator("[data-step=dual]")
    expect(dual).to_contain_text("C")
    steps = page.locator("[data-step]").evaluate_all("all => all.map(one => one.dataset.step)")
    assert steps == [step.name for step in svmopt.derive("c-svm")]

    field(page, "Primal").fill(OWN.replace("+ b)", "+ b"))
    expect(page.locator("#first .notice")).to_contain_text("Line 2")
    expect(page.locator("#first mark")).to_have_text("(")
    field(page, "Primal").fill(OWN)
    expect(dual.locator("math[display]").last).to_contain_text("≤D")
    expect(page.get_by_label("Its dual").first).to_contain_text("≤D")
    expect(page.locator("#first mark")).to_have_count(0)

    page.get_by_text("Matrix", exact=True).click()
    expect(dual).to_contain_text("diag")
    assert copied(page, "Copy LaTeX of Dual") == svmopt.derive(OWN, notation="matrix").dual.latex()

    button(page, "Side by side").click()
    page.get_by_text("What differs").click()
    expect(page.locator("#differences .lost").first).to_be_visible()
    link = copied(page, "Copy link")
    page.goto("about:blank")
    page.goto(link)
    expect(field(page, "Primal")).to_have_value(OWN)
    expect(dual).to_have_count(2)
    expect(dual.last).to_contain_text("diag")


def test_explore(page):
    page.goto("/explore")
    objective = page.locator("#facts div", has_text="Primal objective").locator("dd")
    dots, boundary = page.locator(".dot"), page.locator(".boundary")
    expect(objective).to_have_text(f"{svmopt.solve('c-svm', 'toy:blobs').primal_objective:.10g}")

    page.get_by_text("Upload a table").click()
    table = {"name": "t.csv", "mimeType": "text/csv", "buffer": b"a,b,y\n-1,0,no\n1,0,<b>yes\n"}
    page.locator("#upload").set_input_files(table)
    expect(objective).to_have_text("0.5")
    expect(page.locator("#brush")).to_contain_text("<b>yes")
    field(page, "C").fill("0.25")
    expect(objective).to_have_text("0.375")
    expect(page.locator(".dot.bound")).to_have_count(2)

    page.get_by_label("Formulation").locator("select").select_option("hard-margin")
    expect(objective).to_have_text("0.5")
    before, box = boundary.get_attribute("d"), dots.last.bounding_box()
    dots.last.hover()
    page.mouse.down()
    page.mouse.move(box["x"] - 100, box["y"] - 80, steps=3)
    page.mouse.up()
    expect(boundary).not_to_have_attribute("d", before)
    expect(page.locator("#chosen")).to_contain_text("on the margin")

    page.locator(".ground").click(position={"x": 30, "y": 30})
    expect(dots).to_have_count(3)
    dots.last.press("Delete")
    expect(dots).to_have_count(2)
    button(page, "Clear").click()
    expect(page.locator("#verdict")).to_contain_text("no points")

    page.locator("#source").select_option("toy:xor")
    expect(page.locator("#verdict")).to_contain_text("infeasible")
    expect(page.locator(".dot.witness").first).to_be_visible()
    page.locator("#kernel").select_option("rbf")
    expect(page.locator("#verdict")).to_contain_text("Certified")
    page.get_by_text("Each point's multiplier").click()
    expect(page.locator("#points tbody tr")).to_have_count(100)

    page.get_by_text("Edit the primal").click()
    field(page, "Primal").fill(OWN.replace("D sum_i", "D sum_i s_i"))
    expect(field(page, "s of row 0")).to_have_value("1")
    own = svmopt.solve("c-svm", "toy:xor", kernel=svmopt.Kernel("rbf", gamma=1))
    expect(objective).to_contain_text(f"{own.primal_objective:.10g}"[:7])


def test_answer(page, server):
    page.goto("/answer")
    lagrangian = (
        r"L = \frac12 \|w\|^2 + C \sum_i \xi_i - \sum_i \alpha_i (y_i (w^T x_i + b) - 1 + \xi_i)"
    )
    lagrangian += " - \\sum_i \\mu_i \\xi_i\n\\alpha_i \\ge 0, \\mu_i \\ge 0"
    dual = "max_alpha sum_i alpha_i - sum_{i,j} alpha_i alpha_j y_i y_j x_i^T x_j"
    dual += "\ns.t. 0 <= alpha_i <= C\nsum_i alpha_i y_i = 0"
    box = page.locator("[data-step=dual]")
    field(page, "Lagrangian").fill(f"With $C > 0$ {SCRIPT}")
    field(page, "Dual").fill(f"{dual} + (")
    expect(box.locator(".reading .notice")).to_contain_text("Line 3")
    field(page, "Lagrangian").fill(lagrangian)
    field(page, "Dual").fill(dual)
    field(page, "Your name").fill("s 07")

    page.reload()
    expect(field(page, "Dual")).to_have_value(dual)
    expect(box.locator(".reading math")).to_have_count(3)
    button(page, "Ask for hints").click()
    expect(box.locator(".hint")).to_contain_text("has a slip")
    expect(box.locator(".hint")).not_to_contain_text("½")

    field(page, "Dual").fill(dual.replace("- sum", "- 1/2 sum"))
    file = saved(page, "Download to hand in")
    file.save_as(path := server.folder / file.suggested_filename)
    (marked,) = svmopt.check(path, server.folder / "set.toml").submissions
    assert (marked.student, marked.points, marked.needs_review) == ("s-07", 10, False)


def test_review(page, server):
    page.goto(f"/review?token={server.token}")
    name, tally = page.locator("#marking h2"), page.locator("#tally")
    expect(tally).to_contain_text("5 submissions, 3 left")
    for student, points in [("c", "7.5"), ("d", "0")]:
        expect(name).to_have_text(student)
        expect(page.locator("#handed-in img")).to_have_js_property("complete", True)
        field(page, "Total points").fill("11")
        expect(page.locator("#saved")).to_contain_text("from 0 to 10")
        page.get_by_label("Comment for the student").fill(f"={SCRIPT}")
        field(page, "Total points").fill(points)
        field(page, "Total points").press("Enter")
    expect(name).to_have_text("e<img src=x>")
    assert Path(saved(page, "Download e<img src=x>.html").path()).read_text() == SCRIPT

    page.get_by_text("All", exact=True).click()
    page.get_by_title("b.tex").click()
    expect(page.locator(".source")).to_contain_text(SCRIPT)
    expect(page.locator(".source .incorrect")).to_contain_text(r"\max")
    expect(page.locator("[data-step=dual] .at-fault")).to_be_visible()
    field(page, "Points for Dual").fill("5")
    expect(page.locator("#saved")).to_have_text("Saved.")
    with Path(saved(page, "Export marks").path()).open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    again = svmopt.check(server.folder / "class", server.folder / "set.toml").submissions
    assert [float(row["points"]) for row in rows] == [s.points for s in again] == [10, 9, 7.5, 0, 0]
    with zipfile.ZipFile(saved(page, "Export feedback").path()) as pages:
        assert "=&lt;script&gt;" in pages.read("c.html").decode()

    written(server.folder / "class", {"b.tex": f"{LOST_HALF}\nRevised."})
    button(page, "Confirm and go on").click()
    expect(page.locator("#saved")).to_contain_text("has changed since it was marked")
    button(page, "Mark again").click()
    expect(page.locator("#changed")).to_be_visible()
    expect(field(page, "Points for Dual")).to_have_value("5")
    expect(tally).to_contain_text("2 left")
    button(page, "Withdraw").click()
    expect(tally).to_contain_text("1 left")
