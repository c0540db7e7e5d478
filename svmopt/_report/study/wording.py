"""The sentences that the summary, the table's caption and the page share."""

from collections.abc import Iterator
from typing import Any

from svmopt._bench.study.findings import Block, Findings
from svmopt._bench.study.significance import LEVEL, Ranking
from svmopt._report.bench.wording import counted, power

# Below this many data sets, the χ² distribution only roughly fits Friedman's statistic.
_FEW_FOR_FRIEDMAN = 10


def capitalised(words: str) -> str:
    return words[0].upper() + words[1:]


def score_name(findings: Findings) -> str:
    return capitalised(findings.metric.words) + " (%)" * findings.metric.is_share


def noise_name(findings: Findings, block: Block) -> str:
    """Nothing, in a study without noise."""
    has_noise = any(findings.manifest.label_noise)
    return f"{100 * block.label_noise:g}% label noise" if has_noise else ""


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def listed(settings: dict[str, Any]) -> str:
    """As in "C = 0.1, 1; kernel = rbf"."""

    def values(given: Any) -> str:
        items = given if isinstance(given, list) else [given]
        return ", ".join(f"{item:.6g}" if isinstance(item, float) else str(item) for item in items)

    return "; ".join(f"{name} = {values(given)}" for name, given in settings.items())


def caption(findings: Findings) -> str:
    manifest, protocol = findings.manifest, findings.manifest.protocol
    fixed = [name for name, entry in manifest.data.items() if entry["folds"] == 1]
    repeats = f"{manifest.repeats} repeats" if manifest.repeats > 1 else ""
    folds = " of ".join(filter(None, (repeats, f"{protocol['outer']} outer folds")))
    on_test = f"on the fixed test data{repeats and f', over {repeats}'}"
    if len(fixed) == len(manifest.data):
        basis = f" {on_test}"
    else:
        basis = f", mean ± standard deviation over {folds}"
        basis += f" ({', '.join(fixed)}: {on_test})" * bool(fixed)
    sentences = [f"{score_name(findings)}{basis}."]
    if any(len(v) > 1 for method in manifest.methods.values() for v in method["searched"].values()):
        sentences.append(
            f"Settings are chosen by {protocol['inner']}-fold cross-validation within each "
            "training set."
        )
    if any(manifest.label_noise):
        sentences.append("Noise is in the training labels only.")
    if not all(cell.certified for cell in findings.cells if cell.mean is not None):
        sentences.append("A dagger marks a score that rests on a fit which is not certified.")
    elif findings.certified:
        sentences.append(f"Every fit is certified to a relative gap of {power(protocol['tol'])}.")
    if not all(cell.mean is not None for cell in findings.cells):
        sentences.append("A dash marks a method that has no score on some fold.")
    return " ".join(sentences)


def verdict(findings: Findings, block: Block) -> Iterator[str]:
    """What the tests allow one to conclude."""
    if (ranking := block.ranking) is None:
        lack = "one method" if len(findings.methods) == 1 else "no data set with every score"
        yield f"There is {lack}, so nothing is ranked or tested."
        return
    count = len(ranking.data)
    if count < len(block.lines):
        yield f"Ranks and tests are of the {counted(count, 'data set')} with every score."
    if friedman := ranking.friedman:
        rough = f", which is rough below {_FEW_FOR_FRIEDMAN} data sets" * (
            count < _FEW_FOR_FRIEDMAN
        )
        yield f"Friedman's test: χ² = {friedman['statistic']:.2f}, p = {friedman['p']:.2g}{rough}."
    yield _conclusion(ranking)


def brief_verdict(ranking: Ranking | None) -> str:
    if ranking is None:
        return ""
    friedman = [f"Friedman p = {ranking.friedman['p']:.2g}."] if ranking.friedman else []
    is_too_few = len(ranking.data) < ranking.data_needed
    return " ".join(friedman + ["Too few data sets to tell methods apart."] * is_too_few)


def _conclusion(ranking: Ranking) -> str:
    test = f"Wilcoxon's test with Holm's correction at the {LEVEL:.0%} level"
    if (count := len(ranking.data)) < ranking.data_needed:
        return (
            f"There are too few data sets to conclude anything: {test} needs at least "
            f"{ranking.data_needed} to tell any two of {len(ranking.ranks)} methods apart, and "
            f"has {count}."
        )
    if len(ranking.ranks) > 2 and not (ranking.friedman and ranking.friedman["p"] < LEVEL):
        return (
            f"The ranks show no difference at the {LEVEL:.0%} level, so no pair is said to differ."
        )
    names = ranking.best_first
    beaten = {
        name: [
            other for other in names if other != name and ranking.pair(name, other).better == name
        ]
        for name in names
    }
    ahead = [f"{name} is better than {', '.join(own)}" for name, own in beaten.items() if own]
    return f"By {test}, {'; '.join(ahead) or 'no two methods are shown to differ'}."
