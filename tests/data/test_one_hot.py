import numpy as np
import pandas as pd
import pytest

import svmopt
from svmopt._data import as_dataset, read_data, read_like
from svmopt._errors import InputError

TABLE = "site,mass,doors,label\nwest,1.5,2,a\nnorth,2,5more,b\nwest,3,2,a\nnorth,4,5more,b\n"
ENCODED = [[0, 1, 1.5, 1, 0], [1, 0, 2, 0, 1], [0, 1, 3, 1, 0], [1, 0, 4, 0, 1]]


def test_each_category_gets_a_column_where_its_feature_was(saved):
    data = read_data(saved(TABLE), one_hot=True)
    assert (data.features.tolist(), data.warnings) == (ENCODED, ())
    assert data.feature_names == ("site=north", "site=west", "mass", "doors=2", "doors=5more")
    assert "5 features" in data.description
    assert "one-hot 'site', 'doors'" in data.description


def test_later_data_get_the_training_categories_in_any_order_of_columns(saved):
    layout = read_data(saved(TABLE), one_hot=True).layout
    later = read_like(saved("doors,mass,site\n2,7,west\n2,8,south\n"), layout)
    assert later.features.tolist() == [[0, 1, 7, 1, 0], [0, 0, 8, 1, 0]]
    assert "never saw 'south' in column 'site'" in later.warnings[0]
    assert as_dataset([["north", 7, 2.0]], like=layout).features.tolist() == [[1, 0, 7, 1, 0]]
    with pytest.raises(InputError, match="Give a table"):
        read_like(saved("a 1:1\n"), layout)


def test_a_saved_model_remembers_the_categories(saved, tmp_path):
    svmopt.solve("c-svm", path := saved(TABLE), one_hot=True, scale=True).save(tmp_path / "model")
    assert svmopt.predict(tmp_path / "model", path).tolist() == list("abab")
    assert svmopt.verify("c-svm", path, tmp_path / "model").certified
    with pytest.warns(UserWarning, match="never saw"):
        svmopt.predict(tmp_path / "model", [["south", 1, 2]])


def test_a_frames_text_and_categorical_columns_are_encoded():
    frame = pd.DataFrame({"s": ["w", "n"], "m": [1.5, 2], "d": pd.Categorical([2, 5])})
    assert as_dataset(frame, [0, 1], one_hot=True).features.tolist() == ENCODED[:2]


def test_a_row_that_is_dropped_leaves_no_category(saved):
    path = saved(TABLE + "south,,2,a\n?,1,2,a\n")
    assert read_data(path, one_hot=True, drop_missing=True).features.tolist() == ENCODED
    with pytest.raises(InputError, match=r"line 6, column 1.*'site' is missing"):
        read_data(saved(TABLE + "?,1,2,a\n"), one_hot=True)


@pytest.mark.parametrize("slips", [["4.5x"], ["n.d.", "n.d."]])
def test_a_slip_among_numbers_is_not_a_category(saved, slips):
    rows = [f"{cell},a" for cell in [*np.arange(12) / 4, *slips]]
    with pytest.raises(InputError, match="line 13, column 1"):
        read_data(saved("\n".join(rows)), one_hot=True)


def test_a_column_of_names_is_pointed_out(saved):
    path = saved("".join(f"${k}.50,1,{k % 2}\n" for k in range(12)))
    assert "Most values in the first column differ" in read_data(path, one_hot=True).warnings[0]


@pytest.mark.parametrize("header", ["", "cap,odour,kind\n"])
def test_a_table_of_words_keeps_its_first_row_unless_that_is_a_header(saved, header):
    data = read_data(saved(header + "x,p,bad\nb,a,good\nx,a,good\n" * 8), one_hot=True)
    assert (data.features.shape, data.warnings) == ((24, 4), ())
