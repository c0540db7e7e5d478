"""The results table, laid out once, and written as text, as LaTeX and by the page."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from svmopt._bench.study.findings import Block, Cell, Findings
from svmopt._model.metrics import Metric
from svmopt._report import terminal
from svmopt._report.bench.wording import counted, duration
from svmopt._report.page.latex import escaped
from svmopt._report.study.wording import brief_verdict, caption, noise_name, p_value, verdict
from svmopt._report.sweep.measures import ABSENT

SPARSITY = {"support_vectors": "Support vectors", "nonzero_weights": "Non-zero weights"}
# The characters across an article's page, at each size of type and gap between columns in points.
_SIZES = ((68, "small", 6), (80, "footnotesize", 4), (math.inf, "scriptsize", 2))
_MOST_STACKED = 32  # lines, which then fill a page
_PREVIEW = r"""% Put this in a paper with \input and \usepackage{booktabs}. It also compiles alone.
\ifdefined\endtable\else
  \documentclass{article}\usepackage{booktabs}\pagestyle{empty}
  \def\svmoptend{\end{document}}\begin{document}
\fi"""


@dataclass(frozen=True)
class Entry:
    value: str
    spread: str = ""
    is_best: bool = False
    is_uncertified: bool = False

    def __str__(self) -> str:
        marks = " *" * self.is_best + " †" * self.is_uncertified
        return f"{self.value}{self.spread and ' ± '}{self.spread}{marks}"


Line = tuple[str, list[Entry]]


@dataclass(frozen=True)
class Part:
    """The lines of one level of noise: a line for each data set, and those that sum them up."""

    title: str
    body: list[Line]
    footer: list[Line]


def parts_of(findings: Findings) -> list[Part]:
    return [
        Part(
            noise_name(findings, block),
            [_scores(name, line, findings.metric) for name, line in block.lines.items()],
            list(_footer(block, findings.methods)),
        )
        for block in findings.blocks
    ]


def _scores(name: str, line: Sequence[Cell], metric: Metric) -> Line:
    """Percentages, or else four digits of the least mean, with any power of ten in the name."""
    means = [cell.mean for cell in line if cell.mean is not None]
    best = (min if metric.is_loss else max)(means) if len(means) > 1 else math.nan
    factor, places = 100.0, 2
    if not metric.is_share:
        power = math.floor(math.log10(min((abs(mean) for mean in means if mean), default=1)))
        factor, places = 1, min(max(3 - power, 0), 4)
        if not -2 <= power <= 4:
            name, factor, places = f"{name} (×1e{power})", 10.0**-power, 3
    return name, [
        Entry(
            ABSENT if cell.mean is None else f"{factor * cell.mean:.{places}f}",
            "" if cell.std is None else f"{factor * cell.std:.{places}f}",
            cell.mean is not None and math.isclose(cell.mean, best, rel_tol=1e-12),
            cell.mean is not None and not cell.certified,
        )
        for cell in line
    ]


def _footer(block: Block, methods: Sequence[str]) -> Iterator[Line]:
    if ranking := block.ranking:
        leader, ranks = ranking.best_first[0], ranking.ranks
        yield "Mean rank", [Entry(f"{r:.2f}", is_best=r == ranks[leader]) for r in ranks.values()]
        pairs = (None if name == leader else ranking.pair(leader, name) for name in methods)
        yield "Holm p against best", [Entry(p_value(p.holm_p) if p else ABSENT) for p in pairs]
    shown: list[list[Entry]] = [[Entry(ABSENT)] * len(methods)]
    for measure, words in SPARSITY.items():
        entries = [Entry(percent(share)) for share in block.overall(measure)]
        # Under a kernel the two are mostly the same.
        if entries not in shown:
            yield f"{words} (%)", entries
        shown.append(entries)
    yield "Time of a fit", [Entry(duration(seconds)) for seconds in block.overall("seconds")]


def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{100 * share:.1f}"


def summary(findings: Findings) -> str:
    manifest = findings.manifest
    counts = (
        f"{counted(len(manifest.methods), 'method')}, {counted(len(manifest.data), 'data set')}"
    )
    legend = caption(findings) + " A star marks the best." * (len(manifest.methods) > 1)
    paragraphs = [f"{manifest.title}: {counts}\n{_wrapped(legend)}"]
    for part, block in zip(parts_of(findings), findings.blocks, strict=True):
        lines = [(name, *entries) for name, entries in (*part.body, ("", []), *part.footer)]
        paragraphs.append(terminal.table(lines, [part.title, *findings.methods]))
        paragraphs.append("\n".join(map(_wrapped, verdict(findings, block))))
    return terminal.printable("\n\n".join(paragraphs))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def latex(findings: Findings) -> str:
    parts, methods = parts_of(findings), findings.methods

    def across(text: str) -> list[str]:
        line = rf"\multicolumn{{{len(methods) + 1}}}{{l}}{{\emph{{{escaped(text)}}}}} \\"
        return [line] if text else []

    header = ("Data set", [Entry(name) for name in methods])
    lines = [header, *(line for part in parts for line in (*part.body, *part.footer))]
    is_stacked = _width(lines) > _SIZES[1][0] and len(lines) <= _MOST_STACKED
    width = _width([each for line in lines for each in _stacked(line)] if is_stacked else lines)
    size, gap = next((size, gap) for most, size, gap in _SIZES if width <= most)

    def rows(own: Sequence[Line]) -> Iterator[str]:
        return (_row(*each) for line in own for each in (_stacked(line) if is_stacked else [line]))

    body = []
    for part, block in zip(parts, findings.blocks, strict=True):
        body += [r"\midrule", *across(part.title), *rows(part.body)]
        body += [r"\midrule", *rows(part.footer), *across(brief_verdict(block.ranking))]
    text = f"{caption(findings)} The best of each row is in bold."
    return "\n".join(
        [
            _PREVIEW,
            r"\begin{table}[tbp]",
            r"\centering",
            rf"\caption{{{escaped(text)}}}",
            r"\label{tab:study}",
            rf"\medskip\{size}\setlength{{\tabcolsep}}{{{gap}pt}}",
            rf"\begin{{tabular}}{{l{'c' * len(methods)}}}",
            r"\toprule",
            _row(*header),
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
            "\\csname svmoptend\\endcsname\n",
        ]
    )


def _width(lines: Sequence[Line]) -> int:
    columns = zip(*([name, *(e.value + e.spread for e in own)] for name, own in lines), strict=True)
    return sum(max(map(len, column)) + 2 for column in columns)


def _stacked(line: Line) -> list[Line]:
    """The line with its deviations on a line of their own, for a table that is too wide."""
    name, entries = line
    if not any(entry.spread for entry in entries):
        return [line]
    means = [replace(entry, spread="") for entry in entries]
    return [(name, means), ("", [Entry("", entry.spread) for entry in entries])]


def _row(name: str, entries: Sequence[Entry]) -> str:
    cells = map(_latex_entry, entries)
    # The \\ or the rule above would take a leading [ or * for its own.
    return " & ".join(["{}" * name.startswith(("[", "*")) + escaped(name), *cells]) + r" \\"


def _latex_entry(entry: Entry) -> str:
    value = escaped(entry.value.replace("-", "−", entry.value.startswith("-")))
    value = rf"\textbf{{{value}}}" if entry.is_best else value
    spread = entry.spread and rf"\,{{\scriptsize$\pm$\,{entry.spread}}}"
    return value + spread + r"$^\dagger$" * entry.is_uncertified
