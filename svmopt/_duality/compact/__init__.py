"""A further step after the dual: the same optimum, in the form that a paper would print."""

from svmopt._duality.compact.matrices import Gram, Inverse
from svmopt._duality.compact.result import CompactDual, Move
from svmopt._duality.compact.shares import Shares
from svmopt._duality.compact.stages import NamedForm, compact_dual, kernel_form, smooth_compact_dual
