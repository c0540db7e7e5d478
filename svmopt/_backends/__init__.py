"""Ways to find a solution. Nothing here says whether an answer is right."""

from svmopt._backends.exact.backend import ExactBackend
from svmopt._backends.general.auxiliary import minimiser
from svmopt._backends.general.conic_form import conic_form
from svmopt._backends.general.cvxpy_form import as_cvxpy
from svmopt._backends.general.rays import ray_search
from svmopt._backends.general.solvers import installed_solvers, is_installed, require_solver
from svmopt._backends.interface import Backend, Instance, Request, Run
from svmopt._backends.native.backend import NATIVE
from svmopt._backends.polishing.correction import polish, polish_in_units
from svmopt._backends.qp.assembly import assemble
from svmopt._backends.qp.program import PrimalDual, Program
from svmopt._backends.qp.standard_form import StandardForm, joined_solution, standard_form
from svmopt._backends.reductions.chain import ReductionChain
from svmopt._backends.reductions.kernel_factor import KernelFactor
from svmopt._backends.reductions.side import SIDES, Side
from svmopt._backends.reductions.standard import pose
from svmopt._backends.reductions.units import Equilibration
from svmopt._backends.registry import BACKENDS, backend_named, solver_names
from svmopt._backends.shared_kernel import MOST_SHARED, SharedKernel
from svmopt._backends.stopwatch import Stopwatch
