"""A compact dual with one matrix for its squares: an inverse, or a sum of Gram matrices."""

from dataclasses import dataclass, replace

import sympy

from svmopt._algebra import (
    FEATURE,
    ONE,
    SAMPLE,
    ZERO,
    Definition,
    Expr,
    Factor,
    Index,
    Kind,
    Problem,
    Symbol,
    atom,
    derivative,
    entry,
    standard_indices,
    substitute,
)
from svmopt._duality.compact.result import CompactDual, is_inside
from svmopt._duality.linear import gradient, holding, without_kernel, without_matrix
from svmopt._duality.naming import UnusedLetters


@dataclass(frozen=True)
class Inverse:
    """`problem` is the dual without the variables that are `solved`. In it,
    `matrix.symbol` stands for M⁻¹, or K M⁻¹.

    matrix: the entries of M.
    solved, solution: the entries of w and any ±b, and −M⁻¹g, which is those two stacked.
    kernel: the K of K M⁻¹.
    extended: the features or the kernel, if a column of ones joins them for the bias. `problem`
        and `matrix` then have features of their own, which stand for the extended rows.
    targets: a name for shifted targets that recur, as h = y − ε.
    """

    problem: Problem
    matrix: Definition
    solved: tuple[Expr, ...]
    solution: Expr
    kernel: Symbol | None = None
    extended: Symbol | None = None
    targets: tuple[Definition, ...] = ()


@dataclass(frozen=True)
class Gram:
    """`problem` is the dual with all its squares as one, under this matrix."""

    problem: Problem
    matrix: Definition


def inverse(dual: CompactDual, unused: UnusedLetters) -> Inverse | None:
    """Primal variables v stay in a dual as ½ vᵀMv, with Mv + g = 0. That is ½ gᵀM⁻¹g."""
    problem = dual.problem
    staying = sorted(dual.kept, key=lambda v: not v.axes)
    if [len(v.axes) for v in staying] not in ([1], [1, 0]) or {*staying} == {*problem.variables}:
        return None
    if any(is_inside(problem, variable) for variable in staying):
        return None
    quadratic = holding(problem.objective, *staying) * problem.sign
    equations = [c for c in problem.constraints if {*staying} & {*c.violation.symbols}]
    if len(equations) != len(staying) or any(t.degree(staying) != 2 for t in quadratic.terms):
        return None
    slopes = [gradient(quadratic, variable) for variable in staying]
    sides = [c.standardised().violation for c in equations if c.relation == "=" and c.where == ONE]
    offsets = [g for slope in slopes for side in sides if (g := _offset(side, slope, staying))]
    if len(offsets) != len(staying):
        return None
    a, b = standard_indices(staying[0].axes * 2)
    matrix, offset = derivative(slopes[0], staying[0], (b,)), offsets[0]
    kernel = extended = None
    solved = [*map(entry, staying)]
    if staying[1:]:
        extended = next((s for s in offset.symbols if s.kind in (Kind.FEATURES, Kind.KERNEL)), None)
        bias = (gradient(slopes[0], staying[1]), gradient(slopes[1], staying[1]), offsets[1])
        if extended is None or not _is_in_matrices(dual, extended, matrix, offset):
            return None
        if not (sign := _constant_feature(extended, matrix, offset, bias)):
            return None
        solved[1] *= sign
        rows = Symbol(unused.take("G", "Z", "E"), (SAMPLE, FEATURE), Kind.FEATURES)
        matrix, offset = (_as_rows(expr, extended, rows) for expr in (matrix, offset))
        a, b = standard_indices((FEATURE, FEATURE))
    elif (inner := without_kernel(slopes[0], a)) and (shorter := without_kernel(offset, a)):
        kernel = next(symbol for symbol in offset.symbols if symbol.kind is Kind.KERNEL)
        matrix, offset = derivative(inner, staying[0], (b,)), shorter
    symbol = Symbol(unused.take("Q", "M", "P"), (a.axis, a.axis), Kind.SEMIDEFINITE)
    scale = matrix.terms[0].coefficient if len(matrix.terms) == 1 else sympy.S.One
    square = (offset * atom(symbol, a, b) * offset.renamed({a: b})).summed((a, b))
    compact = Problem(
        problem.sense,
        tuple(variable for variable in problem.variables if variable not in staying),
        problem.objective + (square / (2 * scale) - quadratic) * problem.sign,
        tuple(c for c in problem.constraints if c not in equations),
    )
    named = Definition.of(symbol, (matrix if kernel else _identity_last(matrix)) / scale)
    solution = -(atom(symbol, a, b) * offset.renamed({a: b})).summed([b]) / scale
    return _with_shifted_targets(
        Inverse(compact, named, tuple(solved), solution, kernel, extended), offset, unused
    )


def _with_shifted_targets(result: Inverse, offset: Expr, unused: UnusedLetters) -> Inverse:
    """With h = y − ε, if the offset is Σ_i (… ± (y_i − ε)) x_i and that shortens the objective."""
    problem = result.problem
    (sample,) = standard_indices((SAMPLE,))
    inside = without_matrix(offset, Kind.FEATURES, min(offset.free), sample) or ZERO
    data = inside - holding(inside, *problem.variables)
    for target in (symbol for symbol in data.symbols if symbol.kind is Kind.TARGET):
        if slope := derivative(data, target, (sample,)).scalar:
            new = Definition.of(Symbol(unused.take("h", "r"), (SAMPLE,), Kind.DATA), data / slope)
            old = Definition.of(target, new.atom + entry(target) - new.value)
            shorter = replace(problem, objective=substitute(problem.objective, old))
            if len(shorter.objective.terms) < len(problem.objective.terms):
                solution = substitute(result.solution, old)
                return replace(result, problem=shorter, solution=solution, targets=(new,))
    return result


def _identity_last(matrix: Expr) -> Expr:
    return Expr(sorted(matrix.terms, key=lambda term: Expr([term]).has(Kind.DELTA)))


def _offset(side: Expr, slope: Expr, staying: list[Symbol]) -> Expr | None:
    """g, if `side` is a multiple of slope + g."""
    varying = holding(side, *staying)
    if not slope or (own := varying.coefficients.get(slope.terms[0].monomial)) is None:
        return None
    scale = slope.terms[0].coefficient / own
    return (side - varying) * scale if varying * scale == slope else None


def _constant_feature(rows: Symbol, matrix: Expr, offset: Expr, bias: tuple[Expr, ...]) -> int:
    """±1 if the bias has the entries of M and g that a further feature of ±1 would have, else 0."""
    a, b = standard_indices(rows.axes[1:] * 2)
    for term in (term for expr in (matrix, offset) for term in expr.terms):
        outer = [factor for factor in term.factors if {a, b} & {*factor.indices}]
        if not all(f.symbol.kind is Kind.DELTA or _is_row(f, rows, term.bound) for f in outer):
            return 0

    def at_one(expr: Expr, *indices: Index) -> Expr:
        kept = expr.select(lambda t: len(indices) == 2 or not Expr([t]).has(Kind.DELTA))
        return Expr(
            t._replace(factors=tuple(f for f in t.factors if {*indices}.isdisjoint(f.indices)))
            for t in kept.terms
        )

    cross, corner, last = at_one(matrix, b), at_one(matrix, a, b), at_one(offset, a)
    return next((sign for sign in (1, -1) if bias == (cross * sign, corner, last * sign)), 0)


def _is_in_matrices(dual: CompactDual, rows: Symbol, matrix: Expr, offset: Expr) -> bool:
    """Whether only all the rows occur, or only those of one class at a time, as A and B do."""
    if matrix.has(Kind.MEMBER) or offset.has(Kind.MEMBER):
        return False
    if not any(home.has(Kind.LABEL) for home in dual.homes.values()):
        return not matrix.has(Kind.LABEL)
    halves = [abs(term.coefficient) for term in holding(matrix, rows).terms]
    others = {*matrix.symbols, *offset.symbols} - {rows}
    return halves[1:] == halves[:1] and all(
        s.kind in (Kind.LABEL, Kind.DELTA) or dual.home(s).has(Kind.LABEL) for s in others
    )


def _is_row(factor: Factor, rows: Symbol, bound: tuple[Index, ...]) -> bool:
    return (factor.symbol, factor.power) == (rows, 1) and bool({*factor.indices} & {*bound})


def _as_rows(expr: Expr, old: Symbol, rows: Symbol) -> Expr:
    """With `rows` in place of the factors of `old` that have a free index, which is a feature."""

    def changed(factor: Factor, bound: tuple[Index, ...]) -> Factor:
        free = tuple(i._replace(axis=FEATURE) for i in factor.indices if i not in bound)
        if factor.symbol.kind is Kind.DELTA:
            return Factor(factor.symbol._replace(axes=(FEATURE, FEATURE)), free)
        summed = (index for index in factor.indices if index in bound)
        return Factor(rows, (*summed, *free)) if factor.symbol == old and free else factor

    return Expr(
        term._replace(factors=tuple(changed(factor, term.bound) for factor in term.factors))
        for term in expr.terms
    )


def gram(dual: CompactDual, unused: UnusedLetters) -> Gram | None:
    """One matrix for several squares in one multiplier: x_iᵀx_j + δ_ij/C for the L2-SVM."""
    problem = dual.problem
    if [v.axes for v in problem.variables] != [(SAMPLE,)] or dual.home(*problem.variables) != ONE:
        return None
    (variable,), (i, j) = problem.variables, standard_indices((SAMPLE, SAMPLE))
    quadratic = problem.objective.select(lambda term: term.degree([variable]) == 2)
    hessian = derivative(gradient(quadratic * problem.sign, variable), variable, (j,))
    if len(hessian.terms) < 2 or hessian.has(Kind.VARIABLE, Kind.MEMBER):
        return None
    labels = (entry(y) * atom(y, j) for y in hessian.symbols if y.kind is Kind.LABEL)
    signs = next((pair for pair in labels if not (hessian * pair).has(Kind.LABEL)), ONE)
    if (hessian * signs).has(Kind.LABEL):
        return None
    symbol = Symbol(unused.take("M", "P"), (SAMPLE, SAMPLE), Kind.SEMIDEFINITE)
    square = (entry(variable) * atom(variable, j) * signs * entry(symbol)).summed((i, j))
    objective = problem.objective - quadratic + square * problem.sign / 2
    return Gram(
        replace(problem, objective=objective),
        Definition.of(symbol, _identity_last(hessian * signs)),
    )
