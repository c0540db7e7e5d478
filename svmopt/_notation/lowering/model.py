"""A whole model: the first problem of a text, those that belong with it, and what predicts.

Most later problems are the first one's dual, or another version of it. One belongs to the model
only if the decision function uses its variables, if its weights are the first's tagged twins, as
w_2 is w_1's, or if a `% problems:` line counts it.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from svmopt._algebra import FEATURE, SAMPLE, Formulation, Kind
from svmopt._errors import UnsupportedError
from svmopt._notation.lowering.decision import DecisionReader, declared_functions, functions_of_x
from svmopt._notation.lowering.directives import directives
from svmopt._notation.lowering.forms import tagged
from svmopt._notation.lowering.formulation import ReadProblem, read_problem
from svmopt._notation.meaning.definitions import WrittenDefinition
from svmopt._notation.meaning.interpret import interpret_relation
from svmopt._notation.meaning.inverses import without_inverses
from svmopt._notation.meaning.outline import Given, outline_of
from svmopt._notation.meaning.selection import Passage, passage_at, select
from svmopt._notation.meaning.spelling import Spelling
from svmopt._notation.meaning.tree import Call, Meaning, name_of
from svmopt._notation.syntax.nodes import Chain
from svmopt._notation.syntax.statements import Goal, StatedRelation, Statement
from svmopt._notation.tex.source import ReadingError, Source

MAX_PROBLEMS = 16

_TWIN_TAGS = ({"+", "-"}, {str(number) for number in range(1, MAX_PROBLEMS + 1)})


def read_model(source: Source, stated: list[Statement], given: Given) -> Formulation:
    return _ModelReader(source, stated, Spelling.of(stated), given).formulation()


@dataclass(frozen=True)
class _ModelReader:
    source: Source
    stated: list[Statement]
    spelling: Spelling
    given: Given

    def formulation(self) -> Formulation:
        chosen = self._chosen()
        elsewhere = {name for definition in self._declared for name in definition.body.names()}
        if len(chosen) > 1:
            elsewhere |= {n for _, read in chosen if read for n in read.formulation.parameters}
        problems = [self._read(self._apart(passage, chosen), elsewhere) for passage, _ in chosen]
        whole = _joined(problems, [passage for passage, _ in chosen])
        own = {
            name_of(node.sides[0]): node
            for node in self._directed("default")
            if name_of(node.sides[0]) in elsewhere - {*whole.defaults, *_symbols(whole)}
        }
        values = {name: _number(problems[0], node.sides[-1]) for name, node in own.items()}
        whole = replace(whole, defaults={**whole.defaults, **values})
        whole = DecisionReader(self.source, problems, self._declared).with_decision(whole)
        for name in values.keys() - set(whole.parameters):
            raise ReadingError(f"{name} is no parameter of the problem.", own[name].at)
        return whole

    @cached_property
    def _declared(self) -> list[WrittenDefinition]:
        return declared_functions(self.source, self.spelling)

    def _directed(self, *keys: str) -> Iterator[Chain[Meaning]]:
        for entry in (entry for entry in directives(self.source) if entry.key in keys):
            yield from entry.split(";")[0].relations(self.source, self.spelling)

    def _read(self, passage: Passage, elsewhere: Collection[str]) -> ReadProblem:
        outline = replace(without_inverses(outline_of(passage, self.spelling)), given=self.given)
        return read_problem(self.source, passage, outline, self.spelling, elsewhere)

    def _chosen(self) -> list[tuple[Passage, ReadProblem | None]]:
        """The model's passages. If there are several, each comes with a first reading."""
        first = select(self.stated)
        later = list(islice(self._passages_after(first), 50))
        for entry in (entry for entry in directives(self.source) if entry.key == "problems"):
            if entry.text.strip() not in map(str, range(1, min(len(later) + 1, MAX_PROBLEMS) + 1)):
                count = f"{len(later) + 1} problem{'s' * bool(later)}"
                limit = f"Give a number from 1 to that, and at most {MAX_PROBLEMS}."
                raise ReadingError(f"The text states {count}. {limit}", entry.at)
            counted = [first, *later][: int(entry.text)]
            return [(passage, self._read(passage, self._mentioned)) for passage in counted]
        if not later:
            return [(first, None)]
        chosen = [(first, self._read(first, self._mentioned))]
        fault: ReadingError | None = None
        for passage in later:
            problems = [read for _, read in chosen]
            try:
                read = self._if_it_belongs(passage, problems)
            except ReadingError as error:
                fault = fault or error
                continue
            chosen += [(passage, read)] if read and len(chosen) < MAX_PROBLEMS else []
        if fault and self._missing(self._declared, [read for _, read in chosen]):
            raise fault
        return [*chosen]

    @cached_property
    def _mentioned(self) -> set[str]:
        return {name for node in self._directed("default", "limit") for name in node.names()}

    def _passages_after(self, first: Passage) -> Iterator[Passage]:
        seen = first.objective.at
        for position in range(len(self.stated) - len(first.later), len(self.stated)):
            with suppress(ReadingError):
                passage = passage_at(self.stated, position)
                if passage and passage.objective.at > seen:
                    seen = passage.objective.at
                    yield passage

    def _if_it_belongs(self, passage: Passage, problems: list[ReadProblem]) -> ReadProblem | None:
        outline = outline_of(passage, self.spelling)
        formulas = [outline.objective, *(family.relation for family in outline.families)]
        names = set(outline.variables) or {name for node in formulas for name in node.names()}
        taken = {variable.name for read in problems for variable in read.scope.variables}
        twins = {n for n in names - taken for w in _weights(problems[0]) if _are_twins(n, w)}
        # A function of the text shows that two problems are one model only by using both.
        in_text = functions_of_x(problems[0].outline.definitions)
        spanning = [d for d in in_text if self._uses(d, problems) & set(_weights(problems[0]))]
        wanted = self._missing(self._declared or spanning, problems) & names
        if not (twins or wanted):
            return None
        read = self._read(passage, self._mentioned)
        variables, weights = {v.name for v in read.scope.variables}, set(_weights(read))
        is_new = weights.isdisjoint(w for other in problems for w in _weights(other))
        belongs = weights & twins or (variables if self._declared else weights) & wanted
        return read if is_new and belongs else None

    def _uses(self, function: WrittenDefinition, problems: list[ReadProblem]) -> set[str]:
        """The names in a function, and in those that it calls."""
        known = [*self._declared, *(d for p in problems for d in p.outline.definitions.values())]
        names = function.body.names()
        for _ in range(3):
            names = names.union(*(d.body.names() for d in known if d.head.name in names))
        return names - {definition.head.name for definition in known}

    def _missing(
        self, functions: Sequence[WrittenDefinition], problems: list[ReadProblem]
    ) -> set[str]:
        names = {name for function in functions for name in self._uses(function, problems)}
        for formulation in (read.formulation for read in problems):
            names -= {*formulation.parameters, *_symbols(formulation)}
        called = (node for f in functions for node in f.body.walk() if isinstance(node, Call))
        return names - {"x", "i", "j", "k", *map(name_of, called)}

    def _apart(self, passage: Passage, chosen: list[tuple[Passage, ReadProblem | None]]) -> Passage:
        """The passage with all that the text says around the model, but for the other problems."""
        if len(chosen) == 1:
            return passage
        goals = {other.goal.at for other, _ in chosen}
        variables = {v.name for _, read in chosen if read for v in read.scope.variables}
        others = [s for other, _ in chosen if other is not passage for s in other.own]
        foreign = {id(s) for s in others if self._constrains(s, variables)}
        near = [*passage.near, *others, *chosen[-1][0].near]
        near = [s for s in near if id(s) not in foreign and not any(s is o for o in passage.own)]
        later = [s for s in passage.later if not (isinstance(s, Goal) and s.at in goals)]
        unique = list({id(statement): statement for statement in near}.values())
        return replace(passage, near=unique, later=[s for s in later if id(s) not in foreign])

    def _constrains(self, statement: Statement, variables: set[str]) -> bool:
        if not isinstance(statement, StatedRelation):
            return True
        nodes = interpret_relation(statement.node, self.spelling)
        is_function = all(isinstance(node.sides[0], Call) for node in nodes)
        is_range = any(".." in node.relations or statement.quantified for node in nodes)
        return not is_function and (is_range or any(node.names() & variables for node in nodes))


def _weights(read: ReadProblem) -> list[str]:
    """The variables that multiply the features, or a kernel's rows."""
    problem, found = read.formulation.problem, dict[str, None]()
    for term in (t for e in problem.expressions for part in e.parts for t in part.terms):
        kernels = (f for f in term.factors if f.symbol.kind is Kind.KERNEL)
        summed = {index for factor in kernels for index in factor.indices if index in term.bound}
        for factor in (f for f in term.factors if f.symbol.kind is Kind.VARIABLE):
            is_expansion = factor.symbol.axes == (SAMPLE,) and factor.indices[0] in summed
            if FEATURE in factor.symbol.axes or is_expansion:
                found[factor.symbol.name] = None
    return list(found)


def _are_twins(first: str, second: str) -> bool:
    (base, tag), (other_base, other_tag) = tagged(first), tagged(second)
    tags = {tag, other_tag}
    return base == other_base and len(tags) == 2 and any(tags <= known for known in _TWIN_TAGS)


def _symbols(formulation: Formulation) -> set[str]:
    return {s.name for part in formulation.problems for s in part.problem.symbols}


def _number(read: ReadProblem, node: Meaning) -> float:
    value = read.scope.expression(node).scalar
    if value is None or not (value.is_number and value.is_nonnegative):
        raise ReadingError("A parameter is a number, and is never negative.", node.at)
    return float(value)


def _joined(problems: Sequence[ReadProblem], passages: Sequence[Passage]) -> Formulation:
    parts = tuple(read.formulation for read in problems)
    if len(parts) == 1:
        return parts[0]
    solved = {variable.name for part in parts for variable in part.problem.variables}
    for part, passage in zip(parts, passages, strict=True):
        given = {*part.parameters, *(s.name for s in part.problem.of_kind(Kind.DATA))}
        if part.task != parts[0].task:
            cause = f"This problem's task is {part.task}, and the first one's is {parts[0].task}"
        elif borrowed := sorted(given & solved):
            cause = f"This problem takes {borrowed[0]} as given, and another solves for it"
        else:
            continue
        message = f"{cause}. A model's problems are solved apart, on the same data."
        raise ReadingError(message, passage.goal.at, UnsupportedError)
    return replace(
        parts[0],
        parts=parts,
        defaults={name: value for part in parts for name, value in part.defaults.items()},
        identities=tuple(dict.fromkeys(name for part in parts for name in part.identities)),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
