"""A side as min cᵀx + r, b − Ax ∈ K, for a product K of standard cones."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from svmopt._backends.general.cvxpy_form import for_solver
from svmopt._backends.memory import require_memory
from svmopt._backends.qp.program import Program, Sparse
from svmopt._backends.qp.standard_form import column_names
from svmopt._errors import Place, UnsupportedError
from svmopt._files import replacing


@dataclass(frozen=True, eq=False)
class ConicForm:
    """The cones come in the order of these fields, as SCS and Clarabel take them.

    zero, nonnegative: numbers of rows.
    second_order: the length of each cone ‖u‖ ≤ t, with t first.
    exponential: the number of triples with y·exp(x/y) ≤ z.
    power: the a of each triple with |z| ≤ xᵃy¹⁻ᵃ.
    variables: a name for each column. Those that the cones need are t0, t1, …
    """

    c: np.ndarray
    r: float
    A: Sparse
    b: np.ndarray
    zero: int
    nonnegative: int
    second_order: list[int]
    exponential: int
    power: list[float]
    sign: int
    variables: list[str]

    def write(self, path: Path) -> None:
        formats = {".npz": self._npz, ".cbf": lambda: "\n".join(self._cbf_lines()).encode()}
        if path.suffix.lower() not in formats:
            cause = "This problem needs cones, so the file's name must end in .cbf or .npz."
            raise UnsupportedError(cause, Place(str(path)))
        content = formats[path.suffix.lower()]()
        with replacing(path) as file:
            file.write(content)

    def _npz(self) -> bytes:
        require_memory(
            np.prod(self.A.shape) / 10, "A dense .npz file", "Write .cbf, which is sparse."
        )
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **vars(self) | {"A": self.A.toarray()})
        return buffer.getvalue()

    def _cbf_lines(self) -> Iterator[str]:
        """The Conic Benchmark Format, which has an exponential cone's entries in reverse."""
        rows, first = np.arange(len(self.b)), self.zero + self.nonnegative + sum(self.second_order)
        triples = slice(first, first + 3 * self.exponential)
        rows[triples] = rows[triples].reshape(-1, 3)[:, ::-1].ravel()
        exponents = sorted(set(self.power))
        cones = [("L=", self.zero), ("L+", self.nonnegative)]
        cones += [("Q", size) for size in self.second_order] + [("EXP", 3)] * self.exponential
        cones += [(f"@{exponents.index(a)}:POW", 3) for a in self.power]
        cones = [cone for cone in cones if cone[1]]
        yield from (f"# The problem's own objective is {self.sign} times this one.", "VER", "3", "")
        if exponents:
            yield from ("POWCONES", f"{len(exponents)} {2 * len(exponents)}")
            yield from (f"2\n{a!r}\n{1 - a!r}" for a in exponents)
            yield ""
        yield from ("OBJSENSE", "MIN", "", "VAR", f"{len(self.c)} 1", f"F {len(self.c)}", "")
        yield from ("CON", f"{len(rows)} {len(cones)}", *(f"{k} {size}" for k, size in cones), "")
        yield from _entries("OBJACOORD", self.c)
        yield from ("OBJBCOORD", repr(self.r), "")
        yield from _entries("ACOORD", -self.A[rows])
        yield from _entries("BCOORD", self.b[rows])


def conic_form(program: Program) -> ConicForm:
    import cvxpy

    x = cvxpy.Variable(len(program.cost))
    problem, _ = for_solver(program, x, quadratic=False)
    data = problem.get_problem_data("SCS", solver_opts={"use_quad_obj": False})[0]
    start, cones = data["param_prob"].var_id_to_col[x.id], data["dims"]
    names = [f"t{number}" for number in range(len(data["c"]) - x.size)]
    names[start:start] = column_names(program)
    return ConicForm(
        data["c"],
        program.offset,
        sparse.csr_array(data["A"]),
        data["b"],
        cones.zero,
        cones.nonneg,
        list(cones.soc),
        cones.exp,
        list(map(float, cones.p3d)),
        program.sign,
        names,
    )


def _entries(keyword: str, array: Sparse) -> Iterator[str]:
    entries = sparse.coo_array(array)
    entries.eliminate_zeros()
    if entries.nnz:
        listed = zip(*(axis.tolist() for axis in (*entries.coords, entries.data)), strict=True)
        yield from (keyword, str(entries.nnz), *(" ".join(map(repr, one)) for one in listed), "")
