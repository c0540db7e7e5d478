"""A step that is a problem, as a file that can be read and solved again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from svmopt._algebra import Formulation, Problem
from svmopt._algebra.decision import Piece, map_pieces
from svmopt._duality import in_smooth_variables
from svmopt._notation.writing import as_text, is_cost_matrix, layout, problem_table
from svmopt._report.lecture.decision import declaration
from svmopt._report.lecture.lagrangian import written_out
from svmopt._report.lecture.lecturer import Explanation, Lecturer
from svmopt._report.page import ProblemFile


def problem_file(step: Explanation, lecturer: Lecturer) -> ProblemFile | None:
    problem, derivation = step.result, lecturer.derivation
    if not isinstance(problem, Problem):
        return None
    comments = [f"{step.title}. {step.reason}", *map(str, step.remarks)]
    comments += _defaults(problem, lecturer)
    if problem is derivation.formulation.problem or problem is derivation.epigraph.problem:
        comments += _declared(problem, lecturer)
    is_lagrangian = problem is derivation.wolfe_dual.written and problem.sense == "max"
    objective = partial(written_out, lecturer) if is_lagrangian else None
    table = step.as_input or problem_table(problem, lecturer.writer, objective=objective)
    return ProblemFile(comments, table)


def _defaults(problem: Problem, lecturer: Lecturer) -> list[str]:
    formulation = lecturer.derivation.formulation
    names = [*problem.parameters, *(symbol.name for symbol in problem.symbols)]
    if problem is formulation.problem or problem is lecturer.derivation.epigraph.problem:
        names += formulation.parameters
    return defaults_line(formulation, names, lecturer)


def defaults_line(formulation: Formulation, names: Sequence[str], lecturer: Lecturer) -> list[str]:
    """The comment that gives these names their defaults, if any has one."""
    shown = lecturer.writer.alphabet.shown
    values = [
        f"{shown(name)} = {value!r}".removesuffix(".0")
        for name, value in formulation.defaults.items()
        if name in names
    ]
    matrices = (s for s in formulation.problem.symbols if s.name in formulation.identities)
    values += [
        f"{shown(s.name)} = I" for s in matrices if s.name in names and not is_cost_matrix(s)
    ]
    return [f"default: {', '.join(values)}"] * bool(values)


def _declared(problem: Problem, lecturer: Lecturer) -> Iterator[str]:
    """The header comments of the primal's own file: its title, decision, limits and advice."""
    formulation = lecturer.derivation.formulation
    inline = replace(lecturer.writer, notation="index").inline
    decision, smooth = formulation.stated_decision, lecturer.derivation.epigraph
    if formulation.title:
        yield f"title: {formulation.title}"
    if decision and problem is not formulation.problem:
        decision = map_pieces(decision, lambda p: Piece(in_smooth_variables(p.value, smooth)))
    if decision:
        yield f"decision: {as_text(declaration(decision, [lecturer]))}"
    for limit in formulation.limits:
        claim = layout.related([inline(limit.parameter), inline(limit.bound)], [limit.relation])
        yield f"limit: {as_text(claim)}; {limit.reason}".removesuffix("; ")
    for status, advice in formulation.advice.items():
        yield f"{status}: {advice}"
    if formulation.libsvm:
        scale = as_text(inline(formulation.libsvm.scale))
        yield f"libsvm: {formulation.libsvm.svm_type}, scale = {scale}"
