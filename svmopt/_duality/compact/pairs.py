"""Merge two multipliers that act only through one combination, such as α − α*."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import sympy

from svmopt._algebra import ONE, Definition, Expr, Problem, Symbol, constant, entry, is_size
from svmopt._duality.compact.removal import removed
from svmopt._duality.compact.result import CompactDual
from svmopt._duality.steps import Assumption


def merged(dual: CompactDual, letter: str, *, smooth: bool) -> CompactDual | None:
    """Put z = p + c·q for p. That is kept if q can then be removed."""
    for p, q in combinations(dual.problem.variables, 2):
        if p.axes != q.axes or dual.home(p) != dual.home(q):
            continue
        for ratio in dict.fromkeys(_ratios(dual.problem, p, q)):
            z = Symbol(letter, p.axes)
            new = Definition.of(z, entry(p) + entry(q) * ratio)
            changed = dual.renamed(new, Definition.of(p, entry(z) - entry(q) * ratio))
            result = removed(changed, q, smooth=smooth)
            if result is None and not smooth and ratio.free_symbols - dual.divisors:
                result = removed(_dividing_by(changed, ratio), q, smooth=smooth)
            if result is None:
                continue
            reason = "{symbols} act together, through one combination:"
            first = changed.explained(reason, [p, q], new).moves
            return replace(result, moves=(*first, result.moves[-1]))
    return None


def _dividing_by(dual: CompactDual, ratio: sympy.Expr) -> CompactDual:
    """Under the assumption that the ratio's parameters are not zero."""
    new = sorted((s for s in ratio.free_symbols - dual.divisors if not is_size(s)), key=str)
    assumed = (Assumption(constant(s), True, ONE, "the dual can divide by it") for s in new)
    return replace(dual, divisors=dual.divisors | {*new}, assumptions=(*dual.assumptions, *assumed))


def _ratios(problem: Problem, p: Symbol, q: Symbol) -> Iterator[sympy.Expr]:
    """Each c for which a sum over p's entries has a like term in c·q. Squares come first."""
    parts = [part for expr in problem.expressions for part in expr.parts]
    pairs = [(part, term) for part in parts for term in part.terms if term.degree([p]) == 1]
    pairs += [(part, term) for part in parts for term in part.terms if term.degree([p]) == 2]
    for part, term in sorted(pairs, key=lambda pair: -pair[1].degree([p])):
        if p.axes and not term.bound:
            continue
        factors = tuple(f._replace(symbol=q) if f.symbol == p else f for f in term.factors)
        like = Expr([term._replace(factors=factors)]).terms[0]
        if (own := part.coefficients.get(like.monomial)) is None:
            continue
        if term.degree([p]) == 1:
            yield sympy.cancel(own / like.coefficient)
        else:
            root = sympy.sqrt(sympy.factor(own / like.coefficient))
            yield from (-root, root) if root.is_rational_function() else ()
