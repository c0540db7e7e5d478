"""Whether methods differ over data sets: Friedman's test, then Wilcoxon's on each pair."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

LEVEL = 0.05


@dataclass(frozen=True)
class Pair:
    """Two methods, with the data sets that the first `wins`, `ties` and `losses`.

    `better` names one of them if both Friedman's test and the corrected `holm_p` are significant.
    """

    first: str
    second: str
    wins: int
    ties: int
    losses: int
    p: float
    holm_p: float
    better: str | None


@dataclass(frozen=True)
class Ranking:
    """The methods over those `data` sets on which all have a score. The best rank is 1.

    friedman: its `statistic` and `p`, for three methods or more that are not tied throughout.
    critical_difference: Nemenyi's, between mean ranks.
    data_needed: with fewer data sets no pair can differ, whatever the scores.
    """

    label_noise: float
    data: list[str]
    ranks: dict[str, float]
    friedman: dict[str, float] | None
    pairs: list[Pair]
    critical_difference: float
    data_needed: int

    @property
    def best_first(self) -> list[str]:
        return sorted(self.ranks, key=self.ranks.__getitem__)

    def pair(self, one: str, other: str) -> Pair:
        return next(pair for pair in self.pairs if {pair.first, pair.second} == {one, other})

    def groups(self) -> list[list[str]]:
        """The longest runs of neighbours in rank of which no two differ."""
        names, runs, last = self.best_first, [], 0
        differing = [{pair.first, pair.second} for pair in self.pairs if pair.better]
        for start in range(len(names)):
            ends = range(start + 1, len(names) + 1)
            end = max(e for e in ends if not any(p <= set(names[start:e]) for p in differing))
            if end > max(last, start + 1):
                runs.append(names[start:end])
            last = end
        return runs


def ranks_of(losses: np.ndarray) -> np.ndarray:
    """Along the last axis, from 1 for the least. Ties share the mean of their ranks."""
    return np.asarray(stats.rankdata(_rounded(losses), axis=-1))


def ranking(
    label_noise: float, methods: Sequence[str], data: Sequence[str], losses: np.ndarray
) -> Ranking:
    """`losses` has a row for each data set and a column for each method, and less is better."""
    count, ranks = len(methods), ranks_of(losses)
    friedman = None
    if count > 2 and np.ptp(ranks, axis=1).any():
        statistic, p = stats.friedmanchisquare(*ranks.T)
        friedman = {"statistic": float(statistic), "p": float(p)}
    may_differ = count == 2 or (friedman is not None and friedman["p"] < LEVEL)
    places = list(combinations(range(count), 2))
    leads = [
        _rounded(losses[:, b] - losses[:, a], 9) * (ranks[:, a] != ranks[:, b]) for a, b in places
    ]
    raw = [_wilcoxon(lead) for lead in leads]
    pairs = [
        Pair(
            methods[a],
            methods[b],
            wins=int(np.sum(lead > 0)),
            ties=int(np.sum(lead == 0)),
            losses=int(np.sum(lead < 0)),
            p=p,
            holm_p=corrected,
            better=methods[a if _is_ahead(lead) else b]
            if may_differ and corrected < LEVEL
            else None,
        )
        for (a, b), lead, p, corrected in zip(places, leads, raw, holm(raw), strict=True)
    ]
    spread = math.sqrt(count * (count + 1) / (12 * len(data)))
    return Ranking(
        label_noise,
        list(data),
        dict(zip(methods, ranks.mean(axis=0).tolist(), strict=True)),
        friedman,
        pairs,
        critical_difference=float(stats.studentized_range.ppf(1 - LEVEL, count, np.inf)) * spread,
        # Winning on all of N data sets has p = 2/2ᴺ, which Holm multiplies by the count of pairs.
        data_needed=math.floor(math.log2(2 * len(pairs) / LEVEL)) + 1,
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values, kind="stable")
    stepped = np.take(p_values, order) * np.arange(len(order), 0, -1)
    return list(np.minimum(np.maximum.accumulate(stepped), 1)[np.argsort(order)].tolist())


def _is_ahead(leads: np.ndarray) -> bool:
    """Whether the signed ranks, which Wilcoxon's test weighs, favour the first method."""
    decided = leads[leads != 0]
    return bool(np.sign(decided) @ stats.rankdata(abs(decided)) > 0)


def _wilcoxon(leads: np.ndarray) -> float:
    if np.count_nonzero(leads) < 2:
        return 1.0
    with warnings.catch_warnings():
        # Older releases of SciPy warn of ties in a small sample.
        warnings.simplefilter("ignore")
        return float(stats.wilcoxon(leads).pvalue)


def _rounded(values: np.ndarray, digits: int = 12) -> np.ndarray:
    """Equal means may differ in the last digit, by the order of a sum."""
    return np.asarray(np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values))
