"""What a whole text shows about its author's habits, which no single formula can."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise

from svmopt._notation.meaning.tree import Meaning
from svmopt._notation.syntax import layout
from svmopt._notation.syntax.layout import Identifier, Parsed, is_symbol, scripts_of
from svmopt._notation.syntax.nodes import Chain, Number, Product, neighbouring_factors
from svmopt._notation.syntax.statements import Goal, StatedExpression, Statement

_ALWAYS_INDICES = frozenset("ijk")
_PER_SAMPLE = ("x", "y", "X", "Y", "xi", "zeta")


@dataclass(frozen=True)
class Spelling:
    """The letters that are indices, those whose prime makes a twin, and the functions defined.

    A function is known by its letter and by whether it has a subscript, as `y(x)` and `y_i(…)`
    are different things. `labels` pairs a letter with a superscript that is no power of it.
    `ranges_over_points` says that the text has `x ∈ C` and a ξ_x. `quantities` are the letters that
    stand somewhere on the line, and not only in scripts.
    """

    indices: frozenset[str]
    primed: frozenset[str]
    functions: frozenset[tuple[str, bool]]
    labels: frozenset[tuple[str, str]] = frozenset()
    ranges_over_points: bool = False
    quantities: frozenset[str] = frozenset()

    @cached_property
    def interpreted(self) -> dict[int, tuple[Parsed, list[Meaning]]]:
        """The formulas met so far and their meanings, by `id`, as equal ones differ in place."""
        return {}

    @classmethod
    def of(cls, statements: Sequence[Statement]) -> "Spelling":
        roots = [statement.node for statement in statements]
        nodes = [node for root in roots for node in root.walk()]
        indices = {letter for node in nodes for letter in _index_letters(node) if len(letter) == 1}
        indices |= set(_compared_indices(nodes))
        ranged = (s.node for s in statements if s.quantified and isinstance(s, StatedExpression))
        indices |= {
            node.text for node in ranged if isinstance(node, Identifier) and len(node.text) == 1
        }
        # The g(α) of `g(α) = min …` is a statement of its own.
        optima = (
            Chain[Parsed](("=",), (head.node, goal.node))
            for head, goal in pairwise(statements)
            if isinstance(head, StatedExpression)
            and isinstance(goal, Goal)
            and head.fragment == goal.fragment
        )
        labels = frozenset(_labels(statements, nodes, indices))
        indices |= {letter for node in nodes for letter in _sample_letters(node)}
        return cls(
            _ALWAYS_INDICES | (indices - {tag for _, tag in labels}),
            frozenset(letter for node in nodes for letter in _primed_twins(node)) - {"x"}
            | _primed_costs(nodes),
            frozenset(filter(None, map(_defined_function, (*roots, *optima)))),
            labels,
            any(isinstance(n, Chain) and n.sides[0] == Identifier("x") for n in nodes)
            and any(layout.base_text(n) == "xi" and "x" in n.names() for n in nodes),
            frozenset(letter for root in roots for letter in _on_the_line(root)),
        )


def _on_the_line(node: Parsed) -> Iterator[str]:
    if isinstance(node, Identifier):
        yield node.text
    for child in (node.base,) if isinstance(node, layout.Scripted) else node.children:
        yield from _on_the_line(child)


def _labels(
    statements: Sequence[Statement], nodes: Sequence[Parsed], indices: set[str]
) -> Iterator[tuple[str, str]]:
    """The 2 of a w² beside a w¹, and a letter without a range that stands above an x_i or above a
    listed variable, as in min_{w^s, w^t}.
    """
    goals = (statement.node for statement in statements if isinstance(statement, Goal))
    listed = {pair for goal in goals for item in goal.items for pair in _superscripts(item)}
    samples = (n for n in nodes if layout.base_text(n) == "x" and _has_sample_index(n))
    marked = listed | {pair for node in samples for pair in _superscripts(node)}
    tags = {tag for _, tag in marked if tag.isalpha() and tag not in _ALWAYS_INDICES | indices}
    written = {pair for node in nodes for pair in _superscripts(node)}
    # The t of x_i^t x_j is a transpose, unless a scalar or a listed variable has it too.
    tags -= {"t", "T"} - {tag for base, tag in written if base == "y" or (base, tag) in listed}
    yield from ((base, tag) for base, tag in written if tag in tags)
    yield from ((base, tag) for base, tag in written if tag.isdigit() and (base, "1") in listed)


def _superscripts(node: Parsed) -> Iterator[tuple[str, str]]:
    for script in scripts_of(node) if is_symbol(node) else ():
        if isinstance(script, layout.Superscript):
            yield layout.base_text(node), upper_text(script)


def upper_text(script: layout.Superscript) -> str:
    """The s of both w^s and w^{(s)}."""
    match script.items:
        case [layout.Bracketed("()", [Identifier(letter)])]:
            return letter
    return layout.text_of(script.items[0])


def _has_sample_index(node: Parsed) -> bool:
    below = (s for s in scripts_of(node) if isinstance(s, layout.Subscript))
    return any(script.names() & {"i"} for script in below)


def _letters(node: Parsed) -> Iterator[str]:
    factors = node.children if isinstance(node, Product | layout.Bracketed) else [node]
    return (
        layout.base_text(one) for one in factors if is_symbol(one) and not layout.has_subscript(one)
    )


def _index_letters(node: Parsed) -> Iterator[str]:
    """The letters that this node shows to be indices."""
    match node:
        case Chain(["=", *later], [letters, Number(), *_]) if ".." in later:  # t = 1, …, T
            yield from _letters(letters)
        case (
            Chain(["!="], [letters, _])
            | Chain(["in"], [letters, layout.Bracketed(_, [Identifier() | Chain()])])  # t ∈ [n]
        ):
            yield from (letter for letter in _letters(letters) if letter in "cglmnrst")
        case layout.Scripted(layout.OperatorName("sum" | "max" | "min"), scripts):
            for item in (
                item for s in scripts if isinstance(s, layout.Subscript) for item in s.items
            ):
                sides = item.sides[:2] if isinstance(item, Chain) else (item,)
                named = _letters(sides[-1] if isinstance(sides[0], Number) else sides[0])
                is_point = "x" in item.names()  # Σ_{x ∈ C}, Σ_{(x, y) ∈ D}
                yield from (one for one in named if not (is_point and one in "xy"))
        case layout.Scripted(Identifier(name), scripts) if name in _PER_SAMPLE:
            for item in (i for s in scripts if isinstance(s, layout.Subscript) for i in s.items):
                yield from (letter for letter in _letters(item) if letter in "lmnrst")


def _compared_indices(nodes: Sequence[Parsed]) -> Iterator[str]:
    """The l of k < l, where a symbol has each of the two as its subscript."""
    below = {
        (layout.base_text(node), script.items)
        for node in filter(is_symbol, nodes)
        for script in scripts_of(node)
        if isinstance(script, layout.Subscript)
    }
    for node in nodes:
        match node:
            case Chain(["<"], [Identifier() as first, Identifier(letter) as second]):
                twins = (base for base, items in below if items == (first,))
                yield from (letter for base in twins if (base, (second,)) in below)


def _sample_letters(node: Parsed) -> Iterator[str]:
    """The t of x^{(t)}."""
    for script in scripts_of(node) if layout.base_text(node) in _PER_SAMPLE else ():
        for item in script.items if isinstance(script, layout.Superscript) else ():
            letters = _letters(item.items[0]) if isinstance(item, layout.Bracketed) else ()
            yield from (letter for letter in letters if len(letter) == 1)


def _primed_twins(node: Parsed) -> Iterator[str]:
    """A prime is no transpose if a subscript follows it, or if no factor does."""
    after_prime = dropwhile(lambda script: script != layout.Mark("'"), scripts_of(node))
    if any(isinstance(script, layout.Subscript) for script in after_prime):
        yield layout.base_text(node)
    for child in node.factors[-1:] if isinstance(node, Product) else node.children:
        if is_symbol(child) and layout.Mark("'") in scripts_of(child):
            yield layout.base_text(child)


def _primed_costs(nodes: Sequence[Parsed]) -> set[str]:
    """The C of C′ Σ…, where there is also a C Σ…"""
    pairs = neighbouring_factors(nodes)
    weights = {first for first, second in pairs if layout.base_text(second) == "sum"}
    primed = (one for one in weights if scripts_of(one) == (layout.Mark("'"),))
    return {layout.base_text(one) for one in primed if layout.base_of(one) in weights}


def _defined_function(root: Parsed) -> tuple[str, bool] | None:
    match root:
        case Chain(
            ["=" | ":=", *_], [Product([head, layout.Bracketed("()", arguments)]), body, *_]
        ):
            if all(map(is_symbol, (head, *arguments))) and not isinstance(body, Number):
                return layout.base_text(head), layout.has_subscript(head)
    return None
