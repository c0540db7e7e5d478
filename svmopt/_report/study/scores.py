"""The rows of scores.csv: a fold's fields, with a column for each metric and each setting."""

from dataclasses import asdict, fields
from typing import Any

from svmopt._bench.study.record import FoldRow, StudyManifest
from svmopt._model.metrics import METRICS

_FIRST = ("method", "data", "label_noise", "repeat", "fold")
_LAST = [f.name for f in fields(FoldRow) if f.name not in (*_FIRST, "scores", "settings")]


def columns_of(manifest: StudyManifest) -> list[str]:
    settings = (name for method in manifest.methods.values() for name in method["searched"])
    further = manifest.protocol["metrics"][1:]
    return [*_FIRST, "score", *further, *dict.fromkeys(map(_column, settings)), *_LAST]


def line_of(row: FoldRow, manifest: StudyManifest) -> dict[str, Any]:
    found = asdict(row) | row.scores | {"score": row.scores.get(manifest.metric)}
    found |= {_column(name): value for name, value in row.settings.items()}
    return {name: found.get(name) for name in columns_of(manifest)}


def _column(setting: str) -> str:
    return f"setting_{setting}" if setting in (*_FIRST, "score", *_LAST, *METRICS) else setting
