from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmopt._data import dense, read_data
from svmopt._errors import InputError

FEATURES = [[3.5, 3], [4, -0.25], [1, 1]]
ROWS = "3.5,3,1\n4,-0.25,1\n1,1,-1\n"
NAMED = "u,v,label\n" + ROWS
SAME_TABLE = {
    "plain": ROWS,
    "header": NAMED,
    "no final newline": ROWS.strip(),
    "mark and CRLF": "\ufeff" + NAMED.replace("\n", "\r\n"),
    "CR": NAMED.replace("\n", "\r"),
    "tabs": NAMED.replace(",", "\t"),
    "aligned": "  3.5   3 \t 1 \n  4  -0.25  +1\n  1    1  -1.0  \n",
    "padded": NAMED.replace(",", " , "),
    "decimal commas": NAMED.replace(",", ";").replace(".", ","),
    "decimal commas, no header": ROWS.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": ROWS.replace(",", " ").replace(".", ","),
    "quoted decimal commas": '"3,5",3,1\n4,"-0,25",1\n1,1,-1\n',
    "empty rows": "\n,,\nu,v,label\n\n3.5,3,1\n,,\n4,-0.25,1\n1,1,-1\n  \n",
    "title": "Homework 3, question 2\n\n" + NAMED,
    "padded title": "Homework,,\nYear,2024,\n,,\n" + NAMED,
    "title, no header": "Homework 3\n" + ROWS,
    "title of three words": ("My,training,data\n" + NAMED).replace(",", " "),
    "title that starts with a number": "2024 survey\n" + NAMED,
    "title like a pair": "Exported 10:30\n" + NAMED,
    "comments": '# the "first try\n' + ROWS + "# end\n",
    "savetxt": "# " + NAMED,
    "trailing separator": NAMED.replace("\n", ",\n"),
    "left margin": "".join(f",{line}\n" for line in NAMED.split()),
    "typographic minus": ROWS.replace("-", "−"),
    "name on two lines": '"u\n(cm)",v,label\n' + ROWS,
    "row labels": ",u,v,label\n0,3.5,3,1\n1,4,-0.25,1\n2,1,1,-1\n",
    "pandas' own names": "0,1,2\n" + ROWS,
    "pandas' names and a label": "0,1,label\n" + ROWS,
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(saved, text):
    data = read_data(saved(text))
    assert data.features.tolist() == FEATURES
    assert list(map(str, data.targets)) == ["1", "1", "-1"]


@settings(max_examples=150)
@given(
    table=st.integers(1, 4).flatmap(
        lambda width: st.lists(
            st.lists(st.floats(-1e9, 1e9), min_size=width, max_size=width), min_size=2, max_size=5
        )
    ),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", " ."]),
    header=st.booleans(),
    title=st.booleans(),
    labels=st.sampled_from([(0, 1), ("no", "yes"), ("-", "+")]),
)
def test_every_digit_and_label_survives(tmp_path_factory, table, marks, header, title, labels):
    targets = [labels[i % 2] for i in range(len(table))]
    rows = [
        [*(repr(value).replace(".", marks[1]) for value in row), str(target)]
        for row, target in zip(table, targets, strict=True)
    ]
    rows = [["Title"]] * title + [[f"c{i}" for i in range(len(rows[0]))]] * header + rows
    path = tmp_path_factory.getbasetemp() / "drawn.csv"
    path.write_text("\n".join(map(marks[0].join, rows)))
    data = read_data(path)
    assert (data.features.tolist(), data.targets.tolist()) == (table, targets)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("u,v,label\n3,3,1\n4,,1\n1,1,-1\n", "line 3, column 2.*'v' is missing.*drop_missing=True"),
        ("u,v,label\n\n3,3,1\n\nNaN,3,1\n", "line 5, column 1.*missing"),
        ("NA,?,cat\n4,3,dog\n1,1,cat\n", "line 1, column 1.*missing"),
        ("3,3,1\n4,inf,1\n", "line 2, column 2.*infinite"),
        ("3,3,1\n4,3,1e999\n", "line 2, column 3.*infinite"),
        ("3,3,a\n4,3,\n1,1,b\n", "line 2, column 3.*target is missing"),
        ("3,,1\n4,,1\n", "line 1, column 2.*Every row has a gap"),
        ("3,3,1\n4,1_0,1\n", "line 2, column 2.*'1_0'"),
        ("3,x,1\n4,3,1\n1,1,-1\n", "line 1, column 2.*'x'.*header=True"),
        ("x,3,1\n4,3,1\n1,1,-1\n", "line 1, column 1.*'x'"),
        ("3,3,1\n4,3,l\n1,1,-1\n", "line 2, column 3.*text among numbers"),
        ("a,1,2\nb,3,4\n", "line 1, column 1.*target=0.*features='1'"),
        ("3,3\n4,3,1\n1,1,-1\n", "line 1.*3 columns.*has 2"),
        ("3,3,1\n4,3,5,1\n1,1,-1\n", "line 2.*3 columns.*has 4"),
        ("u,v\n" + ROWS, "line 1.*one name"),
        ('3,3,1\n4,"3,1\n1,1,-1\n', "line 2.*quotation"),
        ("1,234\t1\n2,500\t0\n", "line 1, column 1.*thousands"),
        ("1.234;2,5;1\n3;4;0\n", "thousands"),
        ("1\n2\n3\n", "No column is left"),
        ("u,v,label\n", "no rows"),
        ("\n \n", "no data"),
        (NAMED.encode("utf-16-le"), "UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(saved, text, says):
    with pytest.raises(InputError, match=says):
        read_data(saved(text))


def test_a_first_row_that_might_be_a_header_is_pointed_out(saved):
    path = saved("0,1,2\n5,3,1\n4,4,2\n")
    assert read_data(path).n_samples == 3
    assert "header=True" in read_data(path).warnings[0]
    assert read_data(path, header=True).n_samples == 2
    assert read_data(path, header=False).warnings == ()
    assert "header=False" in read_data(saved("0,1,2\n" + ROWS)).warnings[0]


def test_a_header_of_measurements_is_pointed_out(saved):
    path = saved("400,410,kind\n1,2,a\n3,4,b\n5,6,a\n7,8,b\n")
    assert "header=True" in read_data(path).warnings[0]
    assert read_data(path, target="kind").feature_names == ("400", "410")


def test_a_long_table_keeps_its_rows_in_order_around_a_gap_and_names_a_late_fault(saved):
    rows = [f"{k},{k / 4},{k % 2}" for k in range(20_000)]
    rows[9_000] = "1,,1"
    data = read_data(saved("\n".join(rows)), drop_missing=True)
    assert data.features.tolist() == [[k, k / 4] for k in range(20_000) if k != 9_000]
    with pytest.raises(InputError, match=r"line 20001, column 2.*'x'"):
        read_data(saved("\n".join([*rows, "1,x,1"])), drop_missing=True)


def test_long_labels_that_round_to_the_same_float_stay_apart(saved):
    assert len(set(read_data(saved(f"1,{2**53}\n2,{2**53 + 1}\n")).targets)) == 2


def test_the_kind_of_space_in_a_label_makes_no_new_class(saved):
    assert set(read_data(saved("1,red oak\n2,red\xa0oak\n3,elm \n")).targets) == {"red oak", "elm"}


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*'012,,;; \t\n\n\n":.#-a', "1:2", "nan", "inf"]), max_size=25))
def test_any_text_gives_finite_data_or_an_input_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    with suppress(InputError):
        assert np.isfinite(dense(read_data(path).features)).all()


def test_incomplete_rows_are_dropped_and_counted(saved):
    path = saved("u,note,v,label\n3,,3,a\n4,x,,a\n5,x,5,\n1,x,1,b\n")
    data = read_data(path, features="u,v", drop_missing=True)
    assert (data.features.tolist(), data.targets.tolist()) == ([[3, 3], [1, 1]], ["a", "b"])
    assert "2 of 4" in data.warnings[0]
