"""Prove atoms convex by the rules of composition, and give each variables of its own.

A convex function that grows may be taken of anything that bounds a convex argument from above, and
so on. Once every atom holds only its own variables, the Lagrangian is least over those where the
atom's conjugate says.
"""

from collections.abc import Iterator
from dataclasses import replace

from svmopt._algebra import (
    ONE,
    ZERO,
    Constraint,
    Definition,
    Expr,
    Factor,
    Index,
    Kind,
    Problem,
    Relation,
    Square,
    Symbol,
    atom,
    atoms,
    derivative,
    entry,
    fresh,
    inside_absolute,
    is_nonnegative,
    restricted,
    standard_indices,
    substitute,
    support,
    total,
)
from svmopt._algebra.atoms.function import mask_and_weight
from svmopt._duality.convexity import Refusals, assumed
from svmopt._duality.linear import gradient, holding, variables_in
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.signs import is_kept_nonnegative, says_only
from svmopt._duality.steps import Assumption, Epigraph
from svmopt._errors import NotConvexError

_CONVEX = "the problem is convex"


def atoms_of(problem: Problem) -> list[Symbol]:
    return list(dict.fromkeys(s for e in problem.expressions for s in atoms.functions_in(e)))


def call_of(symbol: Symbol) -> atoms.Call:
    return atoms.Call.of(Factor(symbol, standard_indices(symbol.axes)))


def used_entries(problem: Problem, symbol: Symbol) -> Expr:
    """The condition outside which the problem does not hold an entry of the symbol."""
    return support(_weight(problem, symbol))


def _weight(problem: Problem, symbol: Symbol) -> Expr:
    """All that multiplies it. Its slopes have one sign, so none cancels another."""
    violations = ((c.where * c.violation).summed(c.indices) for c in problem.constraints)
    whole = problem.objective * problem.sign + total(violations)
    return gradient(holding(whole, symbol), symbol)


def sign_of_use(
    problem: Problem, symbol: Symbol, curvature: int | None, refusals: Refusals
) -> tuple[int, list[Assumption]]:
    """1 if the atom must be convex, and −1 if concave. Refuses any use against its curvature."""
    uses = [(problem.objective * problem.sign, problem.sign, False)]
    uses += [
        (c.where * c.violation, 1 if c.relation == "<=" else -1, c.relation == "=")
        for c in problem.constraints
    ]
    assumptions: list[Assumption] = []
    for expr, as_written, is_equality in uses:
        if not (terms := holding(expr, symbol)):
            continue
        slope = gradient(terms, symbol)
        curvature = curvature or (-1 if is_nonnegative(slope) is False else 1)
        if slope.has(Kind.VARIABLE):
            why = "it is a product of terms that vary"
        elif is_equality:
            why = "equalities must be linear"
        elif is_nonnegative(slope * curvature) is False:
            shape, use = ("convex", "minimised") if curvature > 0 else ("concave", "maximised")
            why = f"a {shape} function must be {use}, or on the side of ≤ where that helps"
        else:
            assumptions += assumed(slope * curvature, _CONVEX)
            continue
        message = f"The term {{term}} makes the problem not convex, or not provably so: {why}."
        raise refusals.about(NotConvexError, message, terms * as_written)
    return curvature or 1, assumptions


def with_affine_arguments(
    smooth: Epigraph, symbol: Symbol, unused: UnusedLetters, refusals: Refusals
) -> Epigraph:
    """Check one atom, and bound each argument that is not affine by a new variable."""
    problem, call = smooth.problem, call_of(symbol)
    function, term = call.function, entry(symbol)
    sign, assumptions = sign_of_use(problem, symbol, function.curvature(call.order), refusals)
    if not call.arguments:
        message = "What stands in {term} must be a sum of squares. Declare a matrix M as M ⪰ 0."
        raise refusals.about(NotConvexError, message, term)
    where = used_entries(problem, symbol)
    for expr in _needing_signs(call, sign):
        if not is_kept_nonnegative(expr, problem.constraints, where):
            message = "{term} is convex only where {other} is positive. State that it is."
            raise refusals.about(NotConvexError, message, term, expr)
    if function == atoms.POWER and sign > 0 and function.direction(call.order) > 0:
        call = replace(call, function=atoms.MAGNITUDE_POWER)
    assumptions += _conditions_on(call, sign)

    lifts = _Lifts(smooth, symbol, unused)
    forms = []
    for argument in call.arguments:
        form = _without_absolute(argument.form) if call.function.is_even else argument.form
        grows = call.function.is_even and is_kept_nonnegative(form, problem.constraints, where)
        direction = call.function.direction(call.order) or int(grows)
        if not _is_affine(form):
            if not direction or argument.metric:
                raise _not_monotone(term, form, refusals)
            form = lifts.named(replace(argument, form=form), ">=" if sign == direction else "<=")
        forms.append(form)
    scale = call.scale
    if not _is_affine(scale):
        if not call.function.falls_with_scale:
            raise _not_monotone(term, scale, refusals)
        scale = lifts.named(Square(ONE, scale, ()), "<=")
    made = lifts.applied(replace(call.at(forms), scale=scale))
    return replace(made, assumptions=(*made.assumptions, *assumptions))


def _not_monotone(term: Expr, argument: Expr, refusals: Refusals) -> Exception:
    message = (
        "The term {term} is not convex, or not provably so: it neither grows nor falls with "
        "{other}, which is not linear."
    )
    return refusals.about(NotConvexError, message, term, argument)


def _needing_signs(call: atoms.Call, sign: int) -> list[Expr]:
    """1/u, u³ and w²/s have values for a negative u or s, where they are not convex."""
    is_natural = call.function in (atoms.LOG, atoms.ENTROPY) or sign < 0
    return [] if is_natural else atoms.domain_of(call)


def _conditions_on(call: atoms.Call, sign: int) -> Iterator[Assumption]:
    """What the parameters and data within an atom must meet."""
    if call.function in (atoms.NORM, atoms.MAGNITUDE_POWER):
        yield from assumed(call.order - 1, "the conjugate has a finite exponent", strict=True)
    if call.function == atoms.POWER and sign < 0:
        yield from assumed(1 - call.order, "the power is concave", strict=True)
        yield from assumed(call.order, "the power is concave", strict=True)
    for argument in call.arguments:
        yield from assumed(argument.weight, _CONVEX)
    if not call.scale.has(Kind.VARIABLE):
        yield from assumed(call.scale, _CONVEX)


def domains_of_data(problem: Problem) -> Iterator[Assumption]:
    """What a root, a logarithm or a reciprocal of data or parameters needs."""
    for symbol in (s for s in problem.symbols if s.function and s.function.needs_sign):
        call = call_of(symbol)
        if not call.value.has(Kind.VARIABLE):
            is_strict = call.function == atoms.LOG or call.function.direction(call.order) < 0
            yield from assumed(call.u, "its root, power or logarithm is real", strict=is_strict)


def _is_affine(expr: Expr) -> bool:
    return all(s.kind is Kind.VARIABLE for s in atoms.unknowns_of(expr)) and (
        expr.degree(variables_in(expr)) <= 1
    )


def _without_absolute(expr: Expr) -> Expr:
    match expr.terms:
        case [(coefficient, [Factor(_, _, 1) as factor], ())] if inside := inside_absolute(factor):
            return inside * coefficient
    return expr


def with_own_variables(smooth: Epigraph, unused: UnusedLetters) -> Epigraph:
    """Name each affine argument, unless it is a variable in which the rest is linear."""
    claimed: set[Symbol] = set()
    for symbol in atoms_of(smooth.problem):
        call, lifts = call_of(symbol), _Lifts(smooth, symbol, unused)
        scales = [Square(ONE, call.scale, ())] * call.scale.has(Kind.VARIABLE)
        forms = []
        for argument in (*call.arguments, *scales):
            variable = lifts.variable_of(argument)
            falls = call.function.falls_with_scale if argument in scales else call.growth < 0
            if variable is None or variable in claimed:
                if call.function.is_even and _subtracts_target(argument.form):
                    argument = replace(argument, form=-argument.form)
                forms.append(lifts.named(argument, "=", reverse=falls))
                continue
            claimed.add(variable)
            forms.append(argument.form)
            lifts.adapt(variable, argument.form in atoms.domain_of(call), reverse=falls)
        scale = forms.pop() if scales else call.scale
        smooth = lifts.applied(replace(call.at(forms), scale=scale))
    return smooth


def _subtracts_target(form: Expr) -> bool:
    """A residual is y − f by custom, which gives its multiplier the sign of y."""
    targets = (term for term in form.terms if Expr([term]).has(Kind.TARGET))
    return any(
        term.coefficient.is_negative and not Expr([term]).has(Kind.VARIABLE) for term in targets
    )


class _Lifts:
    """New variables for the arguments of one atom."""

    def __init__(self, smooth: Epigraph, symbol: Symbol, unused: UnusedLetters) -> None:
        self.smooth, self.symbol, self.unused = smooth, symbol, unused
        self.where = used_entries(smooth.problem, symbol)

    def named(self, argument: Square, relation: Relation, *, reverse: bool = False) -> Expr:
        """`reverse` turns an equality round, so that its multiplier comes out positive."""
        indices = indices_of(argument, standard_indices(self.symbol.axes))
        variable = Symbol(self.unused.take("u", "v", "t", "s"), tuple(i.axis for i in indices))
        mask = mask_and_weight(argument)[0]
        where = self.where * (mask if mask.free <= set(indices) else support(mask))
        new, form = atom(variable, *indices), restricted(argument.form, where)
        sides = [_through(argument.metric, side) for side in (new, form)][:: -1 if reverse else 1]
        constraint = Constraint(sides[0], relation, sides[1], where).standardised()
        value = form.renamed(dict(zip(indices, standard_indices(variable.axes), strict=True)))
        problem = self.smooth.problem
        self.smooth = replace(
            self.smooth,
            problem=replace(
                problem,
                variables=(*problem.variables, variable),
                constraints=(*problem.constraints, constraint),
            ),
            introduced=(*self.smooth.introduced, Definition.of(variable, value)),
        )
        return new

    def variable_of(self, argument: Square) -> Symbol | None:
        """The argument, if it is one variable, entry by entry, and no square elsewhere holds it."""
        match argument.form.terms:
            case [(1, [Factor(Symbol(kind=Kind.VARIABLE) as variable, indices, 1)], ())]:
                pass
            case _:
                return None
        own = indices_of(argument, standard_indices(self.symbol.axes))
        mask, problem = mask_and_weight(argument)[0], self.smooth.problem
        is_whole = self.where == support(mask) == ONE and not (mask != ONE and mask.free <= {*own})
        if not is_whole or sorted(indices) != sorted(own):
            return None
        for expr in problem.expressions:
            uses = holding(expr, variable)
            if uses.degree(problem.variables) > 1:
                return None
            if argument.metric and not _is_through(argument.metric, uses, variable, indices):
                return None
        return variable

    def adapt(self, variable: Symbol, is_signed: bool, *, reverse: bool) -> None:
        """Leave out a sign that the atom's domain says too, and turn round an equality."""
        problem, own, constraints = self.smooth.problem, entry(variable), []
        for constraint in problem.constraints:
            if is_signed and says_only(constraint, own):
                self._leave_out(constraint)
                continue
            turns = reverse and constraint.relation == "=" and holding(constraint.lhs, variable)
            turned = replace(constraint, lhs=constraint.rhs, rhs=constraint.lhs)
            constraints.append(turned if turns else constraint)
        self.smooth = replace(self.smooth, problem=replace(problem, constraints=tuple(constraints)))

    def _leave_out(self, sign: Constraint) -> None:
        call, smooth = call_of(self.symbol), self.smooth
        weight = _weight(smooth.problem, self.symbol) * call.sign
        needed = Assumption(weight, True, ONE, "the function that it weighs keeps its domain")
        is_number = weight.scalar is not None and weight.scalar.is_number
        assumptions = (*smooth.assumptions, *[needed] * (not is_number))
        self.smooth = replace(smooth, implied=(*smooth.implied, sign), assumptions=assumptions)

    def applied(self, call: atoms.Call) -> Epigraph:
        if call == call_of(self.symbol):
            return self.smooth
        new = Definition.of(self.symbol, call.value)
        return replace(self.smooth, problem=self.smooth.problem.map(lambda e: substitute(e, new)))


def indices_of(argument: Square, outer: tuple[Index, ...]) -> tuple[Index, ...]:
    """One entry for each of these. The entries of a group need no index for the group."""
    own = {*outer, *argument.over, *(argument.metric.indices[:1] if argument.metric else ())}
    maps = (f for t in argument.weight.terms for f in t.factors if f.symbol.kind is Kind.MAP)
    groups = {f.indices[1] for f in maps if f.indices[0] in argument.over} & {*outer}
    listed = total(atom(Symbol("#", (i.axis,)), i) for i in own - (groups - argument.form.free))
    return Constraint(listed, "=", ZERO).indices


def _through(metric: Factor | None, expr: Expr) -> Expr:
    if metric is None:
        return expr
    p, q = metric.indices
    return (atom(metric.symbol, p, q) * expr.renamed({p: q})).summed([q])


def _is_through(metric: Factor, expr: Expr, variable: Symbol, indices: tuple[Index, ...]) -> bool:
    """Whether the expression holds the variable only as M times it."""
    own = tuple(map(fresh, variable.axes))
    row = own[indices.index(metric.indices[0])]
    slope = derivative(expr, variable, own)
    matrices = {f.symbol for t in slope.terms for f in t.factors if row in f.indices}
    inner = (f for t in slope.terms for f in t.factors if row in f.indices and f.power != 1)
    counts = {sum(row in f.indices for f in t.factors) for t in slope.terms}
    return matrices <= {metric.symbol} and counts <= {1} and not any(inner)
