"""An answer from LIBLINEAR: a model file, or a fitted LinearSVC or LinearSVR."""

from dataclasses import dataclass, replace

import numpy as np

from svmopt._algebra import FEATURE, Formulation
from svmopt._duality import variables_in
from svmopt._errors import InputError, MismatchError, OptionError, option
from svmopt._evaluate import Point, evaluate
from svmopt._fitting import Setup, Subproblem
from svmopt._model.decision import WEIGHT_INDEX, decision_parts
from svmopt._model.libsvm import LinearModel
from svmopt._verify.answers import Claim, LazyFit, ProblemSettings


@dataclass(frozen=True, eq=False)
class LinearSolution:
    """LIBLINEAR's w and b, judged in whichever formulation the user names."""

    model: LinearModel

    @property
    def origin(self) -> str:
        return self.model.origin

    @property
    def caveat(self) -> str:
        bias = "penalises the bias, and " * bool(self.model.bias)
        return (
            f"{self.origin} {bias}solves: {self.model.primal}. If the formulation is another "
            "problem, the gap measures that difference too."
        )

    def settings(self, formulation: Formulation, stated: ProblemSettings) -> ProblemSettings:
        model, own = self.model, self.model.parameters or {}
        if formulation.task != model.task:
            raise self._mismatch("it is for another kind of target")
        if stated.kernel is not None and stated.kernel.name != "linear":
            raise self._mismatch(f"it has the {stated.kernel.name} kernel")
        is_ovr = model.task == "binary" and len(model.labels) > 2
        if is_ovr and stated.multiclass == "ovo":
            raise self._mismatch("it takes the classes in pairs, and not each against the rest")
        params = {name: own[name] for name in formulation.parameters if name in own}
        params |= stated.params
        if unset := {name: 1 for name in formulation.parameters if name not in params}:
            raise OptionError(
                f"The model does not hold {' or '.join(unset)}. Give what it was trained with, as "
                f"in {option('params', unset)}."
            )
        return replace(
            stated,
            params=params,
            class_weight=stated.class_weight or model.class_weight,
            multiclass="ovr" if is_ovr else stated.multiclass,
        )

    def bound(self, setup: Setup, stated: ProblemSettings) -> tuple[Setup, list[str]]:
        model = self.model
        sizes = {"features": (model.weights.shape[1], setup.dataset.n_features)}
        if model.labels and setup.classes:
            sizes["classes"] = len(model.labels), len(setup.classes)
        for what, (theirs, ours) in sizes.items():
            if theirs != ours:
                raise MismatchError(
                    f"The model has {theirs} {what}, and the data have {ours}. Give the training "
                    "data."
                )
        doubts = [
            f"The model was fitted with {name} = {value:g}, which is not what was checked."
            for name, value in (model.parameters or {}).items()
            if setup.parameters.get(name, value) != value
        ]
        if setup.strategy and (model.class_weight or stated.class_weight):
            doubts.append("LIBLINEAR weights only the one class that it sets against the rest.")
        return setup, doubts

    def claim(self, setup: Setup, subproblem: Subproblem, optimum: LazyFit) -> Claim:
        model, rows = self.model, np.array(0)
        if model.labels and (classes := setup.classes):
            theirs = [classes.index(label) for label in model.labels]
            rows = np.array([theirs.index(classes.index(label)) for label in subproblem.classes])
            rows = rows if model.task == "multiclass" else rows[-1]
        parts = decision_parts(setup.derivation.recovery.decision)
        if parts is None or parts.curvature or parts.expansion:
            raise self._mismatch("its decision function is not linear")
        if model.bias and not parts.offset:
            raise self._mismatch("it has no bias")
        values = {}
        for part, given, indices in (
            (parts.weights, model.weights[rows], (*parts.outputs, WEIGHT_INDEX)),
            (parts.offset, model.intercepts[rows], parts.outputs),
        ):
            symbols = variables_in(part)
            if len(symbols) != len(part.terms) or any(len(s.axes) != len(indices) for s in symbols):
                raise self._mismatch("its decision function is not wᵀx + b")
            if len(symbols) > 1:
                raise self._mismatch("its decision function has more variables than w and b")
            for symbol in symbols:
                ones = Point({symbol.name: np.ones(subproblem.binding.shape(symbol.axes))})
                value = given / evaluate(part, subproblem.binding, ones, indices)
                values[symbol.name] = np.array(value.T if symbol.axes[:1] == (FEATURE,) else value)
        return Claim(Point(values))

    def _mismatch(self, reason: str) -> InputError:
        return MismatchError(
            f"The model cannot be a solution of this formulation: {reason}. {self.origin} solves "
            f"this problem, which you can give as the formulation: {self.model.primal}"
        )
