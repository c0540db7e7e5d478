import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.datasets import load_iris

import svmopt
from svmopt import _catalog
from svmopt._data import read_data
from tests.catalog.entries import WITH_SETS, bound_data

IRIS, SPECIES = (values[::3] for values in load_iris(return_X_y=True))
MOONS = read_data("toy:moons")
X, Y = MOONS.features, MOONS.targets
RBF = svmopt.Kernel("rbf", gamma=2)


def drawn(result, panel="model"):
    axes = Figure().subplots()
    result.plot(ax=axes, panel=panel)
    return axes


def part(axes, label):
    """The coordinates of what has this in the legend."""
    handles, labels = axes.get_legend_handles_labels()
    handle = next(h for h, own in zip(handles, labels, strict=True) if own.startswith(label))
    return np.asarray(
        handle.get_xydata() if hasattr(handle, "get_xydata") else handle.get_offsets()
    )


def contours(axes):
    lines = [own for own in axes.findobj(ContourSet) if not own.filled]
    pairs = (zip(own.levels, own.allsegs, strict=True) for own in lines)
    return {level: np.vstack(pieces) for pair in pairs for level, pieces in pair}


@pytest.mark.parametrize(("form", "level"), [("c-svm", None), ("nu-svm", "rho")])
def test_the_lines_and_marks_are_where_the_model_puts_them_in_the_users_units(form, level):
    features = sparse.csr_array(X * [1000, 0.01] + [5000, 0])
    result = svmopt.solve(form, features, Y, kernel=RBF, scale=True)
    axes, margin = drawn(result), result.variables.get(level, 1)
    lines = contours(axes)
    assert sorted(lines) == pytest.approx([-margin, 0, margin])
    for value, points in lines.items():
        assert result.decision_function(points) == pytest.approx(value, abs=1e-3 * margin)
    for kind, label in (("margin", "SV on the margin"), ("bound", "SV at the bound")):
        assert part(axes, label) == pytest.approx(features.toarray()[result.support[kind]])


def test_a_ball_is_drawn_with_its_radius():
    result = svmopt.solve("svdd", X, params={"C": 0.1})
    distances = np.linalg.norm(contours(drawn(result))[0] - result.variables["c"], axis=1)
    assert distances == pytest.approx(result.variables["R"], rel=1e-3)


def test_the_tube_has_the_width_that_was_found():
    result = svmopt.solve("nu-svr", "toy:sine", kernel="rbf", params={"C": 100})
    places, lower = part(drawn(result), "tube").T
    assert lower == pytest.approx(result.predict(places[:, None]) - result.variables["epsilon"])


def test_multipliers_are_drawn_against_their_margins():
    weights = np.arange(100) % 2 == 0
    weights[:30] = True
    result = svmopt.solve("c-svm", X, Y, params={"C": 2}, sample_weight=weights)
    axes, rows = drawn(result, "multipliers"), weights & (Y < 0)
    expected = np.column_stack([Y * result.decision_function(X), result.multipliers["alpha"]])
    assert part(axes, "class -1") == pytest.approx(expected[rows])
    assert part(axes, "upper bound")[0, 1] == 2


@pytest.mark.parametrize(
    ("form", "like"), [("nu-svm", "hinge"), ("basis-hinge", "hinge"), ("qcls", "squared")]
)
def test_a_loss_is_scaled_to_lie_on_the_customary_one(form, like):
    axes = drawn(svmopt.solve(form, "toy:blobs"), "loss")
    assert part(axes, "own loss") == pytest.approx(part(axes, like), abs=1e-9)


@pytest.mark.parametrize("form", _catalog.names())
def test_every_formulation_draws_all_its_samples(form):
    figure = svmopt.solve(
        form, IRIS[:34, :3], SPECIES[:34], bind=bound_data(form, IRIS[:34, :3])
    ).plot()
    samples = [own for own in figure.axes[0].collections if own.get_label()[:5] in "class sampl"]
    assert sum(len(own.get_offsets()) for own in samples) == 34
    assert "Certified optimal" in figure.get_suptitle()
    titles = {axes.get_title() for axes in figure.axes}
    has_none = form in (*WITH_SETS, "dwd", "logistic", "mkl")
    assert has_none or ("Loss" in titles) == (_catalog.load(form).task != "multiclass")


@pytest.mark.parametrize(
    ("form", "features", "targets", "options", "title"),
    [
        ("c-svm", IRIS[:, 2:], SPECIES, {"multiclass": "ovr"}, "Decision boundary"),
        ("weston-watkins", IRIS[:, 2:3], SPECIES, {}, "Predicted class"),
        ("nu-svm", IRIS, SPECIES, {"kernel": RBF}, "Margins"),
        ("l2-svm", X[:, 1:], Y, {}, "Decision function"),
        ("one-class", X[:, :1], None, {"kernel": RBF}, "Decision function"),
        ("svdd", RBF.gram(X), None, {"kernel": "precomputed"}, "Scores"),
        ("c-svm", X * [1, 0], Y, {"scale": True}, "Decision boundary"),
        ("nu-svm", X, Y, {"params": {"nu": 0.01}}, "A trivial solution: f is constant"),
        ("hard-margin", X[:, :1], Y, {}, "The data, without a model"),
    ],
)
def test_the_view_suits_the_data(form, features, targets, options, title):
    assert svmopt.solve(form, features, targets, **options).plot().axes[0].get_title() == title


def test_many_rows_are_thinned_but_keep_the_margin():
    random = np.random.default_rng(0)
    labels = random.choice([-1, 1], 4000)
    result = svmopt.solve("hard-margin", random.random((4000, 2)) + 2 * labels[:, None], labels)
    axes = drawn(result)
    assert len(part(axes, "class -1")) + len(part(axes, "class 1")) < 1510
    assert len(part(axes, "SV on the margin")) == len(result.support["margin"])
    assert any(label.endswith("of 4,000 drawn") for label in axes.get_legend_handles_labels()[1])


def test_what_is_not_certified_says_so():
    result = svmopt.solve("c-svm", X, Y, tol=1e-18, polish=False, solver="clarabel")
    assert "Not certified" in result.plot(panel="loss").get_suptitle()
    assert [text.get_text() for text in drawn(result).texts] == ["not certified"]


def test_classes_that_overlap_are_drawn_with_the_proof(run, tmp_path):
    ran = run("solve", "hard-margin", "toy:moons", "--json", "--plot", tmp_path / "overlap.svg")
    assert (ran.code, ran.json["status"]) == (1, "infeasible")
    picture = (tmp_path / "overlap.svg").read_text()
    assert "the problem is infeasible" in picture
    assert "rows whose hulls meet" in picture


def test_labels_stay_text(run, tmp_path):
    table = tmp_path / "prices.csv"
    table.write_text("$\\frac$,<b>--,kind\n0,0,$1^$\n0,1,$1^$\n2,0,_猫\x07\n2,1,_猫\x07\n", "utf-8")
    ran = run("solve", "c-svm", table, "--plot", tmp_path / "a.svg", "--panel", "model")
    assert (ran.code, ran.err) == (0, "")
    ElementTree.parse(tmp_path / "a.svg")
    assert "class $1^$" in (tmp_path / "a.svg").read_text("utf-8")


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_the_extension_chooses_the_format(name, start, tmp_path):
    svmopt.solve("c-svm", "toy:blobs").plot(tmp_path / name, panel="multipliers")
    assert [path.read_bytes()[:4] for path in tmp_path.iterdir()] == [start]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--plot", "a.gif"], "must end in .png"),
        (["--plot", "missing/a.png"], "folder is missing"),
        (["--plot", "data.svg"], "is an input"),
        (["--plot", "a.png", "--save", "a.png"], "the same file"),
        (["--plot", "a.png", "--panel", "los"], "Did you mean loss"),
        (["--panel", "loss"], "Add --plot"),
    ],
)
def test_a_bad_request_is_refused_before_the_solve(arguments, message, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.svg").write_text("0,1\n1,2\n")
    ran = run("solve", "c-svm", "data.svg", *arguments)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["0,1\n1,2\n"]


def test_a_result_needs_its_data_to_be_drawn(tmp_path):
    result = svmopt.solve("qcls", "toy:sine")
    assert len(part(drawn(pickle.loads(pickle.dumps(result))), "samples")) == 60
    with pytest.raises(svmopt.InputError, match="no multipliers panel"):
        result.plot(panel="multipliers")
    result.save(tmp_path / "model.npz")
    with pytest.raises(svmopt.InputError, match="does not hold its training data"):
        svmopt.load(tmp_path / "model.npz").plot()
