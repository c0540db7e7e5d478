"""Choose the reading of a formulation that has a use for the names that the user gives."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from svmopt import _catalog
from svmopt._algebra import Formulation
from svmopt._errors import NotationError
from svmopt._fitting.bound_names import uses_of
from svmopt._notation.reading import Given


def read_for(form: str | Path, parameters: Iterable[str], bound: Iterable[str]) -> Formulation:
    """The plain reading of a form, unless only another has a use for these names.

    So A and B are the two classes' rows until they are bound, and an unlisted ρ is a variable
    until it gets a value.
    """
    given = Given(frozenset(parameters), frozenset(bound))

    def unused(formulation: Formulation) -> frozenset[str]:
        unbound = given.bound.difference(uses_of(formulation))
        return unbound | given.parameters.difference(formulation.parameters)

    try:
        plain = _catalog.load(form)
    except NotationError:
        if not given.names:
            raise
        return _catalog.load(form, given)
    with suppress(NotationError):
        if unused(plain) and not unused(other := _catalog.load(form, given)):
            return other
    return plain
