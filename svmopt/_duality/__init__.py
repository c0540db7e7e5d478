"""From a primal to its Lagrangian, duals and optimality conditions."""

from svmopt._duality.conjugates import conjugates_at_multipliers, domain_constraints
from svmopt._duality.derivation import derive, of_parts
from svmopt._duality.epigraph import epigraph, in_smooth_variables
from svmopt._duality.kernel import with_kernel
from svmopt._duality.lagrangian import holds_samples, is_margin
from svmopt._duality.linear import (
    arranged,
    diagonal_coefficient,
    gradient,
    holding,
    involving,
    solve_for,
    variables_in,
    without_kernel,
    without_matrix,
)
from svmopt._duality.steps import (
    Assumption,
    Conjugate,
    Decision,
    Derivation,
    Dual,
    Epigraph,
    Kkt,
    Lagrangian,
    Margin,
    NoDecision,
    Obstacle,
    Pairing,
    Purpose,
    Ranking,
    Recovery,
    Stationarity,
    Threshold,
    Wolfe,
)
from svmopt._duality.weights import weighted
