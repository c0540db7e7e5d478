"""Fit each subproblem of a setup, conclude from each fit, and join the conclusions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmopt._errors import OptionError, option
from svmopt._fitting import MOST_SHARED, Fit, Options, Setup, SharedKernel, Stopwatch, fit
from svmopt._model.conclusion import Conclusion, conclude
from svmopt._model.joining import joined
from svmopt._model.solution import Solution


def train(setup: Setup, options: Options) -> Solution:
    if options.exact and setup.scaling is not None:
        raise OptionError(
            f"{option('exact', True)} needs the data as typed, and {option('scale', True)} rounds "
            "them. Leave one out."
        )
    shared = shared_kernel(setup) if setup.strategy else None
    return joined(setup, concluded(setup, options, shared), options.tol)


def concluded(
    setup: Setup, options: Options, shared: SharedKernel | None, near: Sequence[Conclusion] = ()
) -> list[Conclusion]:
    """The subproblems share the time limit, and none is begun after it.

    `near` are the conclusions at other parameters, to start from.
    """
    watch, earlier, conclusions = Stopwatch(options.time_limit), iter(near), list[Conclusion]()
    for part, subproblem in setup.programs():
        before = next(earlier, None)
        start = before.point if before and before.solution.certified else None
        if conclusions and watch.expired:
            last = conclusions[-1].solution
            found = Fit("time_limit", str(last.solver), str(last.side))
        else:
            own = replace(options, time_limit=watch.remaining) if conclusions else options
            values = None if part.pool.appended else shared and shared.on(subproblem.rows)
            found = fit(part.derivation, subproblem.binding, own, start, values)
        conclusions.append(conclude(part, subproblem, found))
    return conclusions


def shared_kernel(setup: Setup) -> SharedKernel | None:
    """A store for kernel values on the setup's data, if their matrix is small enough to keep."""
    count = setup.dataset.n_samples
    if count > MOST_SHARED or setup.space.is_precomputed:
        return None
    return SharedKernel(setup.dataset.features, np.arange(count))
