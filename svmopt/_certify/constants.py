"""Every constant of the certificate, with its reason. No proof rests on the value of any."""

import numpy as np

EPSILON = float(np.finfo(float).eps)

# What the residuals forgive

# A sum is as good as zero below this fraction of the sum of its terms' absolute values: each
# term has been rounded a few times.
ROUNDING = 8 * EPSILON
# The same for a quantity that comes out of a linear solve, which loses a few digits more.
NEGLIGIBLE = 1e-13
# A ray is checked at this tolerance, whatever the user's: it claims that no solution exists.
RAY_TOL = 1e-9
# An error in a ray's constraints could buy a descent this many times its own size.
RAY_LEVERAGE = 1e3

# An optimum of zero, at the origin

# Σ α_i y_i x_i counts as zero below this fraction of Σ α_i times each feature's range. Its square
# is the objective, which is then at rounding level.
VANISHING = 1e-8
# The gap is then measured against this fraction of what ½‖w‖² would be if the sum did not cancel,
# so that the default tolerance excuses no more than 1e-9 of that.
FLOOR = 1e-3
# With a kernel, the median distance between samples must be this fraction of the largest norm.
# Otherwise rounding, or an outlier, hides whether the sum vanishes.
LEAST_SPREAD = 0.1

# Guessing a feasible point for the enclosure

# A guess keeps this many times its rounding error away from a constraint, since the check that
# follows rounds too.
SAFETY = 3.0
# A guess that fails is made again with margins this many times as wide.
MARGIN_GROWTH = (1.5, 4.0, 24.0, 256.0)
# Multiplying a point by 1 + ε costs about ε of its objective, which is harmless up to this.
NEAR_MULTIPLE = 1e-8
# A factor for the arguments of norms: far above rounding, and far below any tolerance.
SHRINKING = 1 - 1e-10
# Slacks are held fixed in a second try, if raising them cost this many times the lower end's error.
COSTLY_SLACK = 10.0
# An unknown that can move this many times an equation's error has all the room that it needs.
AMPLE_ROOM = 1e9

# Limits on work. Past one, a check fails or an end is missing; nothing is skipped.

MAX_JACOBIAN_ENTRIES = 5e7  # 400 MB
MAX_REPAIR_WORK = 2e10  # operations of a singular value decomposition: some seconds
MAX_REPAIR_STEPS = 6  # each fixes at 0 the multipliers that the last took below it
MAX_NUDGED_UNKNOWNS = 2000  # a linear program of some hundredths of a second
MAX_EXACT_ENTRIES = 30_000  # of the data: about a second in fractions
MAX_EXACT_HESSIAN = 3e7  # data entries × coupled unknowns: some seconds, for a singular Hessian
MAX_EXACT_WORK = 2e6  # products of short fractions in an elimination: some seconds
