"""All that a formulation holds beside its problem: defaults, limits and notes."""

from collections.abc import Collection

from svmopt._algebra import (
    CLASS,
    ONE,
    Constraint,
    Expr,
    Factor,
    Formulation,
    Kind,
    Libsvm,
    Limit,
    Name,
    Problem,
    is_size,
    product,
)
from svmopt._errors import Code, Diagnosis, option
from svmopt._notation.lowering.directives import Directive, directives
from svmopt._notation.lowering.scope import ProblemScope
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.conventions import is_bias
from svmopt._notation.meaning.outline import Outline
from svmopt._notation.meaning.quantifiers import ConstraintFamily
from svmopt._notation.meaning.selection import Passage
from svmopt._notation.meaning.spelling import Spelling
from svmopt._notation.meaning.tree import Meaning, name_of, unwrapped
from svmopt._notation.syntax.nodes import Chain, Product
from svmopt._notation.syntax.statements import Goal, Unreadable, Words
from svmopt._notation.tex.source import ReadingError, Source

_SVM_TYPES = ("c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr")


class Annotations:
    """Collects notes and limits while the problem is built, then reads the directives.

    `elsewhere` are names of the model's other problems, which a directive may speak of too.
    """

    def __init__(
        self, source: Source, spelling: Spelling, scope: ProblemScope, elsewhere: Collection[str]
    ) -> None:
        self._elsewhere = set(elsewhere)
        self._source = source
        self._spelling = spelling
        self._scope = scope
        self._notes = [f"Line {source.line(at)}: {text}" for text, at in scope.reading.notes]
        self._entries = directives(source)
        self._limits: list[Limit] = []

    def note(self, text: str, at: int) -> None:
        self._notes.append(f"Line {self._source.line(at)}: {text}")

    def add_condition(self, condition: Constraint, at: int) -> None:
        """A relation without variables is a limit on a parameter, or else is only noted."""
        violation = condition.violation.scalar
        if violation is not None and violation.is_negative:
            return
        if limit := _limit(condition, f"line {self._source.line(at)} of the problem says so"):
            self._limits.append(limit)
        else:
            self.note("this relation holds no variable, and is not checked.", at)

    def note_omissions(self, passage: Passage, outline: Outline, problem: Problem) -> None:
        """Say what the text has that the problem has not, and what was supplied."""
        unlisted = f"is not listed under {problem.sense}"
        if not outline.variables:
            names = ", ".join(self._scope.unlisted)
            self.note(f"no variables are listed, so they are read as {names}.", passage.goal.at)
        for name in self._scope.unlisted if outline.variables else ():
            self.note(f"{name} {unlisted}, and is read as a variable.", passage.goal.at)
        for name in outline.solutions:
            text = f"{name} stands for an inverse times a vector, under the equations for it."
            self.note(text, outline.objective.at)
        for name in filter(is_bias, problem.parameters):
            self.note(f"{name} {unlisted}, so it is a parameter.", passage.goal.at)
        unused = f"this formula is not used; choose the kernel with the {option('kernel')} option."
        for node in outline.kernels:
            self.note(unused, node.at)
        variables = {variable.name for variable in problem.variables}
        stated = [family.relation for family in outline.families]
        known = outline.objective.names().union(*(relation.names() for relation in stated))
        for node in outline.left_out:
            is_about_it = node.names() & variables and node.names() <= known
            if is_about_it and node not in stated and node.relations != (">",):
                text = "this relation stands in the prose, and is not read as a constraint."
                self.note(text, node.at)
        for statement in passage.near:
            if isinstance(statement, Unreadable) and statement.has_relation:
                self.note("this relation could not be read, and is left out.", statement.at)
            elif isinstance(statement, Words):
                self.note("a sign that is given only in words is no constraint.", statement.at)
        if others := [s for s in passage.later if isinstance(s, Goal)]:
            self.note("another problem begins here; only the first is read.", others[0].at)

    def formulation(self, problem: Problem, outline: Outline) -> Formulation:
        letters = self._scope.letters
        defaults, identities = self._defaults(problem, outline.values)
        costs = (s for s in problem.of_kind(Kind.DATA) if s.axes == (CLASS, CLASS))
        identities += tuple(s.name for s in costs if Name.of(s.name).base == "Delta")
        texts = {entry.key: entry.text for entry in self._entries}
        advice: dict[str, str] = {
            key: self._joined(key) for key in ("infeasible", "unbounded") if key in texts
        }
        stated = [limit for limit in self._limits if _is_about(limit, problem)]
        return Formulation(
            problem=problem,
            text=self._source.text,
            file=self._source.file,
            title=texts.get("title"),
            defaults=defaults,
            identities=identities,
            limits=(*self._declared_limits(problem), *stated),
            advice=advice,
            libsvm=self._libsvm(problem),
            letters=letters,
            notes=tuple(Diagnosis(Code.READING, note) for note in dict.fromkeys(self._notes)),
        )

    def _keyed(self, key: str) -> list[Directive]:
        return [entry for entry in self._entries if entry.key == key]

    def _joined(self, key: str) -> str:
        return " ".join(entry.text for entry in self._keyed(key))

    def _relations(self, entry: Directive) -> list[Chain[Meaning]]:
        return list(entry.relations(self._source, self._spelling))

    def _defaults(
        self, problem: Problem, values: list[Chain[Meaning]]
    ) -> tuple[dict[str, float], tuple[str, ...]]:
        defaults, identities = {}, []
        matrices = [
            s.name for s in problem.of_kind(Kind.DATA, Kind.SEMIDEFINITE) if len(s.axes) == 2
        ]
        stated = [(e, node) for e in self._keyed("default") for node in self._relations(e)]
        for entry, node in [*((None, node) for node in values), *stated]:
            name, value = name_of(node.sides[0]), node.sides[-1]
            if node.relations == ("=",) and name in matrices and name_of(value) == "I":
                identities.append(name)
            elif node.relations == ("=",) and name in problem.parameters and not value.names():
                defaults[name] = self._number(value)
            elif name in self._elsewhere:
                continue
            elif entry and node.relations == ("=",) and not value.names():
                known = ", ".join(problem.parameters) or "none"
                raise ReadingError(
                    f"{name} is no parameter of the problem, which has: {known}.", node.at
                )
            elif entry:
                raise entry.misuse(node.at)
        return defaults, tuple(identities)

    def _number(self, node: Meaning) -> float:
        value = self._scope.expression(node).scalar
        if value is None or not value.is_nonnegative:
            raise ReadingError("A parameter is a number, and is never negative.", node.at)
        return float(value)

    def _declared_limits(self, problem: Problem) -> list[Limit]:
        limits = []
        for entry in self._keyed("limit"):
            formula, reason = entry.split(";")
            for node in self._relations(formula):
                if node.names() & self._elsewhere - set(problem.parameters):
                    continue
                for condition in self._scope.constraints(ConstraintFamily(node)):
                    limit = _limit(condition, reason.text.strip())
                    if limit is None or not _is_about(limit, problem):
                        raise entry.misuse(node.at)
                    limits.append(limit)
        return limits

    def _libsvm(self, problem: Problem) -> Libsvm | None:
        for entry in self._keyed("libsvm"):
            svm_type, scale = entry.split(",")
            if svm_type.text.strip() not in _SVM_TYPES:
                raise ReadingError(f"LIBSVM's types are: {', '.join(_SVM_TYPES)}.", entry.at)
            values = [node.sides[-1] for node in self._relations(scale)]
            return Libsvm(svm_type.text.strip(), self._scale(values[0]) if values else ONE)
        return None

    def _scale(self, node: Meaning) -> Expr:
        """A product in which a scalar variable may divide, as in 1/ρ."""
        scale = ONE
        inside = unwrapped(node)
        for factor in tree.without_times(inside.factors) if isinstance(inside, Product) else [node]:
            below = name_of(factor.operand) if isinstance(factor, tree.Inverse) else None
            scalars = [v for v in self._scope.variables if v.name == below and not v.axes]
            if scalars:
                scale *= product([Factor(scalars[0], (), -1)])
            else:
                scale *= self._scope.expression(factor)
        return scale


def _limit(condition: Constraint, reason: str) -> Limit | None:
    left, right = condition.lhs.scalar, condition.rhs.scalar
    if left is None or right is None or condition.relation == "=":
        return None
    if left.is_Symbol and not is_size(left):
        return Limit(left.name, condition.relation, right, reason)
    if right.is_Symbol and not is_size(right):
        return Limit(right.name, "<=" if condition.relation == ">=" else ">=", left, reason)
    return None


def _is_about(limit: Limit, problem: Problem) -> bool:
    others = {symbol.name for symbol in limit.bound.free_symbols if not is_size(symbol)}
    return others | {limit.parameter} <= set(problem.parameters)
