"""Indexed expressions and problems, with the sizes of the data left symbolic."""

from svmopt._algebra import atoms, sets
from svmopt._algebra.calculus import (
    Definition,
    derivative,
    map_factors,
    map_inside,
    substitute,
    substitute_parameters,
)
from svmopt._algebra.cases import (
    Case,
    cases,
    is_nonnegative,
    is_switch,
    quotient,
    restricted,
    support,
)
from svmopt._algebra.coefficients import (
    NEGATIVE_WEIGHT,
    NEGATIVES,
    POSITIVE_WEIGHT,
    POSITIVES,
    TOTAL_WEIGHT,
    is_size,
    parameter,
    size,
)
from svmopt._algebra.decision import QUERY
from svmopt._algebra.export import to_sympy
from svmopt._algebra.expr import ONE, ZERO, Expr, Term, atom, constant, delta, entry, product, total
from svmopt._algebra.formulation import Formulation, Letters, Libsvm, Limit, Task, WrittenSet
from svmopt._algebra.matching import Counterpart, Letter, Matching, best_matchings, translated
from svmopt._algebra.maxima import (
    Branch,
    absolute,
    applied,
    branches_of,
    inside_absolute,
    is_nonnegative_maximum,
    maximum,
)
from svmopt._algebra.monomial import Factor, Monomial
from svmopt._algebra.problem import Constraint, Problem, Relation, Sense
from svmopt._algebra.squares import Square, as_squares
from svmopt._algebra.symbols import (
    CLASS,
    FEATURE,
    SAMPLE,
    Index,
    Kind,
    Name,
    Symbol,
    fresh,
    standard_indices,
)
