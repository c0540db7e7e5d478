"""Convex and concave functions other than the maximum, one in each file."""

from svmopt._algebra.atoms.entropy import ENTROPY, entropy
from svmopt._algebra.atoms.exponential import EXP, exp
from svmopt._algebra.atoms.function import (
    OUTSIDE,
    Call,
    Function,
    Local,
    domain_of,
    functions_in,
    proportion,
    unknowns_of,
)
from svmopt._algebra.atoms.length import LENGTH, length
from svmopt._algebra.atoms.log_sum_exp import LOG_SUM_EXP
from svmopt._algebra.atoms.logarithm import LOG, log
from svmopt._algebra.atoms.logistic import LOGISTIC
from svmopt._algebra.atoms.magnitude_power import MAGNITUDE_POWER
from svmopt._algebra.atoms.norm import NORM, norm
from svmopt._algebra.atoms.piecewise import PIECEWISE, Pieces
from svmopt._algebra.atoms.power import POWER, power
from svmopt._algebra.atoms.ratio import RATIO, ratio
from svmopt._algebra.atoms.recognition import inverse_of, logarithm_of, power_of, recognised
