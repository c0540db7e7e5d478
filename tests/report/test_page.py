"""Every writer takes every kind of block, and keeps a user's text as text."""

import pytest

from svmopt._notation.writing import Display, layout, named
from svmopt._report.page import (
    Cell,
    ComparisonTable,
    Page,
    Paragraph,
    Section,
    html,
    latex,
    markdown,
    text,
)

NAME = "<b>a|{{ 7 * 7 }}</b>\x1b"
ALPHA = named("alpha")
TABLE = ComparisonTable(["first", NAME], [("row", [Cell([ALPHA]), Cell([NAME, ALPHA], "gained")])])
BLOCKS = [Paragraph.of(NAME, ALPHA), Display([(layout.EMPTY, ALPHA)]), TABLE]
PAGE = Page(NAME, [Section(NAME, BLOCKS)])


@pytest.mark.parametrize(
    ("write", "name", "alpha"),
    [
        (text.write, NAME[:-1], "α"),
        (latex.write, r"$<$b$>$a$|$\{\{ 7 * 7 \}\}", r"\alpha"),
        (markdown.write, "&#60;b&#62;a&#124;{{ 7 &#42; 7 }}", r"\alpha"),
        (html.write, "&lt;b&gt;a|{{ 7 * 7 }}", "<mi>α</mi>"),
    ],
)
def test_a_writer_shows_every_block(write, name, alpha):
    written = write(PAGE)
    assert written.count(name) >= 4
    assert written.count(alpha) == 4
    assert "\x1b" not in written
    assert write is text.write or "<b>" not in written


@pytest.mark.parametrize("columns", [5, 40, 80, 200])
def test_a_narrow_terminal_splits_no_name_or_number(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    words = ["some/long-folder/with-a-long-file-name.tex", "-0.000123456789012345678901234567"]
    cell = Cell([" and ".join(words)], "changed")
    table = ComparisonTable(["a", "b", "c"], [("row", [cell] * 3)])
    written = text.write(Page(None, [Section("Title", [table])]))
    assert all(written.split().count(word) == written.count("[≠]") - 1 >= 3 for word in words)


def test_a_fragment_leaves_the_page_around_it_alone(tmp_path, browse):
    own = '<!DOCTYPE html><meta charset="utf-8"><h1 id="own">Notebook</h1><table><td id="cell">1'
    sizes = []
    for name, fragment in {"without.html": "", "with.html": html.fragment(PAGE)}.items():
        (tmp_path / name).write_text(f"{own}</table>{fragment}", encoding="utf-8")
        page = browse(tmp_path / name)
        sizes.append([page.locator(part).bounding_box() for part in ("#own", "#cell")])
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize("write", [text.write, latex.write])
def test_four_columns_of_results_stay_in_one_table(monkeypatch, write):
    monkeypatch.setenv("COLUMNS", "80")
    row = ("Same predictions as the first", [Cell(["82.00% ± 2.00"])] * 4)
    written = write(Page("Title", [Section("On data", [ComparisonTable("abcd", [row])])]))
    (line,) = (line for line in written.splitlines() if "82.00" in line)
    assert line.count("82.00") == 4
    assert write is latex.write or len(line) <= 80
