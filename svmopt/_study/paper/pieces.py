"""A primal, its dual and its KKT system, cut into terms and conditions, and how alike two are."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import prod

import sympy

from svmopt._algebra import (
    ONE,
    ZERO,
    Constraint,
    Definition,
    Expr,
    Factor,
    Kind,
    Problem,
    Symbol,
    entry,
    product,
    substitute,
    total,
)
from svmopt._duality import Derivation, Dual, Pairing, variables_in
from svmopt._duality.compact import CompactDual, kernel_form
from svmopt._notation.writing.conditions import tested
from svmopt._notation.writing.grouping import grouped
from svmopt._notation.writing.parts import Bracket, Part

OBJECTIVE, VARIABLES, CONSTRAINTS = "objective", "variables", "constraints"
KKT_ROLES = ("stationarity", "primal feasibility", "dual feasibility", "complementarity")


@dataclass(frozen=True, eq=False)
class Piece:
    """A variable, a term of the objective to minimise, or a condition value ≤ 0 or value = 0.

    `source` is what is printed; a pairing stands for its complementarity. `anchor` is the variable
    or multiplier that a condition belongs to, if any. Pieces are compared in the same letters.
    """

    step: str
    role: str
    source: Symbol | Part | Constraint | Pairing
    value: Expr
    is_equality: bool = False
    where: Expr = ONE
    anchor: Expr = ZERO


def dual_problem(
    derivation: Derivation, compact: CompactDual | None, *, with_kernel: bool
) -> Problem:
    """The compact dual if one is given, else the dual or, where there is none, the Wolfe dual."""
    if with_kernel and isinstance(derivation.kernel_dual, Dual):
        kernelised = compact and kernel_form(derivation, compact.problem)
        return kernelised or derivation.kernel_dual.statement
    if compact:
        return compact.problem
    dual = derivation.dual
    return dual.statement if isinstance(dual, Dual) else derivation.wolfe_dual.written


def pieces_of(derivation: Derivation, dual: Problem, new: Iterable[Definition]) -> list[Piece]:
    """A `new` variable, such as β = α − α*, is compared as the multiplier whose place it takes."""
    stand_ins = [
        Definition.of(one.symbol, entry(old))
        for one in new
        if (old := variables_in(one.value)[0]).axes == one.symbol.axes and old not in dual.variables
    ]
    pairings = derivation.lagrangian.pairings
    multipliers = {pairing.constraint.standardised(): pairing.atom for pairing in pairings}
    primal = [
        replace(piece, anchor=multipliers.get(piece.source, ZERO))
        if isinstance(piece.source, Constraint)
        else piece
        for piece in problem_pieces("primal", derivation.formulation.problem)
    ]
    own = (replace(p, value=substitute(p.value, *stand_ins)) for p in problem_pieces("dual", dual))
    return [*primal, *own, *_kkt(derivation)]


def problem_pieces(step: str, problem: Problem) -> Iterator[Piece]:
    for variable in problem.variables:
        yield Piece(step, VARIABLES, variable, entry(variable), is_equality=True)
    for part in grouped(problem.objective):
        yield Piece(step, OBJECTIVE, part, _multiplied_out(part) * problem.sign)
    for constraint in problem.constraints:
        yield _condition(step, CONSTRAINTS, constraint)


def _kkt(derivation: Derivation) -> Iterator[Piece]:
    stationarity, primal, dual, complementarity = KKT_ROLES
    for step in (step for step in derivation.stationarity if step.gradient):
        yield _condition("kkt", stationarity, step.equation, entry(step.variable))
    pairings = derivation.lagrangian.pairings
    yield from (_condition("kkt", primal, p.constraint, p.atom) for p in pairings)
    signed = [pairing for pairing in pairings if pairing.signed]
    for pairing, sign in zip(signed, derivation.kkt.dual_feasibility, strict=True):
        yield _condition("kkt", dual, sign, pairing.atom)
    for pairing, vanishing in zip(signed, derivation.kkt.complementarity, strict=True):
        yield replace(_condition("kkt", complementarity, vanishing, pairing.atom), source=pairing)


def _condition(step: str, role: str, constraint: Constraint, anchor: Expr = ZERO) -> Piece:
    standard = constraint.standardised()
    is_equality = constraint.relation == "="
    return Piece(step, role, standard, standard.violation, is_equality, standard.where, anchor)


def _multiplied_out(part: Part) -> Expr:
    return (prod(map(_factor, part.factors), start=ONE) * part.coefficient).summed(part.bound)


def _factor(factor: Factor | Bracket) -> Expr:
    if isinstance(factor, Bracket):
        return total(map(_multiplied_out, factor.parts)) ** factor.power
    if not factor.symbol.rule and (test := tested(factor)):
        # A condition such as y_i = +1 is the same whatever the labels are called.
        factor = factor._replace(symbol=factor.symbol._replace(name=f"{test[0]} y"))
    return product([factor])


def are_same(one: Piece, other: Piece) -> bool:
    """Whether terms are equal, or conditions are multiples (positive ones, for an inequality)."""
    if one.role == OBJECTIVE or not one.value:
        return one.value == other.value
    if (one.is_equality, one.where) != (other.is_equality, other.where):
        return False
    own, others = one.value.coefficients, other.value.coefficients
    if own.keys() != others.keys():
        return False
    first = next(iter(own))
    ratio = sympy.cancel(own[first] / others[first])
    return bool(one.is_equality or ratio.is_positive) and one.value == other.value * ratio


def are_related(one: Piece, other: Piece) -> bool:
    """Whether one is better described as a change of the other than as something new."""
    if one.role == OBJECTIVE:
        return not one.value.coefficients.keys().isdisjoint(other.value.coefficients)
    if isinstance(one.source, Symbol) and isinstance(other.source, Symbol):
        return one.source.name == other.source.name and one.source.axes != other.source.axes
    if one.anchor and other.anchor:
        return one.anchor in (other.anchor, -other.anchor)
    own, others = (_with_variables(piece.value).coefficients for piece in (one, other))
    shared = own.keys() & others.keys()
    if not (one.is_equality or other.is_equality):
        shared = {key for key in shared if not (own[key] * others[key]).is_negative}
    return bool(shared) and 2 * len(shared) >= len(own.keys() | others.keys())


def likeness(one: Piece, other: Piece) -> int:
    """A point for each product that both hold, one more if its coefficient is the same, and two
    for being the same altogether."""
    own, others = one.value.coefficients, other.value.coefficients
    shared = own.keys() & others.keys()
    if not shared or one.where != other.where:
        return len(shared)
    signs = (1, -1) if one.is_equality or other.is_equality else (1,)
    equal = max(sum(own[key] == sign * others[key] for key in shared) for sign in signs)
    return len(shared) + equal + 2 * are_same(one, other)


def _with_variables(expr: Expr) -> Expr:
    return expr.select(lambda term: Expr([term]).has(Kind.VARIABLE))
