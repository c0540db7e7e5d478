"""Run a job as often as the suite says, and sum up these trials as a row."""

import json
from collections.abc import Callable
from dataclasses import replace
from statistics import median
from typing import Any

from svmopt._bench.jobs import Entrant, Job, Settings
from svmopt._bench.rows import SUCCESSES, UNSUPPORTED, ResultRow
from svmopt._bench.runner import Runner
from svmopt._bench.solving.machine import machine
from svmopt._bench.solving.process import SolverProcess
from svmopt._bench.solving.trials import Columns, TimedSolve
from svmopt._errors import UnsupportedError

_GRACE_SECONDS = 0.5  # for a solver that stops at its own time limit to hand over what it has
_LOADING_SECONDS = 600.0
_LONGEST_NOTE = 500
_MEDIANS = ("seconds", "cpu_seconds", "build_seconds", "certify_seconds")


class JobRunner(Runner):
    """Solves one job at a time. Its process is kept until a solver ends it or is stopped."""

    def __init__(self, settings: Settings, most_samples: int) -> None:
        self._settings, self._most_samples = settings, most_samples
        self._process: SolverProcess | None = None
        self._loaded: dict[str, tuple[Entrant, dict[str, str]]] = {}

    def versions(self, entrant: Entrant) -> dict[str, str]:
        """This loads the entrant, if need be."""
        if self._process is None or self._process.pid is None:
            self.close()
            self._process, self._loaded = SolverProcess(self._settings.threads), {}
        if self._loaded.get(entrant.name, [None])[0] != entrant:
            arguments = (entrant, self._settings, self._most_samples)
            reply = self._own_step(TimedSolve.load, *arguments, least_seconds=_LOADING_SECONDS)
            if "status" in reply:
                raise UnsupportedError(f"{entrant.name} cannot run. {reply['note']}")
            self._loaded[entrant.name] = entrant, reply["versions"]
        return self._loaded[entrant.name][1]

    def crashed(self, job: Job, note: str) -> ResultRow:
        return replace(row_of(job, [{"status": "crashed", "note": note}]), machine="")

    def _row(self, job: Job, samples: bytes) -> ResultRow:
        """With median times. The first trial that fails is reported alone."""
        trials = [self._trial(job, samples)]
        while len(trials) < job.settings.repeats and trials[-1]["status"] in SUCCESSES:
            trials.append(self._trial(job, samples))
        return row_of(job, trials)

    def close(self) -> None:
        if self._process is not None:
            self._process.stop()

    def _trial(self, job: Job, samples: bytes) -> Columns:
        wants_warm = job.settings.warm_start and job.problem.earlier is not None
        is_warm = wants_warm and "status" not in self._solved(job, samples, is_lead_in=True)
        trial = self._solved(job, samples, is_warm=is_warm)
        if "status" not in trial:
            trial |= self._own_step(TimedSolve.certify)
            if trial["seconds"] > job.settings.time_limit:
                trial["status"] = "time_limit"
        if wants_warm and not is_warm and trial["status"] != UNSUPPORTED:
            cold = "It started cold, with no answer at the parameters before."
            trial["note"] = f"{trial.get('note', '')} {cold}"
        return trial

    def _solved(
        self, job: Job, samples: bytes, is_lead_in: bool = False, is_warm: bool = False
    ) -> Columns:
        self.versions(job.entrant)  # a lead-in may have ended the process
        settings = job.settings
        built = self._own_step(TimedSolve.receive, job, samples) or self._own_step(
            TimedSolve.build, is_lead_in
        )
        if "status" in built:
            return built
        process, limit = self._process, settings.time_limit + _GRACE_SECONDS
        assert process is not None
        solved = process.take(
            TimedSolve.solve, is_warm, seconds=limit, megabytes=settings.memory_limit
        )
        # Sampling from outside misses a brief peak, and the process's own figure its subprocesses.
        peak_mb = max(solved.get("peak_mb") or 0.0, process.peak_mb)
        over = {"status": "memory_limit"} if peak_mb > settings.memory_limit else {}
        return built | {"seconds": process.seconds} | solved | {"peak_mb": peak_mb} | over

    def _own_step(
        self,
        step: Callable[..., Columns],
        *arguments: Any,
        least_seconds: float = Settings.time_limit,
    ) -> Columns:
        """Take a step that is svmopt's work, under limits no tighter than the defaults."""
        assert self._process is not None
        seconds = max(self._settings.time_limit, least_seconds)
        megabytes = max(self._settings.memory_limit, Settings.memory_limit)
        reply = self._process.take(step, *arguments, seconds=seconds, megabytes=megabytes)
        if step in (TimedSolve.build, TimedSolve.certify) and self._process.pid is None:
            reply["note"] = (
                f"{reply.get('note', '')} That was in svmopt's own step, {step.__name__}."
            )
        return reply


def row_of(job: Job, trials: list[Columns]) -> ResultRow:
    last = dict(trials[-1])
    status, success = last["status"], last["status"] in SUCCESSES
    last["note"] = " ".join(last.get("note", "").split())[:_LONGEST_NOTE]
    if status == UNSUPPORTED:
        return ResultRow(**job.columns, status=status, note=last["note"], machine=machine())
    if "options" in last:
        last["solver_options"] = json.dumps(last.pop("options"), ensure_ascii=False, default=str)
    if success:
        times = [trial["seconds"] for trial in trials]
        last |= {name: median(trial[name] for trial in trials) for name in _MEDIANS}
        last |= {"min_seconds": min(times), "max_seconds": max(times)}
        last["peak_mb"] = max(trial["peak_mb"] for trial in trials)
    return ResultRow(
        **job.columns,
        **last,
        certified=status == "optimal",
        success=success,
        charged_seconds=last["seconds"] if success else job.settings.time_limit,
        repeats=len(trials),
        machine=machine(),
    )
