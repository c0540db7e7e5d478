import pytest

from svmopt._errors import Code, InputError
from svmopt._notation.reading import read_formulation


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (r"\min_w (w^T w", "notation"),
        (r"\min_w \|w\|_* + \sum_i w^T x_i", "unsupported"),
        (r"\min_w w^T \begin{bmatrix} w \\ b \end{bmatrix}", "unsupported"),
        (r"\min_b b^2 \text{ s.t. } b \in \{-1, 1\}", "not_convex"),
        (r"\def\a{\a\a} \min_w \a", "too_large"),
    ],
)
def test_a_fault_keeps_its_code_and_gets_a_place(text, code):
    with pytest.raises(InputError) as raised:
        read_formulation(text)
    assert (raised.value.code, raised.value.place.line) == (code, 1)


def test_a_note_has_a_code():
    (note,) = read_formulation("min_{w,b} ||w||^2 subject to y_i (w^T x_i + b) > 1").notes
    assert note.code is Code.READING
