"""A model within a view, as lines and regions that the page can draw."""

from collections.abc import Mapping
from itertools import starmap
from typing import Any

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import gaussian_filter

from svmopt._notation.writing import show
from svmopt._report.pictures.scene import Scene

View = tuple[float, float, float, float]

_COLUMNS, _ROWS = 112, 84
_LEVELS = 9


def outlines(scene: Scene, view: View, own: Mapping[str, Any]) -> dict[str, Any]:
    """`boundary` and `margins` are lists of lines. A region has a class's `label`, and `rings`.

    A model of one feature is drawn as a curve. `own` has the bound data of the samples in view.
    """
    predictor, features = scene.predictor, scene.setup.dataset.n_features
    drawn: dict[str, Any] = {"boundary": [], "margins": [], "regions": [], "remark": ""}
    if predictor is None or features > 2 or not own.keys() >= predictor.needs.keys():
        return drawn
    across, up = np.linspace(*view[:2], _COLUMNS), np.linspace(*view[2:], _ROWS)
    places = np.dstack(np.meshgrid(across, up)).reshape(-1, 2) if features == 2 else across[:, None]
    bound = {name: np.array([own[name]] * len(places)) for name in predictor.needs}
    scores = predictor.scores(places, bound)
    if values := ", ".join(f"{show(name)} = {own[name]}" for name in bound):
        drawn["remark"] = f"Drawn for {values}, as at the chosen point."
    if features == 2:
        return drawn | _in_plane(scene, across, up, scores)
    heights = scores.reshape(_COLUMNS, -1)[:, 0]
    if predictor.task == "ranking" and not scene.is_flat:
        heights = np.polyval(np.polyfit(scene.scores[:, 0], scene.values, 1), heights)
        drawn["remark"] = "Only the order counts, so the score is stretched to the targets."
    curve = np.column_stack([across, heights])
    tube = [np.add(curve, [0, level]) for level in scene.levels if level]
    return drawn | {"boundary": [curve], "margins": tube}


def _in_plane(
    scene: Scene, across: np.ndarray, up: np.ndarray, scores: np.ndarray
) -> dict[str, Any]:
    def contours(values: np.ndarray) -> Any:
        return contour_generator(across, up, values.reshape(_ROWS, _COLUMNS))

    def lines(values: np.ndarray, levels: Any) -> list[np.ndarray]:
        return [line for level in levels for line in contours(values).lines(level)]

    def region(group: int, depth: np.ndarray) -> dict[str, Any]:
        polygons = zip(*contours(depth).filled(0, np.inf), strict=True)
        rings = [ring for points, ends in polygons for ring in np.split(points, ends[1:-1])]
        return {"label": scene.classes and scene.classes.labels[group], "rings": rings}

    assert scene.predictor
    task = scene.predictor.task
    if task == "ranking" or (task == "regression" and scene.classes is None):
        levels = np.linspace(scores.min(), scores.max(), _LEVELS + 2)[1:-1]
        return {"margins": lines(scores, levels), "remark": "The dashed lines are levels of f."}
    if scores.ndim == 2 or task in ("ordinal", "reject"):
        depths = _depths(scene, scores)
        boundary = [line for depth in depths.values() for line in lines(depth, [0])]
        return {"boundary": boundary, "regions": list(starmap(region, depths.items()))}
    sides = [region(1, scores), region(0, -scores)] if scene.classes else [region(0, scores)]
    margins = lines(scores, scene.margin_scores)
    return {"boundary": lines(scores, [0]), "margins": margins, "regions": sides}


def _depths(scene: Scene, scores: np.ndarray) -> dict[int, np.ndarray]:
    """For each class, values that are positive where it is predicted, and smooth at that edge."""
    assert scene.predictor
    winners, cuts = scene.groups_at(scores), scene.predictor.thresholds
    groups = np.unique(winners[winners >= 0]).tolist()
    if cuts is not None:
        ends = [scores.min() - 1, *cuts, scores.max() + 1]
        return {k: np.minimum(scores - ends[k], ends[k + 1] - scores) for k in groups}
    if scores.ndim == 2 and scene.predictor.strategy != "ovo":
        return {k: scores[:, k] - np.delete(scores, k, axis=1).max(axis=1) for k in groups}
    # A vote has no such values, so a blur takes the grid's steps out of its outline.
    inside = {k: np.where(winners == k, 1.0, -1.0).reshape(_ROWS, _COLUMNS) for k in groups}
    return {k: gaussian_filter(signs, 1.5) for k, signs in inside.items()}
