"""The report's three pictures, as SVG. Each is None where the rows have nothing to show."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from svmopt._bench.manifest import StoredRun
from svmopt._bench.rows import UNSUPPORTED, ResultRow
from svmopt._bench.standings import profiles, side_pairs
from svmopt._report.bench.wording import duration, power
from svmopt._report.figure import COLOURS, MARKERS, colour_of, drawing, figure_bytes, shortened

_WIDTH = 10.5
_COLUMNS = 3
_GREY = "#888888"
_SOLVER_COLOURS = (*COLOURS, "#000000", "#7B3FA0", "#8C5A2B")
_FLOOR, _CEILING = 1e-16, 1e4  # errors beyond these are drawn at them
_LONGEST_NAME = 28


def profile_plot(record: StoredRun) -> bytes | None:
    curves, solvers = profiles(record.rows), list(record.manifest.solvers)
    ratios = [ratio for own in curves.values() for ratio in own if math.isfinite(ratio)]
    if not ratios:
        return None
    end = math.log10(max(*ratios, 10)) * 1.05
    sides, tolerances = record.manifest.sides, _tolerances(record)
    total, lines, keys = len({row.problem for row in record.rows}), {}, []
    for place, solver in enumerate(solvers):
        own_rows = (r for r in record.rows if r.solver == solver and r.status != UNSUPPORTED)
        if count := len({row.problem for row in own_rows}):
            lines[solver] = _line(place, count < total)
            share = f" (takes {count} of {total})" if count < total else ""
            keys.append((shortened(solver, _LONGEST_NAME) + share, lines[solver]))
    with drawing(_WIDTH, 0.6 + 3.1 * len(tolerances)) as figure:
        grid = figure.subplots(len(tolerances), len(sides), sharex=True, sharey=True, squeeze=False)
        for (row, column), axes in np.ndenumerate(grid):
            tol, side = tolerances[row], sides[column]
            axes.set_title(f"{side.capitalize()}, tolerance {power(tol)}", fontsize=11)
            for solver, line in lines.items():
                own = curves.get((tol, solver, side), [])
                steps = np.log10([1, *filter(math.isfinite, own)])
                shares = np.arange(len(steps)) / max(len(own), 1)
                if own:
                    axes.step([*steps, end], [*shares, shares[-1]], where="post", **line)
        axes.set(xlim=(0, end), ylim=(-0.02, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _in_decades(axes.xaxis, _times)
        figure.supxlabel("Time, over the best on the same problem", fontsize=11)
        figure.supylabel("Solved, of those that it takes", fontsize=11)
        _legend(figure, keys, "outside right center", 1)
    return figure_bytes(figure, "svg")


def accuracy_plot(record: StoredRun) -> bytes | None:
    rows = [row for row in record.rows if row.error is not None and row.seconds]
    solvers = [name for name in record.manifest.solvers if any(r.solver == name for r in rows)]
    if not solvers:
        return None
    sides, tolerances = record.manifest.sides, _tolerances(record)
    with drawing(_WIDTH, _height(solvers)) as figure:
        for solver, axes in _panels(figure, solvers):
            for place, tol in enumerate(tolerances):
                axes.axhline(math.log10(tol), color=colour_of(place), linewidth=0.8, linestyle="--")
                for side, marker in zip(sides, MARKERS, strict=False):
                    own = [r for r in rows if (r.solver, r.tol, r.side) == (solver, tol, side)]
                    times = np.log10([r.seconds or 0.0 for r in own])
                    errors = np.log10(np.clip([r.error or 0.0 for r in own], _FLOOR, _CEILING))
                    axes.plot(times, errors, **_dots(colour_of(place), marker))
        _in_decades(axes.xaxis, lambda seconds: duration(seconds).replace(".0 ", " "))
        _in_decades(axes.yaxis, _plain)
        figure.supxlabel("Time of the solve", fontsize=11)
        figure.supylabel("Worst of the gap and the four residuals", fontsize=11)
        keys = _tolerance_keys(tolerances)
        keys += [(side, _dots(_GREY, marker)) for side, marker in zip(sides, MARKERS, strict=False)]
        _legend(figure, keys)
    return figure_bytes(figure, "svg")


def sides_plot(record: StoredRun) -> bytes | None:
    pairs, tolerances = side_pairs(record.rows), _tolerances(record)
    solvers = [name for name in record.manifest.solvers if name in pairs]
    if not solvers:
        return None
    # A failure has no time to compare, so the side that succeeded alone is put at its edge.
    ratios = (_log_ratio(p, d) for own in pairs.values() for p, d in own)
    edge = 1.2 * max([1.0, *(abs(ratio) for ratio in ratios if math.isfinite(ratio))])
    kinds = {"o": "both certified", "^": "primal only", "v": "dual only"}
    with drawing(_WIDTH, _height(solvers)) as figure:
        for solver, axes in _panels(figure, solvers):
            axes.axhline(0, color=_GREY, linewidth=0.8)
            for place, tol in enumerate(tolerances):
                own = [(p.n / p.d, _log_ratio(p, d)) for p, d in pairs[solver] if p.tol == tol]
                x, y = np.reshape(own, (-1, 2)).T
                for marker, kind in zip(kinds, (np.isfinite(y), y > edge, y < -edge), strict=True):
                    heights = np.clip(y[kind], -edge, edge)
                    axes.plot(np.log10(x[kind]), heights, **_dots(colour_of(place), marker))
        axes.set_ylim(-1.1 * edge, 1.1 * edge)
        _in_decades(axes.xaxis, _plain)
        _in_decades(axes.yaxis, _times)
        figure.supxlabel("Samples per feature, n/d", fontsize=11)
        figure.supylabel("Dual time over primal time", fontsize=11)
        keys = [(title, _dots(_GREY, marker)) for marker, title in kinds.items()]
        _legend(figure, _tolerance_keys(tolerances) + keys)
    return figure_bytes(figure, "svg")


def _log_ratio(primal: ResultRow, dual: ResultRow) -> float:
    first, second = (row.seconds if row.certified else None for row in (primal, dual))
    return math.log10(second or math.inf) - math.log10(first or math.inf)


def _panels(figure: Figure, solvers: Sequence[str]) -> Iterator[tuple[str, Any]]:
    columns = min(len(solvers), _COLUMNS)
    first = None
    for place, solver in enumerate(solvers, 1):
        shape = (math.ceil(len(solvers) / columns), columns, place)
        axes = figure.add_subplot(*shape, sharex=first, sharey=first)
        first = first or axes
        axes.set_title(shortened(solver, _LONGEST_NAME), fontsize=11)
        axes.tick_params(labelleft=(place - 1) % columns == 0)
        yield solver, axes


def _height(solvers: Sequence[str]) -> float:
    return max(1.3 + 2.3 * math.ceil(len(solvers) / _COLUMNS), 4.0)


def _in_decades(axis: Any, label: Callable[[float], str]) -> None:
    """Label an axis that holds logarithms. Matplotlib's own scale takes seconds to draw."""
    low, high = axis.get_view_interval()
    if math.floor(high) - math.ceil(low) < 1:
        # Unlike the axis's own interval, a limit reaches the panels that share it.
        axis.axes.set(**{f"{axis.axis_name}lim": (math.floor(low), math.ceil(high))})
    axis.set_major_locator(MaxNLocator(5, integer=True))
    axis.set_major_formatter(FuncFormatter(lambda exponent, _: label(10.0**exponent)))


def _plain(value: float) -> str:
    return f"{value:.4g}" if 1e-3 <= value <= 1e3 else power(value)


def _times(value: float) -> str:
    return f"{_plain(value)}×"


def _legend(
    figure: Figure, keys: list[Any], where: Any = "outside upper center", columns: int = 7
) -> None:
    handles = [Line2D([], [], **style) for _, style in keys]
    figure.legend(handles, [title for title, _ in keys], loc=where, ncols=columns)


def _tolerances(record: StoredRun) -> list[float]:
    return sorted(record.manifest.tolerances, reverse=True)


def _tolerance_keys(tolerances: Sequence[float]) -> list[Any]:
    return [(f"tolerance {power(t)}", _dots(colour_of(k), "o")) for k, t in enumerate(tolerances)]


def _line(place: int, is_partial: bool) -> dict[str, Any]:
    """The style of a solver's curve, which is dashed if it takes only some of the problems."""
    turn, colour = divmod(place, len(_SOLVER_COLOURS))
    style = "--" if is_partial else "-"
    return {"color": _SOLVER_COLOURS[colour], "linestyle": style, "linewidth": 1.5 + 1.5 * turn}


def _dots(colour: str, marker: str) -> dict[str, Any]:
    return {"color": colour, "marker": marker, "linestyle": "", "markersize": 5, "alpha": 0.7}
