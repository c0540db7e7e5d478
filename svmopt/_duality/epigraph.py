"""Stage 1: an equivalent problem that is smooth and convex."""

from dataclasses import replace
from functools import partial

from svmopt._algebra import (
    FEATURE,
    ONE,
    SAMPLE,
    Constraint,
    Definition,
    Expr,
    Factor,
    Formulation,
    Kind,
    Name,
    Problem,
    Square,
    Symbol,
    as_squares,
    atom,
    atoms,
    is_switch,
    restricted,
    standard_indices,
    support,
)
from svmopt._duality.composition import (
    atoms_of,
    domains_of_data,
    with_affine_arguments,
    with_own_variables,
)
from svmopt._duality.convexity import Refusals, check_convexity
from svmopt._duality.linear import holding, variables_in
from svmopt._duality.maxima import remove_maxima
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.pieces import without_cases
from svmopt._duality.steps import Assumption, Epigraph
from svmopt._duality.variances import name_means
from svmopt._errors import NotationError


def epigraph(formulation: Formulation) -> Epigraph:
    unused, refusals = UnusedLetters(formulation.problem), Refusals(formulation)
    smooth = _without_nesting(Epigraph(formulation.problem, (), ()), unused, refusals)
    smooth = name_means(_free_squares(smooth), unused)
    convexity = check_convexity(smooth.problem, refusals)
    smooth = with_own_variables(_name_residuals(smooth, unused), unused)
    constraints = _join_classes([c.standardised() for c in smooth.problem.constraints])
    for constraint in constraints:
        if not variables_in(constraint.violation):
            message = "The constraint on {term} holds no variable. List its variables under min."
            raise refusals.about(NotationError, message, constraint.lhs - constraint.rhs)
    problem = replace(smooth.problem, constraints=tuple(constraints))
    return replace(
        smooth,
        problem=problem,
        assumptions=(*smooth.assumptions, *convexity, *domains_of_data(problem)),
    )


def _without_nesting(smooth: Epigraph, unused: UnusedLetters, refusals: Refusals) -> Epigraph:
    """From the outside in, until there is no maximum, and every atom's arguments are affine."""
    while True:
        smooth = remove_maxima(smooth, unused, refusals)
        for symbol in atoms_of(smooth.problem):
            step = without_cases if symbol.function == atoms.PIECEWISE else with_affine_arguments
            before, smooth = smooth.problem, step(smooth, symbol, unused, refusals)
            if smooth.problem != before:
                break
        else:
            return smooth


def in_smooth_variables(expr: Expr, smooth: Epigraph) -> Expr:
    """The expression with R² as the variable that stands for it."""
    for root in variables_in(expr):
        for definition in smooth.introduced:
            if not root.axes and definition.value == atom(root) ** 2:
                expr = _with_square(expr, root, definition.symbol)
    return expr


def _free_squares(smooth: Epigraph) -> Epigraph:
    """Make R² a variable, if R occurs in no other way and its square is bounded below."""
    for root in smooth.problem.variables:
        if root.axes:
            continue
        problem = smooth.problem
        # R ≥ 0 only picks one of the two roots.
        kept = tuple(
            c for c in problem.constraints if c.violation != -atom(root) or c.relation == "="
        )
        problem = replace(problem, constraints=kept)
        factors = {f for e in problem.expressions for t in e.terms for f in t.factors}
        if any(root in part.symbols for e in problem.expressions for part in e.parts[1:]):
            continue
        only_squared = {f.power for f in factors if f.symbol == root} == {2}
        terms = (term for c in kept for term in holding(c.violation, root).terms)
        if not only_squared or not any(term.coefficient.is_negative for term in terms):
            continue
        name = Name.of(root.name)
        square = Symbol(str(name._replace(mark=f"{name.mark}2")))
        problem = replace(
            problem.map(partial(_with_square, root=root, square=square)),
            variables=tuple(square if v == root else v for v in problem.variables),
        )
        smooth = replace(
            smooth,
            problem=problem,
            introduced=(*smooth.introduced, Definition(square, (), atom(root) ** 2)),
            assumptions=(
                *smooth.assumptions,
                Assumption(atom(square), False, ONE, "it has a real root"),
            ),
        )
    return smooth


def _with_square(expr: Expr, root: Symbol, square: Symbol) -> Expr:
    old, new = Factor(root, (), 2), Factor(square)
    return Expr(
        term._replace(factors=tuple(new if factor == old else factor for factor in term.factors))
        for term in expr.terms
    )


def _name_residuals(smooth: Epigraph, unused: UnusedLetters) -> Epigraph:
    """Give a squared loss its residuals as variables, if that leaves w a diagonal Hessian.

    The dual then has one multiplier a sample, and takes a kernel.
    """
    problem = smooth.problem
    decomposed = as_squares(problem.objective * problem.sign, problem.variables, shifted=True)
    squares = decomposed[0] if decomposed else ()
    losses = [square for square in squares if _is_loss(square)]
    others = [square for square in squares if square not in losses]
    weights = {v for loss in losses for v in variables_in(loss.form) if FEATURE in v.axes}
    penalised = {v for square in others for v in variables_in(square.form)}
    if not weights <= penalised or any(s.metric or s.form.has(Kind.FEATURES) for s in others):
        return smooth
    for loss in losses:
        over = sorted(loss.over, key=lambda index: index.axis != SAMPLE)
        residual = Symbol(unused.take("e", "r", "u"), tuple(index.axis for index in over))
        indices = standard_indices(residual.axes)
        names = dict(zip(over, indices, strict=True))
        weight, entry = loss.weight.renamed(names), atom(residual, *indices)
        where = support(weight)
        form = restricted(loss.form.renamed(names), where)
        fitted = holding(form, *problem.variables)
        change = (weight * entry**2).summed(indices) - loss.value
        problem = Problem(
            problem.sense,
            (*problem.variables, residual),
            problem.objective + change * problem.sign,
            (Constraint(fitted + entry, "=", fitted - form, where), *problem.constraints),
        )
        definition = Definition(residual, indices, -form)
        smooth = replace(smooth, problem=problem, introduced=(*smooth.introduced, definition))
    return smooth


def _is_loss(square: Square) -> bool:
    axes = [index.axis for index in square.over]
    per_sample = axes.count(SAMPLE) == 1 and FEATURE not in axes and square.metric is None
    on_features = any(FEATURE in variable.axes for variable in variables_in(square.form))
    return per_sample and on_features and square.form.has(Kind.FEATURES)


def _join_classes(constraints: list[Constraint]) -> list[Constraint]:
    """Make f ≥ 1 for one class and f ≤ −1 for the other the single family y f ≥ 1."""
    joined: list[Constraint] = []
    for constraint in constraints:
        partner = next((other for other in joined if _complements(other, constraint)), None)
        if partner is None:
            joined.append(constraint)
            continue
        room = -(partner.where * partner.violation + constraint.where * constraint.violation)
        signed = room.select(lambda term: any(map(is_switch, term.factors)))
        left = signed if signed.has(Kind.VARIABLE) else holding(room, *variables_in(room))
        joined[joined.index(partner)] = Constraint(
            left, "=" if constraint.relation == "=" else ">=", left - room
        )
    return joined


def _complements(first: Constraint, second: Constraint) -> bool:
    return (
        first.where + second.where == ONE
        and first.indices == second.indices
        and (first.relation == "=") == (second.relation == "=")
        and set(variables_in(first.violation)) == set(variables_in(second.violation))
    )
