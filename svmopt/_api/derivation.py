"""`derive`, and the printable steps that it returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import get_args

import sympy

from svmopt import _catalog, _duality
from svmopt._algebra import Expr, Problem, to_sympy
from svmopt._errors import UnsupportedError, unknown
from svmopt._notation.writing import Display, Notation, as_latex
from svmopt._report import lecture
from svmopt._report.page import Page, ProblemFile, latex, markdown, text
from svmopt._report.terminal import showable


class _Printable:
    """The formats that a whole derivation and a single step share."""

    @cached_property
    def _page(self) -> Page:
        """What a browser or a notebook shows."""
        raise NotImplementedError

    @property
    def _sources(self) -> Sequence[Page | ProblemFile]:
        """What is written as text, LaTeX or Markdown."""
        return [self._page]

    def __repr__(self) -> str:
        return showable("\n\n".join(map(text.write, self._sources)))

    def latex(self) -> str:
        r"""LaTeX that needs only amsmath: a complete document, or one step to paste into one.

        >>> derive("c-svm").latex().splitlines()[0]
        '\\documentclass{article}'
        """
        return "\n\n".join(map(latex.write, self._sources))

    def markdown(self) -> str:
        """Markdown whose mathematics renders on GitHub.

        >>> derive("c-svm").kkt.markdown().splitlines()[0]
        '## KKT conditions'
        """
        return "\n\n".join(map(markdown.write, self._sources))

    def html(self) -> str:
        """A web page with MathML, which works offline.

        >>> "<math" in derive("c-svm").dual.html()
        True
        """
        from svmopt._report.page import html

        return html.write(self._page)

    def _repr_markdown_(self) -> str:
        return markdown.write(self._page, markdown.NOTEBOOK)


class Step(_Printable):
    """One step of a derivation, such as `derive(form).dual`.

    A step that is a problem prints with its declarations and defaults, so that its text, LaTeX
    or Markdown can be given to `derive` or `solve` again.

    Attributes
    ----------
    name : str
        The step's name in `Steps`, such as "wolfe_dual".

    Examples
    --------
    >>> derive("hard-margin").kernel_dual
    # Kernel dual. The features occur only in inner products, so a kernel can take their place.
    max_α       Σ_i α_i − ½ Σ_i Σ_j α_i α_j y_i y_j K_ij
    subject to  α_i ≥ 0   ∀i
                Σ_i α_i y_i = 0
    where       α ∈ ℝ^n,   K ∈ ℝ^{n×n},   y_i ∈ {−1, +1},   i = 1, …, n
    """

    def __init__(self, name: str, lecturer: lecture.Lecturer) -> None:
        self.name, self._lecturer = name, lecturer

    @cached_property
    def _explanation(self) -> lecture.Explanation:
        return lecture.STEPS[self.name](self._lecturer)

    @cached_property
    def _file(self) -> ProblemFile | None:
        return lecture.problem_file(self._explanation, self._lecturer)

    @cached_property
    def _page(self) -> Page:
        """A step that is a problem shows that problem, without the working that led to it."""
        blocks = [self._file.problem] if self._file else self._explanation.blocks
        return Page(None, [replace(self._explanation, blocks=blocks).section])

    @property
    def _sources(self) -> Sequence[Page | ProblemFile]:
        return [self._file or self._page]

    def to_sympy(self) -> sympy.Basic:
        """The step's mathematics in SymPy's `Sum` and `IndexedBase`, with indices from 1.

        Returns
        -------
        sympy.Basic
            For a problem, the tuple (objective, constraints); for the Lagrangian, an expression;
            and for conditions, a tuple of relations. For several problems, a tuple of those.

        Examples
        --------
        >>> objective, constraints = derive("hard-margin").dual.to_sympy()
        >>> len(constraints)
        2
        """
        result, section = self._explanation.result, self._explanation.section
        if result is None:
            raise UnsupportedError(" ".join(map(str, (f"{section.title}:", *section.body))))
        if isinstance(result, Expr):
            exported = to_sympy(result)
        elif isinstance(result, Problem):
            constraints = sympy.Tuple(*map(to_sympy, result.constraints))
            exported = sympy.Tuple(to_sympy(result.objective), constraints)
        else:
            exported = sympy.Tuple(*map(to_sympy, result))
        rename = self._lecturer.writer.alphabet.rename
        return exported.xreplace({sympy.Symbol(a): sympy.Symbol(b) for a, b in rename.items()})

    def _repr_latex_(self) -> str | None:
        blocks = (block for section in self._page.sections for block in section.blocks)
        displays = (block for block in blocks if isinstance(block, Display))
        return "\n".join(f"$${as_latex(display)}$$" for display in displays) or None


class _StepOfEach(Step):
    """One step for each problem of a model."""

    def __init__(self, steps: Sequence[Step], derivation: _duality.Derivation) -> None:
        super().__init__(steps[0].name, steps[0]._lecturer)
        self._steps, self._derivation = steps, derivation
        self._lecturers = [step._lecturer for step in steps]

    @cached_property
    def _page(self) -> Page:
        sections = [
            replace(section, title=f"Problem {number}: {section.title}")
            for number, step in enumerate(self._steps, start=1)
            for section in step._page.sections
        ]
        if self.name == "recovery":
            sections.append(lecture.decision_section(self._derivation, self._lecturers))
        return Page(None, sections)

    @property
    def _sources(self) -> Sequence[Page | ProblemFile]:
        files = [step._file for step in self._steps if step._file]
        if len(files) < len(self._steps):
            return [self._page]
        return lecture.as_one_file(files, self._derivation, self._lecturers, self.name)

    def to_sympy(self) -> sympy.Basic:
        return sympy.Tuple(*(step.to_sympy() for step in self._steps))


class Steps(_Printable):
    """A whole derivation, which prints as a lecture. Iterating gives its steps in order.

    Attributes
    ----------
    primal, epigraph, lagrangian, stationarity, wolfe_dual, dual, kernel_dual, kkt, recovery : Step
        Each step. `steps["dual"]` is `steps.dual`. For a model of several problems, a step shows
        each in turn.
    compact_dual : Step
        The dual as a paper would print it. It is the dual itself if that has no simpler form.
    subproblems : list of Steps or None
        For such a model, the derivation of each problem alone.

    Examples
    --------
    >>> steps = derive("c-svm")
    >>> [step.name for step in steps][:3], steps["wolfe-dual"] is steps.wolfe_dual
    (['primal', 'epigraph', 'lagrangian'], True)
    """

    primal: Step
    epigraph: Step
    lagrangian: Step
    stationarity: Step
    wolfe_dual: Step
    dual: Step
    kernel_dual: Step
    kkt: Step
    recovery: Step
    compact_dual: Step

    def __init__(self, derivation: _duality.Derivation, lecturers: list[lecture.Lecturer]) -> None:
        self._derivation, self._lecturers = derivation, lecturers
        parts = [Steps(one.derivation, [one]) for one in lecturers] if derivation.parts else None
        self.subproblems = parts
        for name in lecture.STEPS:
            of_each = parts and _StepOfEach([part[name] for part in parts], derivation)
            setattr(self, name, of_each or Step(name, lecturers[0]))

    def __getitem__(self, name: str) -> Step:
        wanted = str(name).lower().replace("-", "_")
        if wanted not in lecture.STEPS:
            raise unknown("step", str(name), lecture.STEPS)
        return getattr(self, wanted)

    def __iter__(self) -> Iterator[Step]:
        return (self[name] for name in lecture.STEPS)

    @cached_property
    def _page(self) -> Page:
        if self.subproblems:
            return lecture.whole_model(self._derivation, self._lecturers)
        return lecture.whole(self._lecturers[0])


def derive(
    form: str | Path, *, rename: Mapping[str, str] | None = None, notation: Notation = "index"
) -> Steps:
    """Derive the Lagrangian, the duals and the KKT conditions of a primal.

    Parameters
    ----------
    form : str or Path
        A catalog name, a file, or the problem's own text.
    rename : mapping of str to str, optional
        Other letters for symbols, as in `{"alpha": "lambda"}`. α* follows α.
    notation : {"index", "matrix"}, default "index"
        Whether sums over the samples are written out, or as products of vectors and matrices.

    Returns
    -------
    Steps
        The derivation, with each step as an attribute.

    Examples
    --------
    >>> steps = derive("c-svm", rename={"alpha": "lambda"}, notation="matrix")
    >>> print(str(steps.kernel_dual).splitlines()[2])
    max_λ       𝟏ᵀλ − ½ λᵀdiag(y) K diag(y) λ
    """
    if notation not in get_args(Notation):
        raise unknown("notation", str(notation), get_args(Notation))
    derivation = _duality.derive(_catalog.load(form))
    renamed, parts = lecture.renaming(derivation, rename or {}), derivation.parts or (derivation,)
    lecturers = [
        replace(lecture.Lecturer.of(part, notation, renamed), is_part=len(parts) > 1)
        for part in parts
    ]
    return Steps(derivation, lecturers)
