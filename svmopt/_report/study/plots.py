"""A study's figures, at the width of a paper's text."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from svmopt._bench.study.findings import Cell, Findings
from svmopt._bench.study.significance import Ranking
from svmopt._report.bench.wording import counted, duration
from svmopt._report.figure import MARKERS, colour_of, drawing, shortened
from svmopt._report.study.table import SPARSITY
from svmopt._report.study.wording import noise_name, score_name

NAMES = ("scores", "critical-difference", "costs")
_WIDTH = 7.5
_MOST_PANELS = 48
_LONGEST_NAME = 24


def figures_of(findings: Findings) -> dict[str, Figure]:
    """Those that have something to show, by the names of their files."""
    drawn = (_scores(findings), _critical_difference(findings), _costs(findings))
    return {name: figure for name, figure in zip(NAMES, drawn, strict=True) if figure}


def _scores(findings: Findings) -> Figure | None:
    """A panel for each data set: the methods in rows or, with levels of noise, as curves."""
    if all(cell.mean is None for cell in findings.cells):
        return None
    names, blocks = (
        list(findings.manifest.data),
        sorted(findings.blocks, key=lambda b: b.label_noise),
    )
    count, methods = min(len(names), _MOST_PANELS), findings.methods
    columns = min(count, 2 if count == 4 else 3)
    rows, has_curves = math.ceil(count / columns), len(blocks) > 1
    height = 2.2 if has_curves else 0.75 + 0.25 * len(methods)
    with drawing(_WIDTH, rows * height + 0.5 + 0.4 * has_curves) as figure:
        for place, name in enumerate(names[:count]):
            axes = figure.add_subplot(rows, columns, place + 1)
            axes.set_title(shortened(name, 72 // columns), fontsize=10)
            for k, marker in zip(range(len(methods)), cycle(MARKERS)):
                means, spreads = _figures([b.lines[name][k] for b in blocks], findings)
                style: dict[str, Any] = {
                    "color": colour_of(k),
                    "marker": marker,
                    "markersize": 5,
                    "capsize": 2,
                }
                if has_curves:
                    levels = [100 * block.label_noise for block in blocks]
                    shift = (
                        (k - (len(methods) - 1) / 2) * (levels[-1] - levels[0]) / 20 / len(methods)
                    )
                    axes.errorbar(np.add(levels, shift), means, spreads, elinewidth=0.7, **style)
                    axes.set_xticks(levels, [f"{level:g}" for level in levels])
                else:
                    axes.errorbar(means, [k], xerr=spreads, **style)
            (axes.yaxis if has_curves else axes.xaxis).set_major_locator(MaxNLocator(6 - columns))
            axes.ticklabel_format(
                axis="y" if has_curves else "x", scilimits=(-2, 5), useOffset=False
            )
            if findings.metric.is_share and has_curves:
                axes.set_ybound(*np.clip(axes.get_ybound(), -0.5, 100.5))
            elif findings.metric.is_share:
                axes.set_xbound(*np.clip(axes.get_xbound(), -0.5, 100.5))
            if not has_curves:
                _label_rows(axes, methods, place % columns == 0)
        label = score_name(findings)
        label += f", on the first {count} data sets" * (count < len(names))
        if has_curves:
            figure.supylabel(label, fontsize=11)
            figure.supxlabel("Label noise (%)", fontsize=11)
            labels = [shortened(name, _LONGEST_NAME) for name in methods]
            handles = [bars[0] for bars in axes.containers]
            figure.legend(handles, labels, loc="outside upper center", ncols=4)
        else:
            noise = noise_name(findings, blocks[0])
            figure.supxlabel(label + (noise and f", with {noise}"), fontsize=11)
    return figure


def _figures(cells: Sequence[Cell], findings: Findings) -> np.ndarray:
    """The means and the deviations, with NaN for one that is missing."""
    factor = 100 if findings.metric.is_share else 1
    return factor * np.array([(cell.mean, cell.std) for cell in cells], dtype=float).T


def _label_rows(axes: Axes, methods: Sequence[str], is_named: bool) -> None:
    labels = [shortened(name, _LONGEST_NAME) * is_named for name in methods]
    axes.set_yticks(range(len(methods)), labels)
    axes.set_ylim(len(methods) - 0.4, -0.6)
    axes.grid(axis="x", color="0.92")
    axes.set_axisbelow(True)


def _critical_difference(findings: Findings) -> Figure | None:
    ranked = [(block, block.ranking) for block in findings.blocks if block.ranking]
    if not ranked:
        return None
    lines = [len(r.groups()) / 2 + math.ceil(len(r.ranks) / 2) + 4 for _, r in ranked]
    with drawing(_WIDTH, 0.24 * sum(lines)) as figure:
        panels = figure.subplots(len(ranked), squeeze=False, height_ratios=lines)[:, 0]
        for axes, (block, ranking) in zip(panels, ranked, strict=True):
            _draw_ranks(axes, ranking)
            count, noise = len(ranking.data), noise_name(findings, block)
            title = f"Mean rank over {counted(count, 'data set')}{noise and f', with {noise}'}"
            too_few = ": too few to tell methods apart" * (count < ranking.data_needed)
            axes.set_title(title + too_few, fontsize=10)
    return figure


def _draw_ranks(axes: Axes, ranking: Ranking) -> None:
    """Each method hangs from its mean rank. A bar joins methods of which no two differ."""
    names, ranks, groups = ranking.best_first, ranking.ranks, ranking.groups()
    count, half = len(names), math.ceil(len(names) / 2)
    margin, top = (count - 1) / 25, len(groups) / 2 + 1
    for place, name in enumerate(names):
        is_left = place < half
        depth = top + (place if is_left else count - 1 - place)
        end = 1 - margin if is_left else count + margin
        colour = colour_of(list(ranks).index(name))
        corners = [ranks[name], ranks[name], end], [0, depth, depth]
        axes.plot(*corners, color=colour, linewidth=1.2, clip_on=False)
        axes.annotate(
            f"{shortened(name, _LONGEST_NAME)} ({ranks[name]:.2f})",
            (end, depth),
            (-4 if is_left else 4, 0),
            textcoords="offset points",
            ha="right" if is_left else "left",
            va="center",
            annotation_clip=False,
        )
    for level, group in enumerate(groups, start=1):
        ends = ranks[group[0]] - margin / 3, ranks[group[-1]] + margin / 3
        axes.plot(ends, [level / 2] * 2, "k", linewidth=3.5, solid_capstyle="round", clip_on=False)
    axes.set(xlim=(1 - margin, count + margin), ylim=(top + half - 0.5, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, math.ceil(count / 15)))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))


def _costs(findings: Findings) -> Figure | None:
    """Sparsity and time, with a dot for each data set."""
    titles = {name: f"{words} (%)" for name, words in SPARSITY.items()} | {
        "seconds": "Time of a fit"
    }
    cells, methods = findings.cells, findings.methods
    measures = [name for name in titles if any(getattr(cell, name) for cell in cells)]
    # Under a kernel the first two are mostly the same.
    if all(cell.nonzero_weights == cell.support_vectors for cell in cells):
        measures = [name for name in measures if name != "nonzero_weights"]
    if not measures:
        return None
    with drawing(_WIDTH, 0.9 + 0.3 * len(methods)) as figure:
        panels = figure.subplots(1, len(measures), squeeze=False)[0]
        for axes, measure in zip(panels, measures, strict=True):
            for k, method in enumerate(methods):
                own = [getattr(cell, measure) for cell in cells if cell.method == method]
                values = np.array(own, dtype=float) * (1 if measure == "seconds" else 100)
                axes.plot(
                    values, [k] * len(own), "o", color=colour_of(k), alpha=0.55, clip_on=False
                )
            axes.set_xlabel(titles[measure])
            _label_rows(axes, methods, axes is panels[0])
            if measure == "seconds":
                _time_axis(axes)
            else:
                axes.set_xlim(0, max(100, axes.dataLim.x1))
    return figure


def _time_axis(axes: Axes) -> None:
    """Whole powers of ten, of which at most four are named."""
    low, high = math.floor(math.log10(axes.dataLim.x0)), math.ceil(math.log10(axes.dataLim.x1))
    powers = 10.0 ** np.arange(low, high + 1, math.ceil((high - low + 1) / 3))
    axes.set(xscale="log", xlim=(10.0**low, 10.0 ** max(high, low + 1)))
    axes.set_xticks(powers, [duration(power).replace(".0 ", " ") for power in powers])
    axes.xaxis.set_minor_formatter(NullFormatter())
