"""An answer that names its values: JSON, a dict, or a result of our own."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from svmopt._algebra import FEATURE, Formulation, Symbol
from svmopt._certify import squared_scalars
from svmopt._data import Kernel
from svmopt._duality import Derivation
from svmopt._errors import (
    DataError,
    FormatError,
    InputError,
    MismatchError,
    OptionError,
    Place,
    option,
    unknown,
)
from svmopt._evaluate import Point
from svmopt._fitting import Setup, Subproblem
from svmopt._notation.writing import show
from svmopt._verify.answers import Claim, LazyFit, ProblemSettings
from svmopt._verify.numbers import numeric, shaped

_SECTIONS = ("variables", "multipliers")


@dataclass(frozen=True, eq=False)
class NamedValues:
    """A document with variables, multipliers or both.

    A result also records its parameters and kernel. The user's own override those, so that one
    can ask whether one problem's solution solves another.
    """

    fields: Mapping[str, Any]
    place: Place
    is_scaled: bool = False
    is_one_hot: bool = False
    caveat = ""

    @property
    def origin(self) -> str:
        solver = self.fields.get("solver")
        return solver if isinstance(solver, str) else "given"

    def settings(self, formulation: Formulation, stated: ProblemSettings) -> ProblemSettings:
        with self._placed():
            own = self._section(self.fields, "parameters")
            kernel, parts = self._kernel(), self._parts()
        names = formulation.parameters
        is_ovr = formulation.task == "binary" and any(
            len(part.get("classes") or ()) == 1 for part in parts
        )
        if kernel is not None and stated.kernel in (None, Kernel(kernel.name)):
            stated = replace(stated, kernel=kernel)
        return replace(
            stated,
            params={**{name: own[name] for name in names if name in own}, **stated.params},
            multiclass=stated.multiclass or ("ovr" if is_ovr else None),
            scale=stated.scale or self.is_scaled,
            one_hot=stated.one_hot or self.is_one_hot,
        )

    def bound(self, setup: Setup, stated: ProblemSettings) -> tuple[Setup, list[str]]:
        own, kernel = self._section(self.fields, "parameters"), self._kernel()
        changes = [
            f"{name} = {own[name]:g}"
            for name, value in setup.parameters.items()
            if isinstance(own.get(name), float) and own[name] != value
        ]
        if kernel is not None and str(kernel) != str(setup.kernel):
            changes.append(f"the kernel {kernel}")
        note = f"The solution was found for {' and '.join(changes)}, which is not what was checked."
        return setup, [note] if changes else []

    def claim(self, setup: Setup, subproblem: Subproblem, optimum: LazyFit) -> Claim:
        with self._placed():
            given = self._named(self._part(setup, subproblem), setup.derivation)
            values = {s.name: _array(s, value, setup, subproblem) for s, value in given.items()}
            return Claim(Point(_with_squares(values, setup.derivation)))

    @contextmanager
    def _placed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise error.at(self.place) from None

    def _kernel(self) -> Kernel | None:
        given = self.fields.get("kernel")
        if given is None or isinstance(given, Kernel):
            return given
        try:
            return Kernel(given) if isinstance(given, str) else Kernel(**given)
        except TypeError:
            raise FormatError('"kernel" must be like {"name": "rbf", "gamma": 0.5}.') from None

    def _parts(self) -> list[Mapping[str, Any]]:
        parts = self.fields.get("subproblems") or []
        if not isinstance(parts, list) or not all(
            isinstance(part, Mapping)
            and (isinstance(part.get("classes"), list) or "problem" in part)
            for part in parts
        ):
            raise FormatError(
                '"subproblems" must list objects that each name their "classes" or their "problem".'
            )
        return parts

    def _part(self, setup: Setup, subproblem: Subproblem) -> Mapping[str, Any]:
        parts, classes = self._parts(), setup.classes
        if setup.number is not None:
            parts = [part for part in parts if part.get("problem") == setup.number]
            if setup.strategy is None and len(parts) != 1:
                raise MismatchError(
                    'The formulation states several problems, so the solution needs "subproblems", '
                    f'among them exactly one with "problem": {setup.number}.'
                )
        if setup.strategy is None or classes is None:
            if parts and setup.number is None:
                raise MismatchError("The solution has subproblems, and this is a single problem.")
            return parts[0] if parts else self.fields
        wanted = list(map(classes.index, subproblem.classes))
        found = [
            part for part in parts if list(map(classes.index, part.get("classes") or ())) == wanted
        ]
        if len(found) != 1:
            raise MismatchError(
                f'With {len(classes)} classes the solution needs "subproblems", among them exactly '
                f'one with "classes": {list(subproblem.classes)}, of which the last is +1.'
            )
        return found[0]

    @staticmethod
    def _section(fields: Mapping[str, Any], key: str) -> Mapping[str, Any]:
        section = fields.get(key)
        if not isinstance(section, Mapping | None):
            raise FormatError(f'"{key}" must name its values, as in {{"NAME": 0.5}}.')
        return section or {}

    def _named(self, fields: Mapping[str, Any], derivation: Derivation) -> dict[Symbol, Any]:
        """The values by symbol, from the two sections or, if there are none, from the top level."""
        primal = (*derivation.formulation.problem.variables, *derivation.epigraph.problem.variables)
        dual = tuple(pairing.multiplier for pairing in derivation.lagrangian.pairings)
        if any(key in fields for key in _SECTIONS):
            _require_all_in_sections(fields, (*primal, *dual))
            sections = [self._section(fields, key) for key in _SECTIONS]
            given = _resolved(sections[0], "variable", primal, dual)
            given |= _resolved(sections[1], "multiplier", dual, primal)
        else:
            names = fields.keys() - {"parameters", "kernel", "classes"}
            if "x" in names and all(symbol.name != "x" for symbol in primal):
                raise OptionError(
                    f"If x solves an exported problem, say which with {option('side')}."
                )
            given = _resolved({name: fields[name] for name in names}, "name", (*primal, *dual), ())
        if not given:
            raise FormatError(
                'There is nothing to verify. Give "variables", "multipliers" or both.'
            )
        return given


def _require_all_in_sections(fields: Mapping[str, Any], symbols: tuple[Symbol, ...]) -> None:
    """Refuse values outside the sections. Ignored, they would be completed, and never judged."""
    spellings = {spelling for symbol in symbols for spelling in (symbol.name, show(symbol.name))}
    for key in (key for key in fields if key not in _SECTIONS):
        if key in spellings:
            raise FormatError(f'Put the value of {key!r} under "variables" or "multipliers".')
        if get_close_matches(str(key).casefold(), _SECTIONS, cutoff=0.8):
            raise unknown("section", str(key), _SECTIONS)


def _resolved(
    section: Mapping[str, Any], what: str, symbols: tuple[Symbol, ...], others: tuple[Symbol, ...]
) -> dict[Symbol, Any]:
    spellings = {name: s for s in symbols for name in (s.name, show(s.name))}
    given: dict[Symbol, Any] = {}
    for name, value in section.items():
        if name not in spellings and any(name in (s.name, show(s.name)) for s in others):
            raise MismatchError(
                f"{name} is no {what} of this formulation. Move it to the other part."
            )
        if name not in spellings:
            raise unknown(what, str(name), (symbol.name for symbol in symbols))
        if spellings[name] in given:
            raise FormatError(f"{spellings[name].name} is given twice.")
        if value is not None:
            given[spellings[name]] = value
    return given


def _array(symbol: Symbol, given: Any, setup: Setup, subproblem: Subproblem) -> np.ndarray:
    """A value over the subproblem's rows. It may be given over those, or over all the data's."""
    binding, name = subproblem.binding, symbol.name
    if FEATURE in symbol.axes and not binding.space.is_explicit:
        raise MismatchError(
            f"With the {binding.kernel.name} kernel, {name} lives in the kernel's feature space. "
            "Leave it out, and give the multipliers."
        )
    if subproblem.factored_axes.intersection(symbol.axes):
        raise MismatchError(f"{name} lives in a kernel's feature space. Leave it out.")
    own = binding.shape(symbol.axes)
    whole = subproblem.reported_shape(symbol)
    array = shaped(name, numeric(name, given), (whole, own))
    if array.shape == own:
        return array
    kept = subproblem.own(array, symbol)
    is_slack = any(symbol in margin.slacks for margin in setup.derivation.recovery.margins)
    if not is_slack and np.count_nonzero(kept) < np.count_nonzero(array):
        raise MismatchError(f"{name} must be 0 in rows of weight 0, and in those of other classes.")
    return kept


def _with_squares(values: dict[str, np.ndarray], derivation: Derivation) -> dict[str, np.ndarray]:
    """The values with R² in place of a radius R that the smooth problem has only squared."""
    for root, square in squared_scalars(derivation).items():
        if root.name not in values:
            continue
        radius = values.pop(root.name)
        given = values.setdefault(square.name, np.array(radius**2))
        if radius < 0 or not math.isclose(radius**2, max(float(given), 0), rel_tol=1e-9):
            raise DataError(f"{root.name} must be the non-negative root of {show(square.name)}.")
    return values
