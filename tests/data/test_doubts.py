import numpy as np
import pytest

from svmopt._data import read_data

VALUES = np.random.default_rng(0).uniform(1, 9, (14, 2)).round(2)
SUMS, MEANS = (",".join(f"{v:.3f}" for v in row) for row in (VALUES.sum(0), VALUES.mean(0)))


def table(labels):
    return "".join(f"{a},{b},{labels[k % 2]}\n" for k, (a, b) in enumerate(VALUES))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (table("ab") + "1,1,Summe\n", "one row has the label 'Summe': line 16"),
        (table((0, 1)) + "1,1,11\n", "one row has the label 11: line 16"),
        (table("ab") + "1,1,Subtotal\n2,2,Subtotal\n", "'Subtotal' count as a class"),
        (table(("bénin", "Benin")), "'Benin' and 'bénin' count as two"),
        (table((0.5, 1.5)) + f"{SUMS},14\n", "line 16 are the sums"),
        (table((0.5, 1.5)) + f"{MEANS},1\n9,9,1.5\n", "line 16 are the means"),
        (f"{SUMS},14\n" + table((0.5, 1.5)), "line 2 are the sums"),
    ],
    ids=range(7),
)
def test_a_row_that_may_be_no_sample_is_pointed_out(saved, text, says):
    (warning,) = read_data(saved("u,v,label\n" + text)).warnings
    assert says in warning


@pytest.mark.parametrize(
    ("name", "cell", "is_pointed_out"),
    [
        ("Customer ID", lambda k: 7 * k, True),
        ("patient_id", lambda k: k // 3, True),
        ("SampleId", lambda k: k / 2, True),
        ("passengerid", lambda k: 7 * k, True),
        ("Case no.", lambda k: 7 * k, True),
        ("Kunde", lambda k: k + 1, True),
        ("citric acid", lambda k: k / 8, False),
        ("number of rooms", lambda k: k % 4, False),
        ("body mass index", lambda k: 20.5 + k, False),
        ("width", lambda k: 7 * k, False),
    ],
)
def test_an_identifier_is_pointed_out_unless_it_was_chosen(saved, name, cell, is_pointed_out):
    rows = "".join(f"{a},{cell(k)},{k % 2}\n" for k, (a, _) in enumerate(VALUES))
    path = saved(f"u,{name},label\n{rows}")
    assert [name in warning for warning in read_data(path).warnings] == [True] * is_pointed_out
    assert read_data(path, features="0,1").warnings == ()
