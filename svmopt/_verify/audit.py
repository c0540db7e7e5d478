"""Certify an answer on each problem of a setup, and report as a solve does."""

import math
import time
from dataclasses import replace

from svmopt._certify import Certificate
from svmopt._errors import Code, Diagnosis
from svmopt._fitting import Fit, Options, Setup, Stopwatch, Subproblem
from svmopt._model import Conclusion, Solution, conclude, joined
from svmopt._verify.answers import ExternalSolution, LazyFit, ProblemSettings
from svmopt._verify.completion import complete


def audit(
    setup: Setup,
    answer: ExternalSolution,
    stated: ProblemSettings,
    options: Options,
    side: str | None,
) -> Solution:
    """Complete and certify the answer to each subproblem, and join the conclusions.

    `options` are for the solve that completes an answer, if one is needed.
    """
    setup, doubts = answer.bound(setup, stated)
    warnings = [Diagnosis(Code.MISMATCH, doubt) for doubt in doubts]
    watch = Stopwatch(options.time_limit)
    conclusions = [
        _audited(part, subproblem, answer, replace(options, time_limit=watch.remaining), side)
        for part, subproblem in setup.programs()
    ]
    solution = joined(setup, conclusions, options.tol)
    if answer.caveat and not solution.certified:
        warnings.append(Diagnosis(Code.MISMATCH, answer.caveat))
    completed = {n: how for c in conclusions for n, how in (c.solution.completed or {}).items()}
    return replace(solution, completed=completed, warnings=[*warnings, *solution.warnings])


def _audited(
    setup: Setup,
    subproblem: Subproblem,
    answer: ExternalSolution,
    options: Options,
    side: str | None,
) -> Conclusion:
    optimum, started = LazyFit(setup.derivation, subproblem.binding, options), time.perf_counter()
    claim = answer.claim(setup, subproblem, optimum)
    completion = complete(claim.point, optimum)
    certificate, warnings = completion.certificate, claim.warnings
    if claim.defect > options.tol:
        certificate = _with_defect(certificate, claim.defect, side)
        missed = f"x misses Ax = b of the exported problem, by {claim.defect:.1e}."
        warnings += (Diagnosis(Code.FAULTY_ANSWER, missed),)
    if not math.isfinite(certificate.primal_objective - certificate.dual_objective):
        overflow = "An objective has no finite value here. Are the numbers far too large?"
        warnings += (Diagnosis(Code.FAULTY_ANSWER, overflow),)
    seconds = {"build": 0.0, "solve": 0.0, **(optimum.solved.seconds if optimum.solved else {})}
    seconds["certify"] = time.perf_counter() - started - seconds["build"] - seconds["solve"]
    outcome = Fit(
        "optimal" if certificate.certified else "inaccurate",
        answer.origin,
        side or "",
        completion.point,
        certificate,
        warnings=warnings,
        seconds=seconds,
    )
    if optimum.solved and not certificate.certified:
        outcome = _excused(optimum.solved, outcome)
    conclusion = conclude(setup, subproblem, outcome, settle=False)
    completed = {} if outcome.ray else dict(completion.sources)
    return replace(
        conclusion, solution=replace(conclusion.solution, side=side, completed=completed)
    )


def _with_defect(certificate: Certificate, defect: float, side: str | None) -> Certificate:
    condition = "primal_feasibility" if side == "primal" else "dual_feasibility"
    worst = max(defect, getattr(certificate.residuals, condition))
    return replace(certificate, residuals=replace(certificate.residuals, **{condition: worst}))


def _excused(solve: Fit, outcome: Fit) -> Fit:
    """The outcome of a failed audit, given that the completing solve may itself have failed."""
    if solve.ray is not None:
        return replace(outcome, status=solve.status, ray=solve.ray)
    if solve.status == "optimal":
        return outcome
    doubt = Diagnosis(
        Code.SOLVER_FAILED,
        f"The solve that was to complete the answer ended as {solve.status.replace('_', ' ')}, so "
        "the answer may be better than it seems. Give both variables and multipliers.",
    )
    status = solve.status if solve.status == "time_limit" else outcome.status
    return replace(outcome, status=status, warnings=(*outcome.warnings, doubt))
