"""One formulation of a comparison, written in its own letters."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from svmopt._algebra import Constraint, Problem, Symbol
from svmopt._duality import Pairing
from svmopt._duality.compact import CompactDual, NamedForm, compact_dual
from svmopt._notation.writing import Node, Writer
from svmopt._notation.writing.formulas import formula
from svmopt._report.lecture import Lecturer
from svmopt._report.lecture.compact import compact_lecturer
from svmopt._study.paper.differences import Contrast, Link
from svmopt._study.paper.pieces import Piece


@dataclass(frozen=True)
class Column:
    name: str
    contrast: Contrast

    @property
    def writer(self) -> Writer:
        return self.lecturer.writer

    @cached_property
    def lecturer(self) -> Lecturer:
        lecturer = Lecturer.of(self.contrast.derivation, "index", {})
        return compact_lecturer(lecturer, *self.compact) if self.compact else lecturer

    @cached_property
    def compact(self) -> tuple[CompactDual, NamedForm | None] | None:
        return compact_dual(self.contrast.derivation)

    def problem(self, step: str) -> Problem:
        contrast = self.contrast
        return contrast.dual if step == "dual" else contrast.derivation.formulation.problem

    def links(self, step: str, role: str) -> list[Link]:
        return [k for k in self.contrast.links if (k.first.step, k.first.role) == (step, role)]

    def lines(self, pieces: Iterable[Piece]) -> tuple[Node, ...]:
        return tuple(line for piece in pieces for line in self._written(piece))

    def _written(self, piece: Piece) -> list[Node]:
        source, writer = piece.source, self.writer
        if isinstance(source, Symbol):
            return [writer.inline(source)]
        if isinstance(source, Constraint):
            return writer.statements([source])
        if isinstance(source, Pairing):
            return writer.complementary(source.atom, source.constraint)
        return [formula((source,), writer.scope)]
