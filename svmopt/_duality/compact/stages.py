"""The moves towards a compact dual, in order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias

from svmopt._algebra import SAMPLE, Definition, Kind, Name, Problem, Symbol, entry, sets
from svmopt._duality.compact.equalities import recentred, totalled, with_equalities
from svmopt._duality.compact.matrices import Gram, Inverse, gram, inverse
from svmopt._duality.compact.pairs import merged
from svmopt._duality.compact.removal import removed
from svmopt._duality.compact.residuals import with_residuals, without_residuals
from svmopt._duality.compact.result import CompactDual
from svmopt._duality.compact.shares import Shares, shares
from svmopt._duality.kernel import in_kernel, kernel_symbol
from svmopt._duality.lagrangian import is_margin
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.steps import Derivation, Dual
from svmopt._errors import TooLargeError

NamedForm: TypeAlias = Inverse | Gram | Shares


def compact_dual(
    derivation: Derivation, taken: Iterable[str] = ()
) -> tuple[CompactDual, NamedForm | None] | None:
    """The compact dual, and its form with named parts if it has one. None if there is no dual.

    No new symbol gets a name in `taken`.
    """
    if not isinstance(reduced := derivation.dual, Dual):
        return None
    own = CompactDual.of(reduced.statement, reduced, derivation.lagrangian)
    try:
        return _compacted(derivation, own, _letters(derivation, reduced, taken))
    except TooLargeError:  # A form that multiplies out past the limit is not the simpler one.
        return own, None


def _compacted(
    derivation: Derivation, own: CompactDual, unused: UnusedLetters
) -> tuple[CompactDual, NamedForm | None]:
    letter = _new_letter(unused)
    if any(is_margin(pairing.constraint) for pairing in derivation.lagrangian.pairings):
        start = without_residuals(derivation, unused) or own
        if start.kept:
            dual = _unstarred(_simplified(start, letter, unused, smooth=False), letter)
            if inverted := inverse(dual, unused):
                return dual, inverted
    dual = _simplified(with_residuals(derivation, unused) or own, letter, unused, smooth=False)
    return dual, inverse(dual, unused) or gram(dual, unused) or shares(dual, unused)


def smooth_compact_dual(derivation: Derivation, reduced: Dual) -> CompactDual:
    """For a solver: `reduced.problem` after the moves that keep it smooth and need no inverse."""
    start = CompactDual.of(reduced.problem, reduced, derivation.lagrangian)
    unused = _letters(derivation, reduced)
    return _simplified(start, _new_letter(unused), unused, smooth=True)


def kernel_form(derivation: Derivation, problem: Problem) -> Problem | None:
    """A compact dual with the kernel for its inner products, if that leaves no features."""
    primal = derivation.epigraph.problem
    kernel = kernel_symbol(primal, UnusedLetters(primal))
    result = in_kernel(Dual(problem, problem, problem.objective, (), ()), kernel)
    return result.statement if isinstance(result, Dual) else None


def _letters(derivation: Derivation, reduced: Dual, taken: Iterable[str] = ()) -> UnusedLetters:
    letters, problem = derivation.formulation.letters, derivation.wolfe_dual.written
    names = [*taken, *letters.sizes.values(), *letters.maps]
    names += [letter for own in letters.indices.values() for letter in own]
    names += [name for s in letters.sets for name in (s.name, s.size, s.points, *s.letters)]
    names += [d.symbol.name for d in reduced.introduced]
    names += [s.rule.pairs.name for s in problem.symbols if isinstance(s.rule, sets.PairEnd)]
    names += ["u"] * any(symbol.is_source for symbol in problem.symbols)
    symbols = (*problem.variables, *derivation.formulation.problem.symbols, *map(Symbol, names))
    return UnusedLetters(replace(problem, variables=symbols))


def _simplified(
    dual: CompactDual, letter: str, unused: UnusedLetters, *, smooth: bool
) -> CompactDual:
    while simpler := next(filter(None, _moves(dual, letter, smooth=smooth)), None):
        dual = simpler
        if any(definition.symbol.name == letter for definition in dual.introduced):
            letter = _new_letter(unused)
    return dual


def _new_letter(unused: UnusedLetters) -> str:
    return unused.take("beta", "theta", "tau")


def _moves(dual: CompactDual, letter: str, *, smooth: bool) -> Iterator[CompactDual | None]:
    """Each move that might apply, the most telling first."""
    yield merged(dual, letter, smooth=smooth)
    for variable in reversed(dual.problem.variables):
        yield removed(dual, variable, smooth=smooth)
    yield None if smooth else totalled(dual, letter)
    if simpler := with_equalities(dual):
        change = simpler.problem.objective - dual.problem.objective
        yield recentred(simpler, letter) if change.degree(dual.problem.variables) > 1 else simpler
    yield None if smooth else _negated(dual, letter)


def _unstarred(dual: CompactDual, letter: str) -> CompactDual:
    """An α* that has lost its α gets a letter of its own."""
    match [variable for variable in dual.problem.variables if variable not in dual.kept]:
        case [old] if Name.of(old.name).mark and not dual.introduced:
            new = Definition.of(Symbol(letter, old.axes), entry(old))
            changed = dual.renamed(new, Definition.of(old, new.atom))
            return changed.explained("Give {symbols} a letter of its own:", [old], new)
    return dual


def _negated(dual: CompactDual, letter: str) -> CompactDual | None:
    """min −γ as min β, and a −yᵀα with no sign on α as yᵀβ."""
    objective = dual.problem.objective
    for old in (variable for variable in dual.problem.variables if variable not in dual.kept):
        plain = [entry(old)] if not old.axes else []
        if old.axes == (SAMPLE,) and all(
            c.violation != -entry(old) for c in dual.problem.constraints
        ):
            targets = dual.problem.of_kind(Kind.TARGET)
            plain = [(entry(old) * entry(y)).summed(entry(old).free) for y in targets]
        if -objective in plain:
            new = Definition.of(Symbol(letter, old.axes), -entry(old))
            changed = dual.renamed(new, Definition.of(old, -new.atom))
            return changed.explained("Change the sign of {symbols}:", [old], new)
    return None
