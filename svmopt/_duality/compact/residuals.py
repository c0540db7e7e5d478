"""Derive the dual again, with a squared loss's residuals as variables, or without them.

`dual` names the residuals just where that lets it solve for the weights. Papers choose otherwise.
The lasso names them, and its weights become multipliers. A twin SVM does not, as it has other
multipliers for its samples, and inverts a matrix instead.
"""

from dataclasses import replace

from svmopt._algebra import (
    FEATURE,
    SAMPLE,
    Constraint,
    Definition,
    Expr,
    Kind,
    Square,
    Symbol,
    as_squares,
    entry,
    restricted,
    standard_indices,
    substitute,
    support,
    total,
)
from svmopt._duality.compact.result import CompactDual, Move
from svmopt._duality.dual import conjugate_dual, dual
from svmopt._duality.kernel import kernel_symbol, with_kernel
from svmopt._duality.lagrangian import holds_samples, is_margin
from svmopt._duality.linear import holding, variables_in
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.saddle import saddle_of
from svmopt._duality.steps import Derivation, Dual, Lagrangian, Obstacle, Pairing


def with_residuals(derivation: Derivation, unused: UnusedLetters) -> CompactDual | None:
    """For a squared loss whose weights stay in `dual`."""
    problem, lagrangian = derivation.epigraph.problem, derivation.lagrangian
    assert isinstance(derivation.dual, Dual)
    staying = set(problem.variables) & set(derivation.dual.statement.variables)
    if not staying:
        return None
    squares, _ = as_squares(lagrangian.objective, problem.variables, shifted=True) or ((), None)
    losses = [square for square in squares if _is_loss(square)]
    if len(losses) != 1 or staying.isdisjoint(losses[0].form.symbols):
        return None
    (loss,) = losses
    indices = standard_indices((SAMPLE,))
    weight, form = (e.renamed({loss.over[0]: indices[0]}) for e in (loss.weight, loss.form))
    where = support(weight)
    form, fitted = restricted(form, where), holding(restricted(form, where), *problem.variables)
    residual, multiplier = (Symbol(unused.take(*own), (SAMPLE,)) for own in ("er", "uv"))
    pairing = Pairing(multiplier, Constraint(fitted + entry(residual), "=", fitted - form, where))
    objective = lagrangian.objective - loss.value + (weight * entry(residual) ** 2).summed(indices)
    result = _derived(
        derivation,
        objective,
        (pairing, *lagrangian.pairings),
        (*problem.variables, residual),
        unused,
    )
    return result.explained(
        "Make the residuals variables, under this constraint with the multiplier {symbols}, and "
        "derive the dual as before:",
        [multiplier],
        pairing.constraint,
    )


def _is_loss(square: Square) -> bool:
    over_samples = [index.axis for index in square.over] == [SAMPLE]
    return over_samples and square.metric is None and holds_samples(square.form)


def without_residuals(derivation: Derivation, unused: UnusedLetters) -> CompactDual | None:
    """For a problem with inequalities for its samples, beside the equalities of its residuals."""
    smooth, lagrangian = derivation.epigraph, derivation.lagrangian
    if not (isinstance(derivation.dual, Dual) and derivation.dual.is_quadratic):
        return None
    named: list[Definition] = []
    for definition in smooth.introduced:
        value = substitute(definition.value, *named)
        if len(value.parts) == 1 and value.degree(variables_in(value)) == 1:
            named = [replace(d, value=substitute(d.value, definition)) for d in named]
            named.append(replace(definition, value=value))
    pairings = [
        Pairing(p.multiplier, p.constraint.map(lambda expr: substitute(expr, *named)))
        for p in lagrangian.pairings
    ]
    kept = tuple(p for p in pairings if p.constraint.violation)
    if len(kept) == len(pairings) or not any(p.signed and is_margin(p.constraint) for p in kept):
        return None
    gone = [definition.symbol for definition in named]
    variables = tuple(variable for variable in smooth.problem.variables if variable not in gone)
    objective = substitute(lagrangian.objective, *named)
    reason = "Put the residuals back into the objective, which leaves no need for {symbols}."
    moves = [Move(reason, tuple(p.multiplier for p in pairings if p not in kept), ())]
    if expansion := _expansion(derivation, objective, unused):
        weights, coefficients, kernel = expansion

        def expanded(expr: Expr) -> Expr:
            return with_kernel(substitute(expr, weights), kernel)

        objective = expanded(objective)
        kept = tuple(Pairing(p.multiplier, p.constraint.map(expanded)) for p in kept)
        variables = tuple(coefficients if v == weights.symbol else v for v in variables)
        reason = "{symbols} is a combination of the samples, which lets a kernel in:"
        moves.append(
            Move(reason, (weights.symbol,), (Constraint(weights.atom, "=", weights.value),))
        )
    result = _derived(derivation, objective, kept, variables, unused)
    return replace(result, moves=tuple(moves))


def _expansion(
    derivation: Derivation, objective: Expr, unused: UnusedLetters
) -> tuple[Definition, Symbol, Symbol] | None:
    """w = Σ_j c_j x_j, c and the kernel, if there is a kernel dual and only w meets the samples."""
    squares = objective.select(lambda term: term.degree(variables_in(objective)) == 2)
    staying = variables_in(squares.select(lambda term: holds_samples(Expr([term]))))
    if not isinstance(derivation.kernel_dual, Dual) or [v.axes for v in staying] != [(FEATURE,)]:
        return None
    problem = derivation.epigraph.problem
    coefficients = Symbol(unused.take("c", "a"), (SAMPLE,))
    value = entry(coefficients) * entry(*problem.of_kind(Kind.FEATURES))
    weights = Definition.of(staying[0], value.summed(standard_indices((SAMPLE,))))
    return weights, coefficients, kernel_symbol(problem, UnusedLetters(problem))


def _derived(
    derivation: Derivation,
    objective: Expr,
    pairings: tuple[Pairing, ...],
    variables: tuple[Symbol, ...],
    unused: UnusedLetters,
) -> CompactDual:
    lagrangian = Lagrangian(objective, pairings, objective + total(p.term for p in pairings))
    primal = replace(derivation.epigraph.problem, variables=variables)
    saddle = saddle_of(lagrangian, variables)
    reduced, assumptions = (
        conjugate_dual(lagrangian, primal, unused)
        if isinstance(saddle, Obstacle)
        else dual(saddle, lagrangian, primal.sign, unused)
    )
    known = {(a.value, a.where) for a in derivation.assumptions if a.strict}
    return replace(
        CompactDual.of(reduced.statement, reduced, lagrangian),
        values=reduced.eliminated,
        assumptions=tuple(a for a in assumptions if (a.value, a.where) not in known),
    )
