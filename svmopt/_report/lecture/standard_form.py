"""The dual as the quadratic program that a solver takes, if it has one variable a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from svmopt._algebra import (
    ONE,
    SAMPLE,
    Constraint,
    Expr,
    Index,
    Kind,
    Problem,
    Symbol,
    atom,
    delta,
    derivative,
    entry,
    restricted,
    standard_indices,
)
from svmopt._duality import Dual
from svmopt._notation.writing import Display, Node, Writer, headed, layout, named
from svmopt._notation.writing.layout import TRANSPOSE, Stack, raised, related, row, times
from svmopt._report.lecture.lecturer import Explanation, Lecturer

_I, _J = standard_indices((SAMPLE, SAMPLE))


def standard_form(lecturer: Lecturer) -> Explanation | None:
    duals = (lecturer.derivation.kernel_dual, lecturer.derivation.dual)
    problem = next((dual.statement for dual in duals if isinstance(dual, Dual)), None)
    if problem is None or [variable.axes for variable in problem.variables] != [(SAMPLE,)]:
        return None
    is_curved = any(c.violation.degree(problem.variables) > 1 for c in problem.constraints)
    if is_curved or any(expr.has(Kind.MAXIMUM) for expr in problem.expressions):
        return None
    (variable,), writer = problem.variables, lecturer.writer
    slope = derivative(problem.objective * problem.sign, variable, (_I,))
    hessian = derivative(slope, variable, (_J,))
    if not hessian:
        return None
    Q, q = (writer.alphabet.unused(wishes) for wishes in ("QPH", "qcg"))
    v = writer.inline(variable)
    half = layout.Fraction(layout.number(1), layout.number(2))
    quadratic = times([half, row(raised(v, TRANSPOSE), named(Q)), v])
    objective = row(quadratic, layout.PLUS, raised(named(q), TRANSPOSE), v)
    home = writer.alphabet.subsets.homes.get(variable, ONE)
    entries = [
        _defined(Q, hessian, home * home.renamed({_I: _J}), _I, _J),
        _defined(q, _constant_part(slope), home, _I),
    ]
    constraints, matrices = _constraints(problem, writer)
    table = (
        (layout.Big(layout.function("min"), v), objective),
        *headed(layout.words("subject to"), constraints),
        *headed(layout.words("where"), [*_entries(entries, writer), *matrices]),
    )
    reason = (
        "Written as a minimisation and without any constant, the dual is what a QP solver takes."
    )
    convex = lecturer.say(
        "{Q} is positive semidefinite, so this problem is convex"
        + (", and the objective of the dual is concave." if problem.sense == "max" else "."),
        Q=named(Q),
    )
    return Explanation(
        "The dual as a standard QP", lecturer.say(reason) + convex, (Display(table),)
    )


def _defined(name: str, value: Expr, where: Expr, *indices: Index) -> Constraint:
    symbol = Symbol(name, (SAMPLE,) * len(indices), Kind.DATA)
    return Constraint(atom(symbol, *indices), "=", restricted(value, where), where)


def _constant_part(expr: Expr) -> Expr:
    return expr.select(lambda term: all(f.symbol.kind is not Kind.VARIABLE for f in term.factors))


def _entries(definitions: Sequence[Constraint], writer: Writer) -> list[Node]:
    """Q and q, and in matrix notation Q whole if it is the kernel with the labels on both sides."""
    lines = writer.statements(definitions)
    matrix = definitions[0]
    symbols = sorted(matrix.rhs.symbols, key=lambda symbol: len(symbol.axes))
    if writer.notation == "matrix" and [s.kind for s in symbols] == [Kind.LABEL, Kind.KERNEL]:
        label, kernel = symbols
        if matrix.where == ONE and matrix.rhs == atom(label, _I) * atom(label, _J) * entry(kernel):
            signs = layout.call(layout.function("diag"), writer.inline(label))
            whole = times([signs, writer.inline(kernel), signs])
            lines[0] = related([writer.inline(matrix.lhs.symbols[0]), whole], ["="])
    return lines


def _constraints(problem: Problem, writer: Writer) -> tuple[list[Node], list[Node]]:
    """Gv ≤ h and Av = c with their blocks, or else the constraints as they stand."""
    (variable,) = problem.variables
    statements: list[Node] = []
    matrices: list[Node] = []
    for relation, letters in (("<=", ("GMB", "hgr")), ("=", ("AEB", "bcr"))):
        chosen = [c for c in problem.constraints if (c.relation == "=") == (relation == "=")]
        blocks = [block for constraint in chosen for block in _block(constraint, variable, writer)]
        if len(blocks) < len(chosen):
            statements += writer.statements(chosen)
        elif blocks:
            matrix, bound = (named(writer.alphabet.unused(wishes)) for wishes in letters)
            statements.append(
                related([times([matrix, writer.inline(variable)]), bound], [relation])
            )
            stacks = (
                column[0] if len(column) == 1 else Stack(column)
                for column in zip(*blocks, strict=True)
            )
            both = (related(pair, ["="]) for pair in zip((matrix, bound), stacks, strict=True))
            matrices.append(layout.joined(layout.WIDE_COMMA, both))
    return statements, matrices


def _block(constraint: Constraint, variable: Symbol, writer: Writer) -> Iterator[tuple[Node, Node]]:
    """A constraint's block of the matrix and of the right side, if it is ±I or a single row."""
    violation = constraint.standardised().violation * (-1 if constraint.relation == "=" else 1)
    own, bound = entry(variable), -_constant_part(violation)
    slope = derivative(violation, variable, (_J if constraint.indices else _I,))
    vector = bound if constraint.indices else slope
    lines = replace(writer, notation="matrix").lines([own, vector])
    if constraint.where != ONE or len(lines) > 1 or lines[0].quantifier:
        return
    if not constraint.indices:
        negative, *others = row(lines[0].sides[1]).items
        if negative == layout.NEGATIVE and len(others) == 1:
            yield row(negative, raised(others[0], TRANSPOSE)), writer.inline(bound)
        else:
            yield raised(lines[0].sides[1], TRANSPOSE), writer.inline(bound)
    elif slope in (delta(_I, _J), -delta(_I, _J)):
        yield layout.signed([(slope != delta(_I, _J), named("I"))]), lines[0].sides[1]
