"""A side as min ½xᵀPx + qᵀx + r, Gx ≤ h, Ax = b, for solvers that are not cvxpy's."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from svmopt._backends.memory import require_memory
from svmopt._backends.qp.program import Block, PrimalDual, Program, Sparse, hessian
from svmopt._errors import MismatchError, OptionError, Place, UnsupportedError, option
from svmopt._files import replacing

_OBJECTIVE_ROW = "objective"


@dataclass(frozen=True, eq=False)
class StandardForm:
    """The problem's own objective is `sign` times this one."""

    P: Sparse
    q: np.ndarray
    r: float
    G: Sparse
    h: np.ndarray
    A: Sparse
    b: np.ndarray
    sign: int
    variables: tuple[str, ...]
    inequalities: tuple[str, ...]
    equalities: tuple[str, ...]
    side: str

    def write(self, path: str | Path) -> None:
        """As .npz or .mps, by the name's ending."""
        path = Path(path)
        formats = {".npz": self._npz, ".mps": self._mps}
        if path.suffix.lower() not in formats:
            raise OptionError("The file's name must end in .npz, .mps or .cbf.", Place(str(path)))
        content = formats[path.suffix.lower()]()
        with replacing(path) as file:
            file.write(content)

    def _npz(self) -> bytes:
        entries = len(self.q) * (len(self.q) + len(self.h) + len(self.b))
        # A dense entry takes a tenth of what a solver needs for a coefficient.
        require_memory(entries / 10, "A dense .npz file", "Write .mps, which is sparse.")
        arrays = {name: getattr(self, name).toarray() for name in "PGA"}
        arrays |= {name: getattr(self, name) for name in (*"qrhb", "sign")}
        for name in ("variables", "inequalities", "equalities"):
            arrays[name] = np.array(getattr(self, name), dtype=str)
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        return buffer.getvalue()

    def _mps(self) -> bytes:
        return "".join(f"{line}\n" for line in self._mps_lines()).encode()

    def _mps_lines(self) -> Iterator[str]:
        """Free MPS. The objective's right side is −r, and QUADOBJ is P's lower triangle."""
        rows = (_OBJECTIVE_ROW, *self.inequalities, *self.equalities)
        kinds = "N" + "L" * len(self.h) + "E" * len(self.b)
        yield f"* The problem's own objective is {self.sign} times this one."
        yield f"NAME {self.side}"
        yield "ROWS"
        yield from (f" {kind} {row}" for kind, row in zip(kinds, rows, strict=True))
        yield "COLUMNS"
        columns = sparse.vstack([self.G, self.A], format="csc")
        for j, (name, cost) in enumerate(zip(self.variables, self.q.tolist(), strict=True)):
            yield f" {name} {_OBJECTIVE_ROW} {cost!r}"
            yield from (f" {name} {rows[i + 1]} {value!r}" for i, value in _column(columns, j))
        yield "RHS"
        right = np.concatenate([[-self.r], self.h, self.b]).tolist()
        yield from (
            f" rhs {row} {value!r}" for row, value in zip(rows, right, strict=True) if value
        )
        yield "BOUNDS"
        yield from (f" FR bounds {name}" for name in self.variables)
        if self.P.nnz:
            yield "QUADOBJ"
            lower = sparse.tril(self.P, format="csc")
            for j, name in enumerate(self.variables):
                yield from (f" {name} {self.variables[i]} {v!r}" for i, v in _column(lower, j))
        yield "ENDATA"


def standard_form(program: Program) -> StandardForm:
    """A row of the primal has its multiplier's name. Those of a dual are numbered from c0."""
    equal = program.equal
    if program.needs_cones:
        raise UnsupportedError(
            "This problem has a quadratic constraint or needs other cones, and the standard form "
            "has only linear constraints.",
            advice=f"Try {option('side', 'dual')}, or export it as .cbf.",
        )
    lengths = np.diff(program.factor.indptr).astype(float)
    count = min(len(program.cost) ** 2, np.sum(lengths**2))
    require_memory(count / 4, "The matrix P", "Export the other side, or use fewer samples.")
    titles = list(program.row_names) if program.side == "primal" else []
    titles += [f"c{k}" for k in range(len(titles), len(program.rows))]
    rows = np.array([n for pair in zip(titles, program.rows, strict=True) for n in _names(*pair)])
    return StandardForm(
        P=hessian(program.factor),
        q=program.cost,
        r=program.offset,
        G=program.matrix[~equal],
        h=0.0 - program.constant[~equal],
        A=program.matrix[equal],
        b=0.0 - program.constant[equal],
        sign=program.sign,
        variables=tuple(column_names(program)),
        inequalities=tuple(rows[~equal].tolist()),
        equalities=tuple(rows[equal].tolist()),
        side=program.side,
    )


def joined_solution(
    program: Program, x: ArrayLike, z: ArrayLike | None = None, y: ArrayLike | None = None
) -> PrimalDual:
    """From a solution of the standard form, with the multipliers of zᵀ(Gx − h) + yᵀ(Ax − b)."""
    equal, multipliers = program.equal, np.zeros(len(program.equal))
    columns = _vector("x", x, len(program.cost), "variable")
    multipliers[~equal] = _vector("z", z, int(np.sum(~equal)), "inequality")
    multipliers[equal] = _vector("y", y, int(np.sum(equal)), "equality")
    return PrimalDual(columns, multipliers)


def column_names(program: Program) -> list[str]:
    return [name for v, block in program.columns.items() for name in _names(v.name, block)]


def _names(title: str, block: Block) -> list[str]:
    title = title.lstrip("#")
    if not block.shape:
        return [title] * len(block.entries)
    return [f"{title}[{','.join(map(str, at))}]" for at in zip(*block.positions, strict=True)]


def _column(matrix: Sparse, j: int) -> Iterator[tuple[int, float]]:
    span = slice(matrix.indptr[j], matrix.indptr[j + 1])
    return zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True)


def _vector(name: str, given: ArrayLike | None, length: int, per: str) -> np.ndarray:
    wanted = f"{name} must be {length} finite numbers, one for each {per} of the exported problem"
    try:
        vector = np.array([] if given is None else given, dtype=float).ravel()
    except (TypeError, ValueError):
        raise MismatchError(f"{wanted}.") from None
    if len(vector) != length:
        raise MismatchError(
            f"{wanted}, and it has {len(vector)}. Give the side, data and options of the export."
        )
    if not np.isfinite(vector).all():
        raise MismatchError(f"{wanted}.")
    return vector
