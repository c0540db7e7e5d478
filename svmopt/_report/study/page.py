"""report.html: one file with no script, which loads nothing else."""

from collections import Counter
from collections.abc import Mapping

from svmopt._bench.study.findings import Findings
from svmopt._model.metrics import METRICS
from svmopt._report.bench.page import data_url
from svmopt._report.bench.wording import counted, duration
from svmopt._report.page.html import render
from svmopt._report.study import table, wording
from svmopt._report.sweep.measures import score


def report_page(findings: Findings, pictures: Mapping[str, bytes]) -> str:
    """`pictures` are the figures as SVG, by name."""
    return render(
        "study.html",
        findings=findings,
        run=findings.manifest,
        blocks=list(zip(findings.blocks, table.parts_of(findings), strict=True)),
        caveats=list(findings.caveats()),
        pictures={name: data_url(svg) for name, svg in pictures.items()},
        chosen=_chosen(findings),
        machines=sorted({row.machine for row in findings.rows if row.machine}),
        metrics=METRICS,
        wording=wording,
        table=table,
        score=score,
        counted=counted,
        duration=duration,
    )


def _chosen(findings: Findings) -> dict[tuple[str, str, float], str]:
    """For each cell, the setting that the searches chose most often."""
    counts: dict[tuple[str, str, float], Counter[str]] = {}
    for row in (row for row in findings.rows if row.settings):
        searched = findings.manifest.methods[row.method]["searched"]
        varied = {name: value for name, value in row.settings.items() if searched[name][1:]}
        own = counts.setdefault((row.method, row.data, row.label_noise), Counter())
        own[wording.listed(varied)] += 1
    return {
        cell: f"{setting} ({count} of {own.total()})"
        for cell, own in counts.items()
        for setting, count in own.most_common(1)
        if setting
    }
