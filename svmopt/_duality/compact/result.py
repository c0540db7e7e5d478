"""A dual on its way to a compact form, with the moves that led there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import sympy

from svmopt._algebra import (
    ONE,
    Constraint,
    Definition,
    Expr,
    Kind,
    Problem,
    Relation,
    Symbol,
    is_nonnegative,
    is_size,
    substitute,
)
from svmopt._duality.convexity import assumed
from svmopt._duality.lagrangian import is_bound
from svmopt._duality.linear import arranged, holding, variables_in
from svmopt._duality.steps import Assumption, Dual, Lagrangian


@dataclass(frozen=True)
class Move:
    """One rewriting. `reason` is a sentence that leads to `shown`, with `{symbols}` in it."""

    reason: str
    symbols: tuple[Symbol, ...]
    shown: tuple[Constraint, ...]


@dataclass(frozen=True)
class CompactDual:
    """A problem with the dual's optimum. With no `moves`, it is the dual.

    homes: the subset that a variable is used on, where that is not its whole axis.
    introduced: each new variable, in terms of the dual's.
    values: each variable that was replaced, in terms of those of `problem`. A value is affine, or
        else the positive or negative part of a variable, or a norm.
    assumptions: those that the moves need, beside the derivation's own.
    kept: the variables that no move removes. Those of the primal wait for an inverse.
    divisors: the parameters that the primal divides by. Any other may be zero.
    """

    problem: Problem
    homes: Mapping[Symbol, Expr]
    moves: tuple[Move, ...] = ()
    introduced: tuple[Definition, ...] = ()
    values: tuple[Definition, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    kept: frozenset[Symbol] = frozenset()
    divisors: frozenset[sympy.Symbol] = frozenset()

    @classmethod
    def of(cls, problem: Problem, dual: Dual, lagrangian: Lagrangian) -> "CompactDual":
        """Before any move. `problem` is one of the dual's two forms."""
        primal = set(lagrangian.value.symbols) - {p.multiplier for p in lagrangian.pairings}
        homes = {pairing.multiplier: pairing.constraint.where for pairing in lagrangian.pairings}
        homes |= {d.symbol: homes.get(variables_in(d.value)[0], ONE) for d in dual.introduced}
        below = (sympy.denom(term.coefficient) for term in lagrangian.value.terms)
        factors = (f.as_base_exp()[0] for one in below for f in sympy.Mul.make_args(one))
        return cls(
            problem,
            homes,
            kept=frozenset(primal.intersection(problem.variables)),
            divisors=frozenset(factor for factor in factors if factor.is_Symbol),
        )

    def home(self, variable: Symbol) -> Expr:
        return self.homes.get(variable, ONE)

    def explained(
        self, reason: str, symbols: Iterable[Symbol], *shown: Definition | Constraint
    ) -> "CompactDual":
        stated = (
            Constraint(one.atom, "=", one.value, self.home(one.symbol))
            if isinstance(one, Definition)
            else one
            for one in shown
        )
        return replace(self, moves=(*self.moves, Move(reason, tuple(symbols), tuple(stated))))

    def renamed(self, new: Definition, old: Definition) -> "CompactDual":
        """A change of variable: `new` takes the place of `old`, and each defines the other."""
        variables = tuple(new.symbol if v == old.symbol else v for v in self.problem.variables)
        return replace(
            self,
            problem=replace(self.problem, variables=variables),
            homes={**self.homes, new.symbol: self.home(old.symbol)},
            introduced=(
                *(earlier for earlier in self.introduced if earlier.symbol != old.symbol),
                replace(new, value=substitute(new.value, *self.introduced)),
            ),
        ).without(old)

    def without(self, definition: Definition) -> "CompactDual":
        """The variable replaced by its value."""
        problem, gone = self.problem, definition.symbol
        constraints = [
            self.tidied(c.map(lambda expr: substitute(expr, definition)))
            if gone in c.violation.symbols
            else c
            for c in problem.constraints
        ]
        variables = tuple(variable for variable in problem.variables if variable != gone)
        objective = substitute(problem.objective, definition)
        values = (replace(d, value=substitute(d.value, definition)) for d in self.values)
        return replace(
            self,
            problem=Problem(problem.sense, variables, objective),
            values=(*values, definition),
        ).constrained(constraints)

    def constrained(self, constraints: Iterable[Constraint]) -> "CompactDual":
        """With these constraints, boxes first. One without a variable becomes an assumption."""
        kept, assumptions = [], list(self.assumptions)
        for constraint in dict.fromkeys(c.standardised() for c in constraints):
            room = -constraint.violation * constraint.where
            is_false = is_nonnegative(room) is False or (room and constraint.relation == "=")
            if room.has(Kind.VARIABLE) or is_false:
                kept.append(constraint)
            else:
                assumptions += assumed(room, "the dual is feasible")
        variables = self.problem.variables

        def place(c: Constraint) -> tuple[bool, int]:
            bounded = (n for n, v in enumerate(variables) if v in c.violation.symbols)
            return c.relation == "=", next(bounded, 0) if is_bound(c) else len(variables)

        kept.sort(key=place)
        problem = replace(self.problem, constraints=tuple(kept))
        return replace(self, problem=problem, assumptions=tuple(dict.fromkeys(assumptions)))

    def tidied(self, constraint: Constraint) -> Constraint:
        """The constraint with its variables on the left, and no factor before a lone one."""
        room = -constraint.violation
        if not variables_in(room):
            return constraint
        varying = [s for s in room.symbols if s.kind is Kind.VARIABLE or s.branches]
        match holding(room, *varying).terms:
            case [term] if sign := self.sign_of(term.coefficient):
                room = room * sign / term.coefficient
        relation: Relation = "=" if constraint.relation == "=" else ">="
        return arranged(room * constraint.where, relation, varying)[0]

    def sign_of(self, coefficient: sympy.Expr) -> int:
        """1 or −1 if it has that sign whatever the parameters are, and else 0."""
        top, bottom = sympy.fraction(sympy.together(coefficient))
        zeros = {s: 0 for s in top.free_symbols - self.divisors if not is_size(s)}
        if top.xreplace(zeros) == 0:
            return 0
        return 1 if (top / bottom).is_positive else -1 if (top / bottom).is_negative else 0


def is_inside(problem: Problem, variable: Symbol) -> bool:
    """Whether it stands inside a maximum or an atom."""
    return any(variable in part.symbols for expr in problem.expressions for part in expr.parts[1:])
