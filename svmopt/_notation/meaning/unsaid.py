"""What authors leave to the reader: variables that min does not list, and a bar for a mean."""

from collections.abc import Collection, Iterator, Sequence

from svmopt._algebra import Name
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.conventions import SLACKS, most_indices, vector_operands
from svmopt._notation.meaning.roles import symbol_uses
from svmopt._notation.meaning.search import Reading
from svmopt._notation.meaning.tree import Meaning, Ref, name_of
from svmopt._notation.syntax.nodes import Add, Negative, relations_of

_SAMPLE = Ref("i#mean")


def unlisted_slacks(formulas: Sequence[Meaning], variables: Collection[str]) -> list[str]:
    """Each vector that has a term of the objective to itself, and is added in a constraint.

    That is the y of `min_w … + C yᵀy` with `Bw + y = e`. As data it would leave the term constant.
    """
    objective, *families = formulas
    terms = list(_terms(objective))
    known = {*variables, *(n for n in objective.names() if Name.of(n).base in SLACKS)}
    elsewhere = {name for term in terms if term.names() & known for name in term.names()}
    sides = (side for family in families for side in tree.sides_of(family.children[0]))
    added = {name_of(term) for side in sides for term in _terms(side)} - elsewhere
    found = []
    for term in (term for term in terms if not term.names() & known):
        vectors = vector_operands([term])
        own = {u.name for u in symbol_uses([term]) if u.indices or u in vectors} & added
        found += [name for name in sorted(own) if Name.of(name).base != "e"]
    has_rows = {"A", "B"} <= tree.Listing("", tuple(formulas)).names()
    return [name for name in found if name != "y" or has_rows]


def unlisted_margins(formulas: Sequence[Meaning], variables: Collection[str]) -> list[str]:
    """Each d_i of the objective that an equality defines from the labels y and the variables."""
    objective, *families = formulas
    found = []
    for relation in (family.children[0] for family in families):
        if relations_of(relation)[:1] == ("=",):
            own, value, *_ = relation.children
            is_margin = "y" in value.names() and not value.names().isdisjoint(variables)
            if is_margin and isinstance(own, Ref) and own.indices and own.name not in value.names():
                found += [own.name] * (own.name in objective.names() - {*variables, "x"})
    return found


def _terms(node: Meaning) -> Iterator[Meaning]:
    if isinstance(node, Add | Negative | tree.Paren):
        yield from (term for child in node.children for term in _terms(child))
    else:
        yield node


def with_means(
    formulas: Sequence[Meaning],
    variables: Collection[str],
    given: Collection[str],
    reading: Reading,
) -> list[Meaning]:
    """Put the mean of the z_i of some data for a z̄ that has no index, and that is not given."""
    most = most_indices(symbol_uses(formulas))

    def rewritten(node: Meaning) -> Meaning:
        if not isinstance(node, Ref):
            return node.map(rewritten)
        plain = node.name.removesuffix("^bar")
        is_data = {plain, node.name}.isdisjoint(variables) and node.name not in given
        if most.get(plain) != 1 or most.get(node.name) != 0 or not is_data:
            return node
        reading.note(f"{node.name} is read as the mean of the {plain}_i.", node.at)
        sample = Ref(plain, (_SAMPLE,), at=node.at)
        return tree.Paren(tree.Summation(sample, (_SAMPLE,), mean=True, at=node.at), at=node.at)

    return list(map(rewritten, formulas))
