import pytest

from svmopt import InputError
from svmopt._bench.study.reading import read_study

MANY = list(range(2, 1002))


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"methods": None}, "The key methods is missing"),
        ({"folds": 3}, "Unknown key 'folds'"),
        ({"methods": '["c-svm", { formulation = "c-svm", params.C = 2 }]'}, "Tell them apart"),
        ({"methods": '{ formulation = "c-svm", params.nu = 1 }'}, "Unknown parameter 'nu'"),
        ({"methods": '{ formulation = "c-svm", params.C = true }'}, "params.C: This must be"),
        ({"methods": '{ formulation = "c-svm", gamma = 1 }'}, "gamma is a setting of no kernel"),
        ({"methods": '{ formulation = "l1-svm", kernel = "rbf" }'}, "l1-svm on toy:moons"),
        ({"methods": '"one-class"'}, "has none"),
        ({"metric": '"mse"'}, "predicts real values"),
        ({"methods": '"eps-svr"', "data": '["toy:sine", "toy:xor"]'}, "accuracy, mse"),
        ({"methods": '"eps-svr"', "data": '"toy:sine"', "label_noise": 0.1}, "real values"),
        (
            {
                "methods": '{ formulation = "quantile-svr", params.tau = [0.1, 0.9] }',
                "data": '"toy:sine"',
            },
            "these differ: 0.1, 0.9",
        ),
        ({"methods": '{ formulation = "c-svm", seed = 1 }'}, "Move it above"),
        ({"data": '{ source = "toy:xor", unlabelled = "toy:xor" }'}, "No method has a use"),
        ({"outer": 101}, "100 rows are too few"),
        ({"data": '{ source = "toy:xor", test = "none.csv" }'}, "data.test"),
        ({"data": '{ source = "toy:xor", bind.s = 0 }'}, "name to bind 's'"),
    ],
)
def test_a_wrong_study_is_refused_with_its_key(study, keys, says):
    with pytest.raises(InputError) as refusal:
        read_study(study(**keys))
    assert says in str(refusal.value)


@pytest.mark.parametrize(
    "keys",
    [
        {"repeats": 10**12},
        {"data": f'{{ generator = "gaussians", n = {MANY}, d = {MANY}, seed = {MANY} }}'},
        {"data": f'{{ generator = "gaussians", n = 10000, d = 10000, seed = {MANY} }}'},
        {"methods": f'{{ formulation = "eps-svr", params = {{ C = {MANY}, epsilon = {MANY} }} }}'},
        {"methods": '{ formulation = "c-svm", params.C = "1:2:5000" }', "repeats": 1000},
    ],
)
def test_a_study_too_large_is_refused_before_it_is_expanded(study, keys):
    with pytest.raises(InputError) as refusal:
        read_study(study(**keys))
    assert refusal.value.code == "too_large"


def test_a_data_set_may_overrule_the_studys_scale_and_a_list_may_hold_ranges(study):
    data = '["toy:xor", { source = "toy:moons", scale = false }]'
    methods = '{ formulation = "c-svm", params.C = [0.5, "1:100:3:log"] }'
    manifest = read_study(study(data=data, methods=methods, scale="true")).manifest
    assert [entry["options"] for entry in manifest.data.values()] == [{"scale": True}, {}]
    assert manifest.methods["c-svm"]["searched"]["C"] == [0.5, 1, 10, 100]


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"seed": 1}, "the study's seed was 0, and is now 1"),
        ({"methods": '{ formulation = "c-svm", params.C = 2 }'}, "the grid of c-svm changed"),
        ({"methods": '"l2-svm"'}, "c-svm is no longer among the study's methods"),
        ({"scale": "true"}, "the options of toy:moons changed"),
        ({"data": '{ name = "toy:moons", source = "toy:xor" }'}, "the rows of toy:moons changed"),
        ({"methods": '["l2-svm", "c-svm"]', "repeats": 2, "label_noise": [0, 0.1]}, None),
    ],
)
def test_a_study_may_grow_but_not_change(study, keys, says):
    before = read_study(study()).manifest
    assert next(before.changes(read_study(study(**keys)).manifest), None) == says


def test_a_files_options_hold_for_its_test_file_and_its_warnings_are_kept(study, tmp_path):
    lines = [f"{k},{'red' if k % 3 else 'blue'},{k % 2}" for k in range(12)]
    (tmp_path / "t.csv").write_text("\n".join(["size,colour,y", *lines, ",red,1"]))
    data = '{ source = "t.csv", test = "t.csv", one_hot = true, drop_missing = true }'
    manifest = read_study(study(data=data)).manifest
    assert [manifest.data["t.csv"][key] for key in ("n", "d", "folds")] == [12, 3, 1]
    assert manifest.notes[0].startswith("t.csv: ")
