from svmopt._bench.study.findings import findings_of
from svmopt._bench.study.record import FoldRow, StoredStudy, StudyManifest
from svmopt._report.study.table import latex, summary


def findings(metric, means, uncertified=()):
    """Of two folds for each method on one data set, a tenth above and below its mean."""
    protocol = {"metrics": [metric], "outer": 2, "inner": 2, "tol": 1e-6}
    methods = {name: {"searched": {}} for name in means}
    manifest = StudyManifest("t", "", protocol, 1, [0], methods, {"d": {"folds": 2}}, {}, [])
    rows = [
        FoldRow(name, "d", 0, 0, fold, "optimal", name not in uncertified, {metric: mean * factor})
        for name, mean in means.items()
        for fold, factor in enumerate((0.9, 1.1))
    ]
    return findings_of(StoredStudy(manifest, rows))


def test_the_least_error_is_best_and_a_tiny_one_keeps_its_digits():
    printed = " ".join(summary(findings("mse", {"a": 3e-5, "b": 2e-5})).split())
    assert "d (×1e-5) 3.000 ± 0.300 2.000 ± 0.200 * Mean rank 2.00 1.00 *" in printed


def test_a_score_that_is_not_certified_is_marked_and_the_caption_claims_nothing():
    table = latex(findings("auc", {"a": 0.5, "b": 0.8}, uncertified="b"))
    assert r"\textbf{80.00}\,{\scriptsize$\pm$\,8.00}$^\dagger$" in table
    assert "Every fit is certified" not in table
    assert "Every fit is certified" in latex(findings("auc", {"a": 0.5, "b": 0.8}))


def test_a_wide_table_has_its_deviations_on_a_line_of_their_own():
    assert "d & \\textbf{50.00} & " in latex(findings("auc", dict.fromkeys("abcdefg", 0.5)))
