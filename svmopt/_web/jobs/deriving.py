"""The catalog, a derivation step by step, and two formulations' differences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import svmopt
from svmopt import _catalog
from svmopt._api.derivation import Step, Steps
from svmopt._notation.writing import Display, as_mathml
from svmopt._report.page import Page, Paragraph, Section, html
from svmopt._web.requests import Compare, Derive, never_a_path


def catalog() -> dict[str, Any]:
    entries = svmopt.list()["formulations"]
    return {"formulations": [e | {"text": _catalog.load(e["name"]).text} for e in entries]}


def derive(request: Derive) -> dict[str, Any]:
    steps = svmopt.derive(
        never_a_path(request.form), rename=request.rename, notation=request.notation
    )
    chosen = steps if request.step is None else [steps[request.step]]
    return {"title": steps._derivation.formulation.title, "steps": dict(_written(steps, chosen))}


def compare(request: Compare) -> dict[str, Any]:
    return {"html": as_html(svmopt.compare(*map(never_a_path, request.forms))._page.sections)}


def as_html(sections: Sequence[Section]) -> str:
    return html.render("sections.html", page=Page(None, sections))


def _written(steps: Steps, chosen: Steps | list[Step]) -> Iterator[tuple[str, dict[str, str]]]:
    """`mathml` has a step's formulas, and `html` its reasons too, with each remark only once."""
    made: set[Paragraph] = set()
    for step in chosen:
        own = step._page.sections
        sections = own if steps.subproblems else [step._explanation.section]
        fresh = [replace(s, remarks=[r for r in s.remarks if r not in made]) for s in sections]
        made.update(remark for section in sections for remark in section.remarks)
        displays = (block for s in own for block in s.blocks if isinstance(block, Display))
        yield (
            step.name,
            {
                "title": step._explanation.title,
                "latex": step.latex(),
                "mathml": "".join(map(as_mathml, displays)),
                "html": as_html(fresh),
            },
        )
