"""The short table that a person sees of a solution."""

from collections.abc import Iterator, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

import numpy as np

from svmopt._fitting.diagnoses import first_rows
from svmopt._model import Solution, contest
from svmopt._model.metrics import METRICS
from svmopt._notation.writing import show
from svmopt._report.terminal import table

Cells = tuple[str, ...]

_ENTRIES_SHOWN = 6
_SUBPROBLEM_COLUMNS = ("Status", "Objective", "Gap", "Support vectors")


def summary(solution: Solution) -> str:
    sections = (_setting, _certificate, _subproblems, _failures, _model, _bounds, _exact)
    has_problems = any(part.problem for part in solution.subproblems or ())
    header = ("Subproblem" if has_problems else "Classes", *_SUBPROBLEM_COLUMNS)
    tables = [
        table(rows, header if section is _subproblems else ())
        for section in sections
        if (rows := list(section(solution)))
    ]
    return "\n\n".join([*tables, verdict(solution)])


def _setting(solution: Solution) -> Iterator[Cells]:
    values = "".join(f", {name} = {value:g}" for name, value in solution.parameters.items())
    yield "Formulation", f"{solution.formulation or 'as typed'}{values}"
    yield from (("", line) for line in solution._reading)
    yield "Data", solution.data or "none"
    yield "Kernel", str(solution.kernel)
    side = f" ({solution.side} side)" if solution.side else ""
    yield "Solver", f"{solution.solver}{side}, {sum(solution.seconds.values()):.2f} s"
    completed = solution.completed or {}
    for how in dict.fromkeys(completed.values()):
        names = ", ".join(show(name) for name in completed if completed[name] == how)
        yield "Completed", f"{names} {how}"


def _certificate(solution: Solution) -> Iterator[Cells]:
    if solution.primal_objective is not None:
        yield "Primal objective", f"{solution.primal_objective:.10g}"
        yield "Dual objective", f"{solution.dual_objective:.10g}"
    if solution.relative_gap is None:
        return
    for name, value in {"relative_gap": solution.relative_gap, **solution.residuals}.items():
        mark = "ok" if value <= (solution.tol or 0) else "FAILS"
        yield name.replace("_", " ").capitalize(), f"{value:<7.1e}  {mark}"
    yield "Proved" if solution.proved else "Not proved", _enclosure(solution)


def _enclosure(solution: Solution) -> str:
    """The ends are rounded outwards, so that the line as printed is true."""
    if parts := solution.subproblems:
        return f"the optima of {sum(part.proved for part in parts)} of {len(parts)} subproblems"
    low, high = solution.enclosure
    below = "" if low is None else f"{_rounded(low, ROUND_FLOOR)} ≤ "
    above = "" if high is None else f" ≤ {_rounded(high, ROUND_CEILING)}"
    lead = "" if solution.proved else "it is only sure that "
    remarks = [f"{lead}{below}optimum{above}"] * bool(below or above)
    for side, obstacle in zip(("lower", "upper"), solution._obstacles, strict=True):
        remarks += [f"no {side} end, because {obstacle}"] * bool(obstacle)
    if below and above and not solution.proved:
        remarks.append("with the objective, that spans more than the tolerance")
    return "; ".join(remarks) or "the model was saved without an enclosure"


def _rounded(number: float, rounding: str) -> str:
    return f"{float(Context(12, rounding).create_decimal(number)):.12g}"


def _subproblems(solution: Solution) -> Iterator[Cells]:
    for part in solution.subproblems or ():
        if part.relative_gap is None:
            yield contest(part), part.status
        else:
            numbers = f"{part.primal_objective:.10g}", f"{part.relative_gap:.1e}"
            yield contest(part), part.status, *numbers, str(sum(map(len, part.support.values())))


def _failures(solution: Solution) -> Iterator[Cells]:
    for part in solution.subproblems or [solution]:
        pair = f"{contest(part)}: " if solution.subproblems else ""
        for failure in part.failures:
            rows, listed = failure["rows"], first_rows(failure["rows"], _ENTRIES_SHOWN)
            at = f" at row{'s' * (len(rows) > 1)} {listed}" if rows else ""
            yield "Fails", f"{pair}{failure['statement']}, by {failure['residual']:.1e}{at}"


def _model(solution: Solution) -> Iterator[Cells]:
    families = {name: value for name, value in solution.multipliers.items() if np.ndim(value)}
    problems = [part for part in solution.subproblems or () if not part.classes]
    variables = [item for part in (solution, *problems) for item in part.variables.items()]
    for name, value in (*variables, *families.items()):
        if np.ndim(value) <= 1 and np.size(value) <= _ENTRIES_SHOWN:
            yield show(name), _numbers(value)
    if solution.margin is not None:
        yield "Margin", f"{solution.margin:.7g}"
    if any(solution.support.values()):
        margin, bound = (len(solution.support[kind]) for kind in ("margin", "bound"))
        yield "Support vectors", f"{margin + bound}: {margin} on the margin, {bound} at the bound"
    for name, quality in (("Training", solution.training), ("Test", solution.test)):
        yield from _quality(name, quality or {})


def _quality(name: str, quality: Mapping[str, float]) -> Iterator[Cells]:
    if "mse" in quality:
        r2 = "" if quality["r2"] is None or np.isnan(quality["r2"]) else f", R² {quality['r2']:.4g}"
        yield f"{name} error", f"mean squared {quality['mse']:.6g}{r2}"
    if "accuracy" in quality:
        accuracy = 100 * quality["accuracy"]
        yield f"{name} error", f"{100 - accuracy:.5g}% (accuracy {accuracy:.5g}%)"
    for metric in ("balanced_accuracy", "f1", "auc"):
        if metric in quality:
            value = quality[metric]
            shown = "not defined" if value is None or np.isnan(value) else f"{100 * value:.5g}%"
            yield f"{name} {METRICS[metric].words}", shown
    if "pinball" in quality:
        yield f"{name} loss", f"mean pinball {quality['pinball']:.6g}"
    if "mae" in quality:
        yield f"{name} error", f"mean absolute {quality['mae']:.6g}"
    if quality.get("pairs") is not None and not np.isnan(quality["pairs"]):
        yield f"{name} pairs", f"{100 * quality['pairs']:.5g}% ranked rightly"
    if "rejected" in quality:
        yield f"{name} rejections", f"{100 * quality['rejected']:.5g}%, which count as errors"
    if "outliers" in quality:
        yield f"{name} outliers", f"{100 * quality['outliers']:.5g}%"


def _bounds(solution: Solution) -> Iterator[Cells]:
    kinds = {
        "nu": ("ν bounds", _nu_bounds),
        "vc": ("VC bound", _vc_bound),
        "leave_one_out": ("Leave-one-out bound", _leave_one_out_bound),
    }
    for kind, (title, lines_of) in kinds.items():
        for part in (*(solution.subproblems or ()), solution):
            if bound := (part.bounds or {}).get(kind):
                first, *rest = lines_of(bound)
                yield title, first if part is solution else f"{contest(part)}: {first}"
                yield from (("", line) for line in rest)


def _nu_bounds(bound: Mapping[str, Any]) -> Iterator[str]:
    whole = "weight" if bound["weighted"] else "rows"
    yield (
        f"margin errors {bound['margin_errors']:.4g} ≤ ν = {bound['nu']:.4g} ≤ support vectors "
        f"{bound['support_vectors']:.4g}, as shares of the {whole}"
    )


def _vc_bound(bound: Mapping[str, Any]) -> Iterator[str]:
    if bound["h"] is None:
        yield "vacuous: with no margin or no enclosing ball, nothing limits the VC dimension h"
        return
    if bound["bound"] is None:
        yield "vacuous: it needs h < n"
    else:
        worth = ", which is vacuous" if bound["vacuous"] else ", no better than a guess"
        yield (
            f"risk ≤ {bound['bound']:.4g} with probability {1 - bound['delta']:g}"
            + worth * (bound["bound"] >= 0.5)
        )
    ball = "" if bound["radius"] is None else f", with R = {bound['radius']:.4g}"
    if bound["heuristic"]:
        yield f"h = ⌈R²/M²⌉ + 1 = {bound['h']}{ball}: from the data, so this is a heuristic"
    else:
        yield f"h = dimension + 1 = {bound['h']}{ball}"


def _leave_one_out_bound(bound: Mapping[str, Any]) -> Iterator[str]:
    yield f"error ≤ {bound['bound']:.4g}, the share of rows that the model rests on"
    if bound["heuristic"]:
        yield "a heuristic: without one of the other rows, the solution may differ too"


def _exact(solution: Solution) -> Iterator[Cells]:
    if solution.exact is None:
        return
    yield "Exact objective", solution.exact["primal_objective"]
    for name, value in (solution.exact["variables"] | solution.exact["multipliers"]).items():
        yield show(name), _nested(value)


def _nested(value: Any) -> str:
    return value if isinstance(value, str) else f"({', '.join(map(_nested, value))})"


def verdict(solution: Solution) -> str:
    if solution.certified:
        exactly = ", and proved in exact arithmetic" if solution.exact else ""
        return f"Certified optimal at tolerance {solution.tol:g}{exactly}."
    if solution.status in ("infeasible", "unbounded"):
        return f"No solution: the problem is {solution.status}."
    return f"Not certified at tolerance {solution.tol:g}: {solution.status.replace('_', ' ')}."


def _numbers(value: Any) -> str:
    return f"({', '.join(f'{v:.7g}' for v in value)})" if np.ndim(value) else f"{value:.7g}"
