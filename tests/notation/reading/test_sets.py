"""Indices, sets and labels that are easy to misread, each against a plainer spelling."""

import numpy as np
import pytest

import svmopt
from svmopt._errors import InputError
from svmopt._notation.reading import read_formulation
from tests.backends.problems import samples

RIDGE = r"\min_{w,b} \|w\|^2"
HINGE = r"\sum_i \max(0, 1 - y_i (w^T x_i + b))"
SAME = {
    "samples beside a function's argument x": (
        r"\min_a \sum_i [1 - y_i f(x_i)]_+ \text{ where } f(x) = \sum_j a_j K(x, x_j)",
        r"\min_a \sum_i [1 - y_i \sum_j a_j K_{ij}]_+",
    ),
    "a colon keeps the other letter free": (
        r"\min_a \sum_k (\sum_{i : k \ne y_i} a_{ik} - 1)^2",
        r"\min_a \sum_k (\sum_{i : y_i \ne k} a_{ik} - 1)^2",
    ),
    "an index that is free in the constraint": (
        r"\min_a \sum_i (a_i - y_i)^2 \text{ s.t. } \sum_{i < j} a_i \le y_j",
        r"\min_a \sum_i (a_i - y_i)^2 \text{ s.t. } \sum_{i : j > i} a_i \le y_j",
    ),
    "a group whose size is the limit": (
        r"\min_w \sum_i \sum_{j=1}^{n_i} \max(0, 1 - y_j^i w_i^T x_j^i)"
        r" \text{ s.t. } w_i^T x_j^i \le 1, \forall i, j = 1, \dots, n_i",
        r"\min_w \sum_j \max(0, 1 - y_j w_{i_j}^T x_j) \text{ s.t. } w_{i_j}^T x_j \le 1",
    ),
    "blocks of a vector that X multiplies": (
        r"\min_w \|y - Xw\|^2 + \sum_{g \in G} \|w_g\|_1^2",
        r"\min_w \sum_i (y_i - w^T x_i)^2 + \sum_g \|w_g\|_1^2",
    ),
    "a block in an ∞-norm, whatever its letter": (
        r"\min_w \|y - Xw\|^2 + \sum_{k=1}^K \|w_k\|_\infty",
        r"\min_w \sum_i (y_i - w^T x_i)^2 + \sum_k \|w_{G_k}\|_\infty",
    ),
    "a set for each class": (
        r"\min_w \sum_q \sum_{i \in C_q} (w_q^T x_i - 1)^2 \text{ where } C_q = \{i : y_i = q\}",
        r"\min_w \sum_k \sum_{i : y_i = k} (w_k^T x_i - 1)^2",
    ),
    "augmented vectors": (
        r"\min_{\hat w} \sum_i \max(0, 1 - y_i \hat w^T \hat x_i)"
        r" \text{ where } \hat x_i = [x_i^T, 1]^T, \hat w = [w^T, b]^T",
        rf"\min_{{w,b}} {HINGE}",
    ),
    "a class as the limit of a sum": (
        r"\min_w \sum_i \sum_{k=1}^{y_i - 1} (w_k^T x_i - 1)^2",
        r"\min_w \sum_i \sum_{k < y_i} (w_k^T x_i - 1)^2",
    ),
    "a family of losses": (
        rf"{RIDGE} + \sum_i \rho_{{\tau_1}}(w^T x_i - b),"
        r" \quad \rho_\tau(u) = \max(\tau u, -u)",
        rf"{RIDGE} + \sum_i \max(\tau_1 (w^T x_i - b), b - w^T x_i)",
    ),
    "the weights inside a kernel": (
        rf"{RIDGE} + {HINGE.replace('w^T x_i', 'k(w, x_i)')}",
        rf"{RIDGE} + {HINGE}",
    ),
    "a lower-case transpose": (
        rf"{RIDGE} + {HINGE.replace('w^T x_i', 'x_i^t w')}",
        rf"{RIDGE} + {HINGE}",
    ),
    "an ellipsis": (
        r"\min_t \sum_{i=1}^n (y_i - t_i)^2 \text{ s.t. } t_1 \le t_2 \le \dots \le t_n",
        r"\min_t \sum_{i=1}^n (y_i - t_i)^2 \text{ s.t. } t_i \le t_{i+1}, i = 1, \dots, n-1",
    ),
    "a range that belongs to its letter": (
        r"\min_{w,\xi} \|w\|^2 + \sum_{i=1}^m \sum_{j=1}^n \xi_{ij}^2"
        r" \text{ s.t. } w^T (x_i^+ - x_j^-) \ge 1 - \xi_{ij}",
        r"\min_{w,\xi} \|w\|^2 + \sum_{i : y_i = 1} \sum_{j : y_j = -1} \xi_{ij}^2"
        r" \text{ s.t. } w^T (x_i - x_j) \ge 1 - \xi_{ij},"
        r" \forall i : y_i = 1, \forall j : y_j = -1",
    ),
}
X, Y = samples()


@pytest.mark.parametrize("name", SAME)
def test_two_spellings(meaning, name):
    written, plain = SAME[name]
    assert meaning(written) == meaning(plain)


def test_a_primed_cost_is_a_parameter_of_its_own():
    text = rf"{RIDGE} + C {HINGE} + C' \sum_i (w^T x_i)^2"
    assert read_formulation(text).parameters == ("C", "C'")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rf"{RIDGE} + {HINGE} + \sum_{{j=2}}^m |w^T u_j|", "leaves out some of the points"),
        (rf"{RIDGE} + {HINGE} + \sum_{{j=1}}^{{m-1}} |w^T u_j|", "leaves out some of the points"),
    ],
)
def test_what_would_be_dropped_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_formulation(text)


def test_a_name_is_what_it_is_given_as():
    text = r"\min_{w,b} \|A w + b - 1\|^2 + \|B w + b\|^2"
    ones, zeros = X[Y > 0], X[Y < 0]
    as_classes = svmopt.solve(text, X, Y).primal_objective
    assert svmopt.solve(text, bind={"A": ones, "B": zeros}).primal_objective == pytest.approx(
        as_classes
    )
    shrunk = svmopt.solve(r"\min_w \|w - \Gamma v\|^2", params={"Gamma": 2}, bind={"v": [1, 2]})
    assert shrunk.variables["w"] == pytest.approx([2, 4])


def test_data_of_one_class_need_no_entries_for_the_other():
    text = rf"{RIDGE} + {HINGE} + \sum_{{i : y_i = -1}} s_i \max(0, w^T x_i)"
    costs = np.arange(len(Y)) / 4
    whole, own = (svmopt.solve(text, X, Y, bind={"s": s}) for s in (costs, costs[Y < 0]))
    assert own.primal_objective == pytest.approx(whole.primal_objective)


def test_a_letter_that_is_taken_for_a_groups_size_is_noted():
    text = r"\min_w \sum_k (\sum_{i \in S_k} w^T x_i - p_k)^2"
    assert any("number of members" in note for note in read_formulation(text).notes)


def test_the_size_of_equal_groups_is_not_the_number_of_samples():
    text = r"\min_w \sum_t \|w_t\|^2 + \frac1m \sum_t \sum_{i=1}^m (y_{it} - w_t^T x_{it})^2"
    bind = {"t": np.arange(len(Y)) % 3}
    written, plain = (svmopt.solve(t, X, Y, bind=bind) for t in (text, text.replace("1m", "16")))
    assert written.primal_objective == pytest.approx(plain.primal_objective)


def test_data_on_pairs_are_a_list_or_a_matrix():
    text = r"\min_w \|w\|^2 + \sum_{(i,j) \in P} (z_{ij} - w^T (x_i - x_j))^2"
    pairs, matrix = np.array([[0, 1], [4, 2], [7, 3]]), np.outer(X[:, 0], X[:, 1])
    listed, whole = (
        svmopt.solve(text, X, bind={"P": pairs, "z": z}) for z in (matrix[*pairs.T], matrix)
    )
    assert listed.primal_objective == pytest.approx(whole.primal_objective)


def test_a_matrix_of_numbers_is_convex_if_it_is_semidefinite():
    text = r"\min_x x^T \begin{bmatrix} 2 & 1 \\ 1 & 3 \end{bmatrix} x \text{ s.t. } x_1 + x_2 = 1"
    assert svmopt.solve(text).primal_objective == pytest.approx(5 / 3)
    with pytest.raises(InputError) as raised:
        svmopt.solve(text.replace("3", "0"))
    assert raised.value.code == "not_convex"


def test_a_variance_is_convex():
    text = r"""\min_w \sum_i (w^T x_i - \bar f)^2 + \sum_i \max(0, 1 - y_i w^T x_i),
        \text{ where } \bar f = \frac1n \sum_j w^T x_j"""
    covariance = np.cov(X.T, ddof=0) * len(X)
    same = svmopt.solve("basis-hinge", X, Y, bind={"R": covariance})
    assert svmopt.solve(text, X, Y).primal_objective == pytest.approx(same.primal_objective)
