"""A sweep as curves along one setting, and as a map of scores if it has a second."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from svmopt._model.metrics import METRICS
from svmopt._report.figure import COLOURS, MARKERS, drawing
from svmopt._report.sweep.measures import assigned, value
from svmopt._study.sweep import GridPoint, Study
from svmopt._study.validation import metric_of

Measure = Callable[[GridPoint], float | None]
Curves = Mapping[str, Sequence[GridPoint]]

_MOST_PANELS = 6
_MOST_NAMED = 16
_MOST_PRINTED = 10
_PERCENT = " (%)"
_VALIDATED = "Cross-validated "


def sweep_figure(study: Study) -> Figure:
    points = study.points
    names = study.varied or list(points[0].settings)[:1]
    along = max(names, key=lambda name: _rank_as_axis(name, points))
    curves = _curves(points, [name for name in names if name != along])
    axis, measures = _Axis(along, points), _measures(points)
    scores = next((point.cv for point in points if point.cv and point.all_certified), None)
    has_map = len(curves) > 1 and scores is not None
    measures = dict(islice(measures.items(), _MOST_PANELS - has_map))
    count = len(measures) + has_map
    columns = min(count, 2 if count == 4 else 3)
    rows = math.ceil(count / columns)
    with drawing(4.6 * columns, 3.5 * rows + 1) as figure:
        panels = [figure.add_subplot(rows, columns, n + 1) for n in range(count)]
        for axes, (title, read) in zip(panels, measures.items(), strict=False):
            has_bars = title.startswith(_VALIDATED)
            factor = 100 if title.endswith(_PERCENT) else 1
            handles = _draw_curves(axes, curves, axis, read, study.best, factor * has_bars)
            axes.set_title(title)
            if title.endswith(_PERCENT):
                axes.set_ybound(*np.clip(axes.get_ybound(), -1, 101))
        if has_map and scores:
            shades = "Blues_r" if METRICS[metric_of(scores)].is_loss else "Blues"
            _draw_map(panels[-1], curves, axis, *next(iter(measures.items())), shades)
        if handles:
            figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 4))
        bars = f"\nBars: ± one standard deviation over the {study.folds} folds" * bool(scores)
        figure.suptitle(study.formulation + bars)
    return figure


def _rank_as_axis(name: str, points: Sequence[GridPoint]) -> tuple[bool, int]:
    """The best x axis is a setting that is always a number, then the one with most values."""
    values = {point.settings.get(name) for point in points}
    return all(isinstance(each, int | float) for each in values), len(values)


def _curves(points: Sequence[GridPoint], names: Sequence[str]) -> Curves:
    """The points of each combination of these settings, under the shortest distinct labels."""
    settings = [{n: v for n, v in point.settings.items() if n in names} for point in points]
    full = [*map(assigned, settings)]
    short = [assigned({name: _short(v) for name, v in own.items()}) for own in settings]
    curves: dict[str, list[GridPoint]] = {}
    for label, point in zip(short if len({*short}) == len({*full}) else full, points, strict=True):
        curves.setdefault(label or f"no {' or '.join(names)}", []).append(point)
    return curves


def _measures(points: Sequence[GridPoint]) -> dict[str, Measure]:
    """The measures that some certified point has, by the titles of their panels."""
    measures: dict[str, Measure] = {}
    if scores := next((p.cv for p in points if p.cv), None) or next(
        (p.training for p in points if p.training), None
    ):
        metric = metric_of(scores)
        factor, unit = (100, _PERCENT) if METRICS[metric].is_share else (1, "")
        name = METRICS[metric].words + unit
        measures[_VALIDATED + name] = lambda p: factor * p.cv[metric] if p.cv else None
        measures[f"Training {name}"] = lambda p: factor * p.training[metric] if p.training else None
    measures["Support vectors"] = lambda point: point.support_vectors
    if any(p.nonzero_weights != p.support_vectors for p in points):
        measures["Non-zero weights"] = lambda point: point.nonzero_weights
    measures["Margin"] = lambda point: point.margin
    measures["Objective"] = lambda point: point.primal_objective
    solved = [point for point in points if point.all_certified]
    drawn = {t: read for t, read in measures.items() if any(read(p) is not None for p in solved)}
    return drawn or {"Objective": measures["Objective"]}


class _Axis:
    """The x axis: a setting's values on a log or linear scale, or as categories if one is text."""

    def __init__(self, name: str, points: Sequence[GridPoint]) -> None:
        self.name = name
        self.values = list(dict.fromkeys(point.settings.get(name, "none") for point in points))
        self.is_numeric = not any(isinstance(each, str) for each in self.values)
        if self.is_numeric:
            self.values.sort()

    def index(self, point: GridPoint) -> int:
        return self.values.index(point.settings.get(self.name, "none"))

    def position(self, point: GridPoint) -> Any:
        return point.settings[self.name] if self.is_numeric else self.index(point)

    def label(self, axes: Axes) -> None:
        """Every panel spans all the values, also those at which it has nothing to draw."""
        axes.set_xlabel(self.name)
        span = self.values if self.is_numeric else [-0.3, len(self.values) - 0.7]
        axes.update_datalim([(span[0], 0), (span[-1], 0)], updatey=False)
        if not self.is_numeric:
            axes.set_xticks(range(len(self.values)), [*map(_short, self.values)])
        elif 0 < 20 * self.values[0] <= self.values[-1]:
            axes.set_xscale("log")


def _draw_curves(
    axes: Axes, curves: Curves, axis: _Axis, read: Measure, best: GridPoint | None, bar_factor: int
) -> list[Line2D]:
    """Draw one measure at the certified points, and return the legend's entries.

    Unless `bar_factor` is 0, error bars show the deviation over the folds, times that.
    """
    many = colormaps["viridis"](np.linspace(0, 0.9, len(curves)))
    colours = COLOURS if len(curves) <= len(COLOURS) else many
    handles: list[Line2D] = []
    for (name, points), colour, marker in zip(curves.items(), colours, cycle(MARKERS)):
        ordered = sorted(points, key=axis.index)
        heights = np.array([read(p) if p.all_certified else None for p in ordered], dtype=float)
        places = [*map(axis.position, ordered)]
        style = f"{marker}-" if axis.is_numeric else f"{marker}:"
        lines = axes.plot(places, heights, style, color=colour, markersize=4, label=name)
        if bar_factor:
            spreads = [bar_factor * point.cv["std"] if point.cv else 0 for point in ordered]
            axes.errorbar(places, heights, spreads, fmt="none", color=colour, capsize=3, alpha=0.5)
        handles += lines if 1 < len(curves) <= _MOST_NAMED else []
    everything = [point for points in curves.values() for point in points]
    if missing := [axis.position(point) for point in everything if not point.all_certified]:
        floor, label = axes.get_xaxis_transform(), "no certified solution"
        zeros = np.zeros(len(missing))
        handles += axes.plot(missing, zeros, "kx", label=label, transform=floor, clip_on=False)
    if best is not None and (height := read(best)) is not None:
        place = axis.position(best)
        handles += axes.plot(place, height, "k*", label="best", markersize=14, fillstyle="none")
    axis.label(axes)
    drawn = [h for point in everything if point.all_certified and (h := read(point)) is not None]
    if not drawn:
        axes.set_yticks([])
    elif all(isinstance(height, int) for height in drawn):
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    elif 0 < 100 * min(drawn) <= max(drawn):
        axes.set_yscale("log")
    return handles


def _draw_map(
    axes: Axes, curves: Curves, axis: _Axis, title: str, read: Measure, shades: str
) -> None:
    """Draw the scores as a heat map. A point without a score is grey."""
    scores = np.full((len(curves), len(axis.values)), np.nan)
    for row, points in enumerate(curves.values()):
        for point in (point for point in points if point.all_certified):
            scores[row, axis.index(point)] = read(point)
    colours = colormaps[shades].with_extremes(bad="0.8")
    image = axes.imshow(scores, aspect="auto", origin="lower", cmap=colours)
    if max(scores.shape) > _MOST_PRINTED:
        axes.figure.colorbar(image, location="left")
    else:
        for row, column in np.argwhere(np.isfinite(scores)):
            ink = (
                "white" if np.mean(colours(image.norm(scores[row, column]))[:3]) < 0.6 else "black"
            )
            text = f"{scores[row, column]:.3g}"
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=8)
    axes.yaxis.tick_right()
    ticks = ((axes.xaxis, [*map(_short, axis.values)]), (axes.yaxis, list(curves)))
    for side, labels in ticks:
        step = math.ceil(len(labels) / (6 if side is axes.xaxis else 12))
        side.set_ticks(range(0, len(labels), step), labels[::step], fontsize=8)
    axes.set(title=title, xlabel=axis.name)


def _short(setting: Any) -> str:
    return f"{setting:.3g}" if isinstance(setting, float) else value(setting)
