"""The compact dual, with the reason for each move that leads to it."""

from collections.abc import Iterator
from dataclasses import replace

from svmopt._algebra import Kind, Problem, Symbol
from svmopt._duality import Dual, Obstacle, arranged, gradient
from svmopt._duality.compact import (
    CompactDual,
    Gram,
    Inverse,
    NamedForm,
    Shares,
    compact_dual,
    kernel_form,
)
from svmopt._duality.kernel import with_kernel
from svmopt._notation.writing import Display, Node, layout, problem_table
from svmopt._notation.writing.declarations import declarations
from svmopt._report.lecture.duals import dual
from svmopt._report.lecture.inverses import MatrixForm, inverse_form, solution
from svmopt._report.lecture.lecturer import Explanation, Lecturer
from svmopt._report.page import Block, Paragraph

_TITLE = "Compact dual"


def compact(lecturer: Lecturer) -> Explanation:
    """The step on its own, which is the dual if there is no simpler one."""
    if step := simpler_dual(lecturer):
        return step
    own = dual(lecturer)
    if isinstance(lecturer.derivation.dual, Obstacle):
        return replace(own, title=_TITLE)
    reason = lecturer.say("No simpler form of the dual was found, so it stands as it is.")
    return replace(own, title=_TITLE, reason=reason, blocks=())


def simpler_dual(lecturer: Lecturer) -> Explanation | None:
    derivation = lecturer.derivation
    found = compact_dual(derivation, lecturer.writer.alphabet.rename.values())
    if found is None or not (found[0].moves or found[1]):
        return None
    result, named = found
    lecturer = compact_lecturer(lecturer, result, named)
    say, writer = lecturer.say, lecturer.writer
    blocks: list[Block] = []
    for move in result.moves:
        blocks.append(say(move.reason, symbols=[*move.symbols]))
        blocks += [lecturer.display(move.shown)] if move.shown else []
    remarks = [*lecturer.assumed((*derivation.assumptions, *result.assumptions))]
    form = MatrixForm(writer, writer, [], layout.EMPTY)
    if isinstance(named, Inverse):
        form = inverse_form(lecturer, result, named)
        solved = "The equations for {v} are linear, with the matrix {M}. Substitute their solution."
        blocks.append(say(solved, v=_solved(named), M=form.matrix))
        blocks += [] if named.kernel else [solution(named, form)]
        remarks += _on_inverse(lecturer, named, form)
    elif isinstance(named, Shares):
        form = form._replace(definitions=writer.statements([named.share]))
        blocks.append(say("The entropies are simpler in the shares {p}.", p=named.share.symbol))
    elif named:
        form = form._replace(definitions=writer.statements([named.matrix]))
        gathered = "All the squares are in one variable, so one matrix {G} can hold them."
        blocks.append(say(gathered, G=named.matrix.symbol))
    problem = named.problem if named else result.problem

    def table(*declared: Node) -> Display:
        where = [*form.definitions, *declared]
        return problem_table(problem, form.writer, declared=False, where=where)

    blocks += [say("That leaves:"), table()]
    if not isinstance(named, Inverse):
        blocks += _kernel_form(
            lecturer, result.problem if isinstance(named, Gram) else problem, named
        )
    if isinstance(named, Gram) and not problem.constraints and len(problem.objective.parts) == 1:
        slope = gradient(problem.objective, *problem.variables)
        blocks.append(say("No constraint is left, so the optimum solves a linear system:"))
        blocks.append(lecturer.display([arranged(slope, "=")[0]]))
    declared = declarations(replace(result.problem, variables=problem.variables), form.plain)
    reason = say("The dual has a simpler form, with the same optimum.")
    as_input = table(*declared) if named else None
    return Explanation(_TITLE, reason, blocks, remarks, result.problem, as_input)


def compact_lecturer(
    lecturer: Lecturer, result: CompactDual, named: NamedForm | None = None
) -> Lecturer:
    """A lecturer who knows the new letters too."""
    shown = (one.violation for move in result.moves for one in move.shown)
    new = [*result.homes, *(symbol for expr in shown for symbol in expr.symbols)]
    new += [*named.problem.symbols] if named else []
    further, writer = {symbol: result.home(symbol) for symbol in new}, lecturer.writer
    return Lecturer.of(lecturer.derivation, writer.notation, writer.alphabet.rename, further)


def _solved(inverse: Inverse) -> list[Symbol]:
    return [expr.symbols[0] for expr in inverse.solved]


def _on_inverse(lecturer: Lecturer, inverse: Inverse, form: MatrixForm) -> Iterator[Paragraph]:
    subsets = form.plain.alphabet.subsets
    if subsets.has_matrices and not lecturer.writer.alphabet.subsets.has_matrices:
        first, second, *_ = (form.plain.inline(one.points) for one in subsets.written.values())
        rows = "The rows of {A} are the samples of class +1, and those of {B} of class −1."
        yield lecturer.say(rows, A=first, B=second)
    derivation = lecturer.derivation
    has_features = derivation.epigraph.problem.of_kind(Kind.FEATURES)
    if isinstance(derivation.kernel_dual, Dual) and has_features and not inverse.kernel:
        yield lecturer.say("This form needs the features. For a kernel, take the kernel dual.")
    has_ridge = any(
        term.coefficient.is_positive and [f.symbol.kind for f in term.factors] == [Kind.DELTA]
        for term in inverse.matrix.value.terms
    )
    if not has_ridge:
        yield lecturer.say(
            "If {M} is singular, its inverse stands for any solution of the equations for {v}, "
            "and that they have one is a further constraint.",
            v=_solved(inverse),
            M=form.matrix,
        )


def _kernel_form(lecturer: Lecturer, problem: Problem, named: NamedForm | None) -> Iterator[Block]:
    kernelised = kernel_form(lecturer.derivation, problem)
    has_several = len(lecturer.derivation.formulation.letters.maps) > 1
    if kernelised is None or kernelised == problem or has_several:
        return
    yield lecturer.say("With a kernel for the inner products:")
    if isinstance(named, Gram):
        kernel = kernelised.of_kind(Kind.KERNEL)[0]
        yield lecturer.display(
            [replace(named.matrix, value=with_kernel(named.matrix.value, kernel))]
        )
    else:
        where = lecturer.writer.statements([named.share]) if isinstance(named, Shares) else ()
        yield problem_table(kernelised, lecturer.writer, declared=False, where=where)
