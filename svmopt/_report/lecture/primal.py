"""The first two steps: the primal as it was read, and its smooth form."""

from collections.abc import Iterator

from svmopt._algebra import ONE, Definition, Kind, Symbol, entry, sets, standard_indices
from svmopt._errors import option
from svmopt._notation.writing import is_cost_matrix, layout, named, problem_table
from svmopt._report.lecture.lecturer import Explanation, Lecturer
from svmopt._report.lecture.sets import account_of_sets
from svmopt._report.page import Block, Paragraph, listed

_DATA = {
    Kind.FEATURES: "the features {it}",
    Kind.KERNEL: "the kernel matrix {it}",
    Kind.LABEL: "the labels {it} of two classes",
    Kind.TARGET: "the real targets {it}",
    Kind.CLASSES: "the classes, with {it} equal to 1 for a sample's own class and 0 for the others",
}


def primal(lecturer: Lecturer) -> Explanation:
    formulation = lecturer.derivation.formulation
    notes = (Paragraph.of(f"Note: {note}") for note in formulation.notes)
    return Explanation(
        "Primal",
        lecturer.say("This is the problem as it was read; everything else follows from it."),
        (problem_table(formulation.problem, lecturer.writer),),
        (
            *_reading(lecturer),
            *account_of_sets(lecturer),
            *_notation(lecturer),
            *_limits(lecturer),
            *notes,
        ),
        formulation.problem,
    )


def _reading(lecturer: Lecturer) -> Iterator[Paragraph]:
    formulation, say = lecturer.derivation.formulation, lecturer.say
    problem = formulation.problem
    read = say("Variables: {names}.", names=list(problem.variables))
    if problem.parameters:
        parameters = [_parameter(lecturer, name) for name in problem.parameters]
        read += say("Parameters: {names}.", names=listed(parameters))
    data = [_described(lecturer, symbol) for kind in _DATA for symbol in problem.of_kind(kind)]
    yield read + say("Data: {data}.", data=listed(data)) if data else read
    further = problem.of_kind(Kind.DATA, Kind.SEMIDEFINITE)
    if bound := [_to_bind(lecturer, symbol) for symbol in further if _is_bound(lecturer, symbol)]:
        sentence = (
            f"{'Further data' if data else 'Data'}, to be given with {option('bind')}: {{bound}}."
        )
        yield say(sentence, bound=listed(bound))


def _described(lecturer: Lecturer, symbol: Symbol) -> Paragraph:
    if symbol.kind is Kind.CLASSES and lecturer.writer.alphabet.subsets.ordered_classes:
        scope, (sample,) = lecturer.writer.scope.at_standard(symbol.axes[:1])
        return lecturer.say(
            "the ordered classes {it}", it=scope.target(symbol.name.lower(), sample)
        )
    it = symbol if symbol.kind is Kind.KERNEL else _datum(lecturer, symbol)
    return lecturer.say(_DATA[symbol.kind], it=it)


def _is_bound(lecturer: Lecturer, symbol: Symbol) -> bool:
    """Whether a user gives its values: no rule or kernel does, unless it maps bound data."""
    if isinstance(symbol.rule, sets.Image):
        return bool(symbol.rule.source)
    return symbol.rule is None and symbol.name not in lecturer.derivation.formulation.letters.maps


def _notation(lecturer: Lecturer) -> Iterator[Paragraph]:
    alphabet, problem = lecturer.writer.alphabet, lecturer.derivation.formulation.problem
    if lecturer.writer.notation != "matrix":
        return
    if alphabet.is_general or alphabet.subsets.has_matrices:
        if any(constraint.indices for constraint in problem.constraints):
            yield lecturer.say("Vectors are compared entry by entry.")
        if (
            not any(symbol.kind is Kind.KERNEL for symbol in problem.symbols)
            or ONE in alphabet.subsets.written
        ):
            return
        yield lecturer.say("The rows of {X} are all the samples.", X=named("X"))
        return
    key = lecturer.say(
        "Vectors are compared entry by entry, and {ones} is a vector of ones.", ones=layout.ONES
    )
    for features in problem.of_kind(Kind.FEATURES):
        if alphabet.feature_map(features) or alphabet.subsets.has_points:
            continue
        key += lecturer.say(
            "The matrix {X} has the rows {row}.",
            X=named(features.name.upper()),
            row=layout.raised(_datum(lecturer, features), layout.TRANSPOSE),
        )
    yield key


def _datum(lecturer: Lecturer, symbol: Symbol) -> layout.Node:
    shown = standard_indices(symbol.axes)[: 1 if symbol.kind is Kind.FEATURES else None]
    return lecturer.writer.scope.showing(shown).entry(symbol, shown)


def _parameter(lecturer: Lecturer, name: str) -> Paragraph:
    default = lecturer.derivation.formulation.defaults.get(name)
    remark = "no default" if default is None else f"default {default:.12g}"
    return lecturer.say(f"{{name}} ({remark})", name=name)


def _to_bind(lecturer: Lecturer, symbol: Symbol) -> Paragraph:
    name = symbol.rule.source if isinstance(symbol.rule, sets.Image) else symbol.name
    remarks = [f"as {name}"] if "^" in name else []
    if is_cost_matrix(symbol):
        remarks.append("a row for each true class")
    if name in lecturer.derivation.formulation.identities:
        remarks.append(f"by default the {'0/1 loss' if is_cost_matrix(symbol) else 'identity'}")
    shown = lecturer.say("{name}", name=name)
    return shown + Paragraph.of(f"({'; '.join(remarks)})") if remarks else shown


def _limits(lecturer: Lecturer) -> Iterator[Paragraph]:
    inline = lecturer.writer.inline
    for limit in lecturer.derivation.formulation.limits:
        claim = layout.related([inline(limit.parameter), inline(limit.bound)], [limit.relation])
        reason = limit.reason.rstrip(".")
        ending = Paragraph.of(f": {reason}." if reason else ".")
        yield lecturer.say("A solution needs {claim}{ending}", claim=claim, ending=ending)


def epigraph(lecturer: Lecturer) -> Explanation:
    smooth, say = lecturer.derivation.epigraph, lecturer.say
    written = lecturer.derivation.formulation.problem
    assumptions = lecturer.assumed(smooth.assumptions)
    before, after = ([c.standardised() for c in p.constraints] for p in (written, smooth.problem))
    if not smooth.introduced and before == after:
        reason = say("The primal is smooth and convex as it stands, so nothing changes.")
        return Explanation("Epigraph form", reason, (), assumptions, smooth.problem)
    reason = say("Derivatives need a smooth convex problem, so the primal is restated as one.")
    meanings = (_meaning(lecturer, definition) for definition in smooth.introduced)
    blocks: tuple[Block, ...] = (
        *meanings,
        *_of_atoms(lecturer),
        problem_table(smooth.problem, lecturer.writer, declared=False),
    )
    return Explanation("Epigraph form", reason, blocks, assumptions, smooth.problem)


def _of_atoms(lecturer: Lecturer) -> Iterator[Paragraph]:
    smooth = lecturer.derivation.epigraph
    if smooth.pieces:
        yield lecturer.say(
            "The cases join to a convex function, so it is the least cost of sharing out its "
            "argument among the pieces. The shares are {shares}.",
            shares=list(smooth.pieces),
        )
    for constraint in smooth.implied:
        yield lecturer.say(
            "{sign} needs no multiplier: it is the domain of the function that holds it.",
            sign=constraint,
        )


def _meaning(lecturer: Lecturer, definition: Definition) -> Paragraph:
    sides, home = [entry(definition.symbol), definition.value], lecturer.at_home(definition).where
    line, *others = lecturer.writer.lines(sides, home, as_vectors=False)
    new, old = line.sides
    if line.is_conditional and not others:
        old = line.quantified(old)
    if any(symbol.branches and not symbol.function for symbol in definition.value.symbols):
        template = (
            "{new} stands for {old}: a maximum is the least number that is above all its arguments."
        )
    elif new == old:
        template = "{new} is taken as a variable of its own, since its root occurs in no other way."
    else:
        template = "{new} stands for {old}."
    return lecturer.say(template, new=new, old=old)
