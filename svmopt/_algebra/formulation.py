"""A primal, with what its file declares about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import sympy

from svmopt._algebra.coefficients import is_size
from svmopt._algebra.decision import Form, Piece, pieces
from svmopt._algebra.expr import Expr
from svmopt._algebra.problem import Problem
from svmopt._algebra.symbols import Kind

Task = Literal["binary", "multiclass", "regression", "outlier"]


@dataclass(frozen=True)
class Limit:
    """`parameter relation bound` is needed for a solution. The bound may hold sizes."""

    parameter: str
    relation: Literal["<=", ">="]
    bound: sympy.Expr
    reason: str = ""


@dataclass(frozen=True)
class Libsvm:
    """LIBSVM's `svm_type`, and the factor that turns our coefficients into its own."""

    svm_type: str
    scale: Expr


@dataclass(frozen=True)
class WrittenSet:
    """What the author calls a subset. `where` is 1 on it, at the standard index of its axis.

    name: as in i ∈ I^+.
    letters: the indices that run over it.
    span: its first and last index, as in j = p+1, …, p+q. Each size letter is a parameter here.
    size: the letter that counts it.
    points: the name of its samples, as in u_j, or of the matrix that holds them, as in A.
    """

    where: Expr
    name: str = ""
    letters: tuple[str, ...] = ()
    span: tuple[sympy.Expr, sympy.Expr] | None = None
    size: str = ""
    points: str = ""


@dataclass(frozen=True)
class Letters:
    """The author's letters by axis: for its length, and for its indices in order of use.

    An axis of pairs has the letters of a pair's two samples. The count of a MEMBER symbol has its
    letter in `sizes`, under the symbol's name. `maps` names the feature maps in order.
    """

    sizes: Mapping[str, str] = field(default_factory=dict)
    indices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    sets: tuple[WrittenSet, ...] = ()
    maps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Formulation:
    """What the reader makes of a file.

    `decision` has the free index QUERY, and a class index if there are several classes. One that
    is no polynomial in one problem's solution is `general_decision` instead. `decision_source` is
    "sign" if the author takes its sign, and else says where it stands.
    `parts` are the problems of a model that has several; `problem` is then the first of them.
    `identities` names the matrices that are the identity unless bound. `advice` is keyed by
    "infeasible" and "unbounded". `notes` are the reader's guesses, to be shown to the user.
    """

    problem: Problem
    text: str = ""
    file: str | None = None
    title: str | None = None
    decision: Expr | None = None
    defaults: Mapping[str, float] = field(default_factory=dict)
    identities: tuple[str, ...] = ()
    limits: tuple[Limit, ...] = ()
    advice: Mapping[str, str] = field(default_factory=dict)
    libsvm: Libsvm | None = None
    letters: Letters = field(default_factory=Letters)
    notes: tuple[str, ...] = ()
    general_decision: Form | None = None
    decision_source: Literal["directive", "text", "sign"] = "directive"
    parts: tuple["Formulation", ...] = ()

    def __hash__(self) -> int:
        return hash((self.problem, self.text))

    @property
    def problems(self) -> tuple["Formulation", ...]:
        return self.parts or (self,)

    @property
    def stated_decision(self) -> Form | None:
        return self.general_decision if self.decision is None else Piece(self.decision)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names that a user sets: those of every problem, and of the decision function."""
        names = {name for part in self.problems for name in part.problem.parameters}
        for piece in pieces(form) if (form := self.stated_decision) else ():
            names |= {symbol.name for symbol in piece.value.parameters if not is_size(symbol)}
        return tuple(sorted(names))

    @cached_property
    def task(self) -> Task:
        """What is learnt, told by the kind of target that the problem holds."""
        if self.problem.of_kind(Kind.CLASSES):
            return "multiclass"
        if self.problem.of_kind(Kind.LABEL):
            return "binary"
        return "regression" if self.problem.of_kind(Kind.TARGET) else "outlier"
