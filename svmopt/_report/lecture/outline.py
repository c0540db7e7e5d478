"""The steps of a lecture, in order."""

from collections.abc import Callable
from dataclasses import replace

from svmopt._report.lecture.compact import compact, simpler_dual
from svmopt._report.lecture.duals import dual, kernel_dual, wolfe_dual
from svmopt._report.lecture.kkt import kkt
from svmopt._report.lecture.lagrangian import lagrangian, stationarity
from svmopt._report.lecture.lecturer import Explanation, Lecturer
from svmopt._report.lecture.primal import epigraph, primal
from svmopt._report.lecture.recovery import recovery
from svmopt._report.lecture.standard_form import standard_form
from svmopt._report.page import Page, Paragraph

STEPS: dict[str, Callable[[Lecturer], Explanation]] = {
    "primal": primal,
    "epigraph": epigraph,
    "lagrangian": lagrangian,
    "stationarity": stationarity,
    "wolfe_dual": wolfe_dual,
    "dual": dual,
    "kernel_dual": kernel_dual,
    "kkt": kkt,
    "recovery": recovery,
    "compact_dual": compact,
}


def whole(lecturer: Lecturer) -> Page:
    """Every step, numbered, with each remark only where it first applies."""
    left_out = (compact, kernel_dual) if lecturer.is_general else (compact,)
    taken = (step for step in STEPS.values() if step not in left_out)
    steps = [step(lecturer) for step in (*taken, standard_form, simpler_dual)]
    sections, made = [], set[Paragraph]()
    for number, step in enumerate(filter(None, steps), start=1):
        remarks = [remark for remark in step.remarks if remark not in made]
        made.update(remarks)
        sections.append(replace(step.section, title=f"{number}. {step.title}", remarks=remarks))
    return Page(lecturer.derivation.formulation.title or "From the primal to the dual", sections)
