"""Find the atom in what is written.

A product such as u·log u or w²/d is neither convex nor concave factor by factor, and nor is
log(1 + eᵘ) or √(uᵀu) as a composition. Each is one atom.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from svmopt._algebra.atoms.entropy import entropy
from svmopt._algebra.atoms.exponential import EXP
from svmopt._algebra.atoms.function import Call, functions_in, proportion, unknowns_of
from svmopt._algebra.atoms.length import LENGTH, length, squares_of
from svmopt._algebra.atoms.log_sum_exp import LOG_SUM_EXP
from svmopt._algebra.atoms.logarithm import LOG, log
from svmopt._algebra.atoms.logistic import LOGISTIC
from svmopt._algebra.atoms.magnitude_power import MAGNITUDE_POWER
from svmopt._algebra.atoms.norm import NORM, norm
from svmopt._algebra.atoms.piecewise import PIECEWISE
from svmopt._algebra.atoms.power import POWER, power
from svmopt._algebra.atoms.ratio import ratio
from svmopt._algebra.calculus import map_factors, map_inside
from svmopt._algebra.cases import cases, is_nonnegative, restricted, support
from svmopt._algebra.expr import ONE, ZERO, Expr, Term, product, total
from svmopt._algebra.maxima import Branch, absolute, applied, branches_of, inside_absolute
from svmopt._algebra.monomial import Factor
from svmopt._algebra.symbols import Index, Kind, Symbol, fresh


def power_of(base: Expr, order: Expr) -> Expr:
    """base^order, for an exponent without variables."""
    if not base.has(Kind.VARIABLE):
        return power(base, order)
    a = order.scalar
    if a in (1, 2):
        return base if a == 1 else base * base
    (coefficient, factors, bound), *others = base.terms
    if not (others or bound) and coefficient.is_positive and coefficient != 1:
        return power(ONE * coefficient, order) * power_of(product(factors), order)
    alone = factors[0] if base == product(factors[:1]) and factors[0].power == 1 else None
    is_root = POWER.curvature(order) == -1 or POWER.direction(order) < 0
    if alone and alone.symbol.function == POWER and Call.of(alone).scale == ONE:
        inner = Call.of(alone)
        return power_of(inner.u, inner.order * order)
    if alone and alone.symbol.function == NORM and Call.of(alone).order == order:
        u, over, where = branches_of(alone)[0]
        return (where * MAGNITUDE_POWER.of(u, ONE, order)).summed(over)
    if alone and (inside := inside_absolute(alone)) is not None and not is_root:
        return MAGNITUDE_POWER.of(inside, ONE, order)
    if POWER.direction(order) > 0 and (whole := _as_norm(base)):
        return power_of(whole[0], whole[1] * order)
    if a is not None and a.is_even and a > 0:
        return MAGNITUDE_POWER.of(base, ONE, order)
    return power(base, order)


def inverse_of(expr: Expr) -> Expr:
    """1/expr, factor by factor if it is one product."""
    if len(expr.terms) != 1 or expr.terms[0].bound:
        return power(expr, -ONE)
    return map_factors(
        expr.terms[0]._replace(coefficient=1 / expr.terms[0].coefficient),
        lambda factor: power_of(product([factor]), -ONE),
    )


def _as_norm(expr: Expr) -> tuple[Expr, Expr] | None:
    """A norm, and the power of it that the expression is."""
    if squares_of(expr):
        return length(expr), ONE * 2
    match list(sums_of(expr)):
        case [(Factor(symbol, _, 1) as factor, over, where)] if symbol.function == MAGNITUDE_POWER:
            call = Call.of(factor)
            if where * where == where and call.scale == ONE:
                entries = Branch(call.u, over, where)
                return norm(entries, call.order) if over else absolute(call.u), call.order
    return None


def logarithm_of(argument: Expr) -> Expr:
    """The logarithm of a sum of exponentials is convex, and that of a quotient by one is split."""
    top, bottom = _as_quotient(argument)
    if any(symbol.function == EXP for symbol in functions_in(bottom)):
        return logarithm_of(top) - logarithm_of(bottom)
    rest = argument.select(lambda term: not term.degree(unknowns_of(argument)))
    branches = [Branch(log(rest))] if rest else []
    for factor, over, weight in sums_of(argument - rest):
        where = support(weight)
        size = restricted(weight, where)
        is_plain = factor.symbol.function == EXP and Call.of(factor).scale == ONE
        if not is_plain or size.has(Kind.VARIABLE) or not is_nonnegative(size):
            return log(argument)
        branches.append(Branch(Call.of(factor).u * factor.power + log(size), over, where))
    if not is_nonnegative(rest) or argument == rest:
        return log(argument)
    if all(branch == Branch(branch.value) for branch in branches) and len(branches) < 3:
        first, *second = (branch.value for branch in branches)
        return first + total(LOGISTIC.of(value - first) for value in second)
    return applied(LOG_SUM_EXP, branches)


def recognised(expr: Expr) -> Expr:
    """The expression with each product that is an atom as that atom, inside others too."""
    if not any(symbol.function for symbol in expr.symbols):
        return expr

    def inside(factor: Factor) -> Expr:
        if factor.symbol.function == PIECEWISE:
            return product([factor])
        return map_inside(factor, recognised)

    expr = total(map_factors(term, inside) for term in expr.terms)
    for symbol in functions_in(expr):
        if symbol.function in (LENGTH, NORM, LOG_SUM_EXP, PIECEWISE):
            continue
        own = _linear_in(symbol, expr)
        for factor, over, cofactor in sums_of(own, symbol):
            for case in cases(cofactor):
                if (found := _product(Call.of(factor), case.apply(cofactor))) is not None:
                    expr += (case.where * (found - cofactor * product([factor]))).summed(over)
    return expr


def _product(call: Call, cofactor: Expr) -> Expr | None:
    """cofactor · call as an atom."""
    if call.scale != ONE or not cofactor.has(Kind.VARIABLE):
        return None
    if _is_reciprocal(call):
        sign = next((s for s in (1, -1) if squares_of(cofactor * s)), 0)
        return ratio(cofactor * sign, call.u) * sign if sign else None
    top, bottom = _as_quotient(call.u)
    if call.function == LOG:
        constant = cofactor.select(lambda term: not term.degree(unknowns_of(cofactor)))
        varying = top.select(lambda term: bool(term.degree(unknowns_of(top))))
        if weight := proportion(cofactor - constant, varying):
            left = cofactor - weight * top
            return weight * entropy(top, bottom) + left * call.value
    if weight := proportion(cofactor, bottom):
        return weight * replace(call.at([top]), scale=bottom).value
    return None


def _linear_in(symbol: Symbol, expr: Expr) -> Expr:
    return expr.select(lambda term: term.degree([symbol]) == 1)


def _is_reciprocal(call: Call) -> bool:
    return call.function == POWER and call.order == -ONE and call.scale == ONE


def _as_quotient(expr: Expr) -> tuple[Expr, Expr]:
    """Its numerator and denominator, where the second holds a variable or is 1."""
    for symbol in (symbol for symbol in functions_in(expr) if symbol.function == POWER):
        own = _linear_in(symbol, expr)
        match list(sums_of(own, symbol)):
            case [(factor, (), top)] if _is_reciprocal(call := Call.of(factor)):
                return top + (expr - own) * call.u, call.u
    return expr, ONE


def sums_of(
    expr: Expr, symbol: Symbol | None = None
) -> Iterator[tuple[Factor, tuple[Index, ...], Expr]]:
    """The expression as sums Σ_over factor · cofactor. Each term must hold the symbol, or if none
    is given, some unknown."""
    wanted = (symbol,) if symbol else unknowns_of(expr)
    slots: dict[tuple[Symbol, int], Index] = {}
    gathered: dict[tuple[Factor, tuple[Index, ...]], Expr] = defaultdict(lambda: ZERO)
    for coefficient, factors, bound in (term.opened() for term in expr.terms):
        own = next((factor for factor in factors if factor.symbol in wanted), None)
        own = own or Factor(Symbol("#none"), (), 0)
        names = {
            index: slots.setdefault((own.symbol, place), fresh(index.axis))
            for place, index in enumerate(own.indices)
            if index in bound
        }
        others = tuple(factor.renamed(names) for factor in factors if factor != own)
        rest = Term(coefficient, others, tuple(index for index in bound if index not in names))
        gathered[own.renamed(names), tuple(names.values())] += Expr([rest])
    return ((factor, over, cofactor) for (factor, over), cofactor in gathered.items())
