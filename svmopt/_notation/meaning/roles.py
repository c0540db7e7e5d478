"""Which symbols are variables, features, targets, the kernel or further data."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from svmopt._algebra import Kind, Name
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.conventions import (
    KERNELS,
    SIZES,
    SLACKS,
    Conventions,
    is_bias,
    is_capital,
    most_indices,
    vector_operands,
)
from svmopt._notation.meaning.pairs import orders_data
from svmopt._notation.meaning.tree import Meaning, Ref, indices_of, name_of
from svmopt._notation.syntax.nodes import Add, Negative, Product

_TARGETS = ("t", "r", "z", "d")
_WEIGHTS = ("w", "W", "theta", "beta", "alpha", "f")
_PARAMETERS = ("C", "nu", "lambda", "tau", *SIZES)
_WIDTHS = ("epsilon", "delta")
_LOSSES = (tree.Norm, tree.Transpose, tree.Power, tree.Abs, tree.Extreme)
_PER_SAMPLE_DATA = ("C", "c", "s", "m", "Delta")


def symbol_uses(formulas: Sequence[Meaning]) -> Iterator[Ref]:
    """Every name that is a symbol, in order: not the indices, nor the limits of sums."""
    pending = list(reversed(formulas))
    while pending:
        match node := pending.pop():
            case Ref(_, indices):
                yield node
                pending += filter(indices_of, tree.walk_all(indices))
            case tree.Binder(body) | tree.Component(body):
                pending += [*filter(indices_of, tree.walk_all(node.children[1:])), body]
            case tree.Indicator(conditions):
                pending += filter(indices_of, tree.walk_all(conditions))
            case tree.Block(operand):
                pending.append(operand)
            case tree.Offset() | tree.GroupOf() | tree.EndOf():
                pending += filter(indices_of, node.walk())
            case _:
                pending += reversed(node.children)


def customary_data(
    formulas: Sequence[Meaning], conventions: Conventions, variables: Collection[str]
) -> dict[str, Kind]:
    """The features, targets and kernel. Targets are all real here; see `are_labels`."""
    most = most_indices(use for use in symbol_uses(formulas) if use.name not in variables)
    most = {name: count for name, count in most.items() if name not in conventions.given}
    kinds: dict[str, Kind] = {}
    kernels = conventions.kernels + [name for name in KERNELS if _is_kernel(name, formulas, most)]
    if kernels:
        kinds[kernels[0]] = Kind.KERNEL
    kinds |= dict.fromkeys((name for name in kernels if name not in kinds), Kind.SEMIDEFINITE)
    grams = [node.left.name for node in tree.walk_all(formulas) if isinstance(node, tree.Gram)]
    mapped = (name for name, function in conventions.mapped.items() if name != function)
    decorated = [] if kernels else _decorated("x", most)[:1]
    features = [name for name in ("x", *mapped, *decorated, *grams) if name in most]
    if features:
        kinds[features[0]] = Kind.FEATURES
    if conventions.has_classes and "Y" in most:
        kinds["Y"] = Kind.CLASSES
    nested = tree.walk_all(index for use in symbol_uses(formulas) for index in use.indices)
    classes = [name_of(index) for index in nested if indices_of(index)]
    marked = _decorated("y", most)
    if marked[1:]:  # the y^s of x^s, beside a y^t
        marked = [name for name in marked if name[1:] in (own[1:] for own in features[:1])]
    named = ("y", *marked, *(["z"] if "x" in variables else _TARGETS))
    usual = [n for n in named if n in most and n not in kinds and (most[n] == 1 or n == "y")]
    usual = [name for name in usual if not _is_vector(name, formulas) or name == "y"]
    for name in [*classes, *(["D"] if conventions.labels_are_d else usual)][:1]:
        kinds[name] = Kind.CLASSES if conventions.has_classes else Kind.TARGET
    return kinds


def _decorated(letter: str, names: Mapping[str, int]) -> list[str]:
    """The names such as x̂ that may stand for the data where the plain letter is not used."""
    return [name for name, indices in names.items() if Name.of(name).base == letter and indices]


def _is_kernel(name: str, formulas: Sequence[Meaning], most: Mapping[str, int]) -> bool:
    """K is a kernel with two sample indices or as a matrix, and else may count the classes."""
    if name not in most or most[name] == 2:
        return name in most
    products = (node for node in tree.walk_all(formulas) if isinstance(node, Product))
    beside = any(name in map(name_of, product.factors) for product in products)
    inverted = name in tree.divisors(formulas)
    return name == "K" and not inverted and (beside or most[name] == 1 or "x" not in most)


def _is_vector(name: str, formulas: Sequence[Meaning]) -> bool:
    """Whether name_i stands in an inner product, as privileged features z_i do."""
    for node in tree.walk_all(formulas):
        operands = list(node.children) if isinstance(node, tree.Inner | tree.Transpose) else []
        if isinstance(node, Product):
            pairs = pairwise(node.factors)
            operands = [
                b for a, b in pairs if isinstance(a, tree.Transpose) or tree.is_times(a, "·")
            ][-1:]
        if any(name_of(operand) == name and indices_of(operand) for operand in operands):
            return True
    return False


def are_labels(target: str, formulas: Sequence[Meaning], features: Collection[str]) -> bool:
    """Whether the targets multiply a feature or a kernel as written, or select samples."""
    for node in tree.walk_all(formulas):
        for factor in node.children if isinstance(node, Product | tree.Inner) else ():
            others = (o for o in node.children if o is not factor and not _is_exponential(o))
            if _is_factor(target, factor) and any(o.names() & set(features) for o in others):
                return True
        if any(target in one.names() and not orders_data(one) for one in _conditions(node)):
            return True
    return False


def _is_exponential(node: Meaning) -> bool:
    """What multiplies one is a weight, since a label of −1 would make the term concave."""
    return isinstance(node, tree.Builtin) and node.name == "exp"


def _conditions(node: Meaning) -> Sequence[Meaning]:
    match node:
        case tree.Binder(ranges=conditions) | tree.Indicator(conditions):
            return conditions
        case tree.Cases(items):  # not |y_i − wᵀx_i| ≤ δ, which tells no classes apart
            return [
                test for test in items[1::2] if not any(isinstance(n, Add) for n in test.walk())
            ]
    return ()


def _is_factor(name: str, node: Meaning) -> bool:
    if isinstance(node, tree.Paren | Negative | tree.Transpose | tree.Builtin | Product):
        return any(_is_factor(name, child) for child in node.children)
    return name_of(node) == name


def as_used(listed: Sequence[str], formulas: Sequence[Meaning]) -> list[str]:
    """The listed variables by the names that the formulas use: W for the w_k, x for x_1 and x_2."""
    names = list(
        dict.fromkeys(node.name for node in tree.walk_all(formulas) if isinstance(node, Ref))
    )
    found = []
    for name in listed:
        numbered = [n for n in names if Name.of(n).subscript.isdigit() and n.startswith(f"{name}_")]
        if name in names and not (name == "W" and "w" in names):
            found.append(name)
        else:
            found += [name.lower()] if name.lower() in names else numbered or [name]
    return list(dict.fromkeys(found))


def program_variables(formulas: Sequence[Meaning], data: Collection[str]) -> list[str]:
    """The variables of a general program that lists none, as min cᵀx does. Else there are none."""
    uses = [use for use in symbol_uses(formulas) if use.name not in data]
    own = [use for use in uses if Name.of(use.name).base == "x"]
    vectors = vector_operands(formulas)
    has_weights = any(Name.of(use.name).base in _WEIGHTS for use in uses)
    is_sample = any(use.indices and use in vectors for use in own)
    has_calls = any(isinstance(node, tree.Call) for node in tree.walk_all(formulas))
    if (
        has_weights
        or is_sample
        or has_calls
        or not any(use in own for use in symbol_uses(formulas[:1]))
    ):
        return []
    relations = (family.children[0] for family in formulas[1:])
    signed = {name_of(r.children[0]) for r in relations if tree.integer(r.children[-1]) == 0}
    has_arrays = vectors or any(use.indices or is_capital(use.name) for use in uses)
    letters = ("x",) if has_arrays else ("x", "y", "z", "t", "s", "u", "v")
    names = (
        u.name for u in uses if Name.of(u.name).base in letters or u.name in signed & set("stuvyz")
    )
    return list(dict.fromkeys(names))


def may_be_variable(name: str) -> bool:
    return Name.of(name).base not in (*_PARAMETERS, "x", "y", "Y", "K")


def inferred_variables(
    objective: Meaning,
    constraints: Sequence[Meaning],
    ranks: Mapping[str, int],
    data: Collection[str],
) -> list[str]:
    """The variables of a problem that lists none, by how each symbol is used."""
    in_objective = {use.name for use in symbol_uses([objective])}
    in_constraints = {use.name for use in symbol_uses(constraints)}
    uses = [use for use in symbol_uses([objective, *constraints]) if use.name not in data]
    weighting = set(_coefficients([objective, *constraints], ranks, data))
    bounded = {name_of(side) for constraint in constraints for side in tree.sides_of(constraint)}
    losses = (node for node in objective.walk() if isinstance(node, _LOSSES))
    in_losses = {name for loss in losses if len(loss.names()) > 1 for name in loss.names()}
    variables = []
    for name, indexed in most_indices(uses).items():
        base, rank = Name.of(name).base, ranks[name]
        in_both = name in in_objective and name in in_constraints
        if rank == 0:
            plain = in_both and name not in weighting and may_be_variable(name)
            plain = plain and not (base in _WIDTHS and name in in_losses)
            chosen = (is_bias(name) and base not in _PARAMETERS) or plain
        elif (rank == 2 and (is_capital(name) or base == "z")) or base == "x":
            chosen = base == "W"
        elif base in _PER_SAMPLE_DATA and indexed:
            chosen = in_both and name not in weighting
        else:
            weights = not indexed or base in ("w", "b", "W") or len(base) > 1
            chosen = weights or in_both or base in SLACKS or (name in bounded and rank == 1)
        if chosen:
            variables.append(name)
    return variables


def _coefficients(
    formulas: Sequence[Meaning], ranks: Mapping[str, int], data: Collection[str]
) -> Iterator[str]:
    """Names that divide, or that stand before something indexed which is no data."""
    yield from tree.divisors(formulas)
    for factors in (node.factors for node in tree.walk_all(formulas) if isinstance(node, Product)):
        for position, factor in enumerate(factors):
            later = symbol_uses(factors[position + 1 :])
            weighs = any(ranks.get(use.name) and use.name not in data for use in later)
            if weighs and not isinstance(factor, tree.Transpose):
                names = (use.name for use in symbol_uses([factor]))
                yield from (n for n in names if not ranks.get(n) or isinstance(factor, Ref))
