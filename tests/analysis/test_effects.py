"""Effects against statsmodels, and against differences that were planted."""

import csv
import logging

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import sparse, stats
from scipy.interpolate import BSpline

import lda_cluster
from lda_cluster.analysis.effects.regression import Regression, estimate
from lda_cluster.analysis.effects.shares import token_shares
from lda_cluster.errors import InputError
from scripts.planted_effects import coverage, planted_study
from scripts.sampling import matrix_of
from tests.analysis.runs import THEMES, printed, theme_counts, write_run


def fitted(x, y, weights=None, clusters=None):
    weights, documents = np.ones(len(x)) if weights is None else weights, np.arange(len(x))
    regression = Regression(sparse.csr_matrix(x), np.eye(x.shape[1]), documents, weights, clusters)
    return estimate(regression, y, np.ones(len(x)))


@pytest.mark.parametrize("seed", range(3))
def test_estimates_and_errors_are_those_of_statsmodels(seed):
    random = np.random.default_rng(seed)
    x = np.column_stack([np.eye(3)[random.integers(0, 3, 200)], random.normal(size=200)])
    y, weights = random.gamma(0.3, size=(200, 4)), random.uniform(1, 9, 200)
    for found in (fitted(x, y, weights), fitted(x, y, weights, clusters=np.arange(200))):
        for topic in range(4):
            expected = sm.WLS(y[:, topic], x, weights).fit(cov_type="HC2")
            np.testing.assert_allclose(
                [found.values[:, topic], found.errors[:, topic]], [expected.params, expected.bse]
            )


def test_equal_clusters_give_the_t_test_of_their_means():
    y = np.random.default_rng(0).gamma(0.3, size=(60, 1))
    found = fitted(np.ones((60, 1)), y, clusters=np.arange(60) // 10)
    low, high = stats.ttest_1samp(y.reshape(6, 10).mean(axis=1), 0).confidence_interval()
    assert found.degrees_of_freedom[0] == pytest.approx(5)
    assert (found.values + np.array([-1, 1]) * found.margins).ravel() == pytest.approx([low, high])


def test_the_shares_of_a_mixture_of_topics_are_its_proportions(themed):
    model, mixture = themed.trained.model, np.array([0.5, 0.2, 0.3])
    topics = model.rows.to_dense() / model.totals
    assert (topics @ mixture) @ token_shares(themed.trained)[0] == pytest.approx(mixture, abs=1e-5)


@pytest.mark.parametrize("length", [20, 200])
def test_a_planted_difference_is_recovered(tmp_path, length):
    studies = [planted_study(tmp_path / str(seed), seed, length, documents=3000) for seed in range(3)]
    recovered, covered, _ = coverage(studies)
    assert recovered == pytest.approx(1, abs=0.06)
    assert covered >= 0.85


def test_authors_who_are_alike_are_no_effect_once_they_are_clusters(tmp_path):
    studies = [planted_study(tmp_path / str(seed), seed, 40, 1500, effect=0, authors=60) for seed in range(4)]
    assert coverage(studies)[2] <= 0.125 < 0.25 <= coverage(studies, clustered=False)[2]


def run_with(tmp_path, columns, count=120):
    """Document n is about theme n % 3."""
    random = np.random.default_rng(0)
    texts = [" ".join([*random.choice(THEMES[n % 3], 28), *["patients"] * 12]) for n in range(count)]
    records = [{"text": text} | {name: cell(n) for name, cell in columns.items()} for n, text in enumerate(texts)]
    lda_cluster.split(records, tmp_path / "corpus")
    return write_run(tmp_path / "run", tmp_path / "corpus", theme_counts(tmp_path / "corpus", [1000] * 3))


def by_term(rows, topic=0):
    return {row.term: row for row in rows if row.topic == topic}


def test_the_table_and_the_figure(themed, ldacluster, tmp_path):
    themed.label({4: "=Diabetes $x$"})
    shown = ldacluster("effects", "--by", "JOURNAL", "--reference", "eye", "--out", "e.csv", "--plot", "e.svg").stdout
    rows = list(csv.DictReader((tmp_path / "e.csv").read_text().splitlines()))
    assert list(rows[0]) == ["topic", "label", "term", "estimate", "std_error", "low", "high", "n"]
    terms = ["journal=Bone", "journal=Endocrine", *(f"mean(journal={name})" for name in ("Bone", "Endocrine", "Eye"))]
    assert [(row["topic"], row["term"]) for row in rows] == [(topic, term) for topic in "479" for term in terms]
    assert (rows[1]["label"], rows[1]["n"]) == ("'=Diabetes $x$", "160")
    shares = (matrix_of(themed.run.corpus()) @ token_shares(themed.trained)[0])[:, 0] / 36
    assert float(rows[1]["estimate"]) == pytest.approx(shares[::3].mean() - shares[1::3].mean(), abs=1e-4)
    assert all(
        0 <= float(row[name]) <= 1 for row in rows if "mean" in row["term"] for name in ("estimate", "low", "high")
    )
    assert "journal=Endocrine" in shown and "=Diabetes $x$" in (tmp_path / "e.svg").read_text()
    themed.effects(by="journal", over="year", out=tmp_path / "e.csv", plot=tmp_path / "e.svg")
    (tmp_path / "mine.svg").write_text("<svg/>")
    with pytest.raises(InputError, match="already exists"):
        themed.effects(by="journal", plot=tmp_path / "mine.svg")


def test_periods_leave_out_empty_cells(themed):
    rows = by_term(themed.effects(by="journal", over="year", period=10, where="year>=2005"), 4)
    assert {term: row.n for term, row in rows.items()} == {
        "journal=Bone & year=2010–2019": 80,
        "journal=Endocrine & year=2000–2009": 40,
        "journal=Eye & year=2010–2019": 80,
    }


def test_a_control_takes_away_what_it_explains(tmp_path):
    model = run_with(tmp_path, {"arm": lambda n: "AB"[n % 3 == 0 and n % 4 > 0], "age": lambda n: 9 * (n % 3) + n % 8})
    plain, adjusted = (by_term(model.effects(by="arm", control=names))["arm=B"] for names in ((), "age"))
    ranks = (stats.rankdata([9 * (n % 3) + n % 8 for n in range(120)]) - 0.5) / 120
    spline = BSpline.design_matrix(ranks, [*[0] * 4, 1 / 3, 2 / 3, *[1] * 4], 3).toarray()
    x = np.column_stack([[n % 3 == 0 and n % 4 > 0 for n in range(120)], spline])
    expected = sm.OLS((matrix_of(model.run.corpus()) @ token_shares(model.trained)[0])[:, 0] / 40, x).fit(
        cov_type="HC2"
    )
    assert (adjusted.estimate, adjusted.std_error) == pytest.approx((expected.params[0], expected.bse[0]), rel=1e-4)
    assert adjusted.high < plain.low


def test_a_cell_with_two_values_is_in_both_groups_and_blanks_in_none(tmp_path, caplog):
    model = run_with(tmp_path, {"tag": lambda n: ["ion; gate", "Ion" if n < 9 else "ion", "NA"][n % 3] if n else "ion"})
    rows = by_term(model.effects(by="tag"))
    assert (rows["mean(tag=ion)"].n, rows["mean(tag=gate)"].n) == (80, 39)
    assert rows["tag=ion"].n == 80
    assert "40 of the documents" in caplog.text


def test_a_group_of_one_document_has_no_interval(tmp_path, caplog):
    rows = by_term(run_with(tmp_path, {"site": lambda n: "AB"[n % 2] if n else "C"}).effects(by="site"))
    assert [term for term, row in rows.items() if row.low is None] == ["site=C", "mean(site=C)"]
    assert "rest on a single document: site=C." in caplog.text


def test_a_small_reference_is_named_and_not_the_groups_compared_with_it(tmp_path, caplog):
    run_with(tmp_path, {"site": lambda n: "BC"[n % 2] if n > 3 else "A"}).effects(by="site")
    assert "Some intervals are rough, as they rest on few documents: site=A." in caplog.text


def test_a_figure_needs_no_table(themed, ldacluster, tmp_path):
    assert ldacluster("effects", "--over", "year", "--plot", "years.svg").stdout == "Wrote years.svg.\n"
    assert "Share (%)" in (tmp_path / "years.svg").read_text()
    with pytest.raises(InputError, match="Name a table with --out"):
        printed("effects", themed.run.folder, "--over", "year")


def test_topics_that_are_the_same_are_named_and_their_theme_is_sound(themed_corpus, tmp_path, caplog):
    counts = theme_counts(themed_corpus, [1000] * 3)
    model = write_run(tmp_path / "run", themed_corpus, [*counts, counts[0] + (np.arange(counts.shape[1]) == 0) / 4])
    assert all(np.isfinite(row.high) for row in model.effects(by="journal"))
    assert "say little: 0 patients, insulin, glucose; 3 patients, insulin, glucose. Join" in caplog.text
    caplog.clear()
    model.themes(named={"Diabetes": [0, 3]})
    with caplog.at_level(logging.WARNING):
        rows = by_term(lda_cluster.load(tmp_path / "run", themes=True).effects(by="journal"))
    whole = by_term(write_run(tmp_path / "whole", themed_corpus, counts * [[2], [1], [1]]).effects(by="journal"))
    assert not caplog.text
    assert rows["journal=Endocrine"].estimate == pytest.approx(whole["journal=Endocrine"].estimate, abs=0.05)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "party"}, "Its columns are: year, journal"),
        ({"by": "journal", "control": "party"}, "Its columns are: year, journal"),
        ({"by": "journal", "reference": "Ear"}, "The values are: Bone, Endocrine, Eye"),
        ({"by": "journal", "control": "journal"}, "cannot be told apart"),
        ({"by": "journal", "where": "journal=Eye"}, "no groups to compare"),
        ({"by": "journal", "where": "journal=Ear"}, "No document is left"),
        ({"over": "journal"}, "neither dates nor numbers"),
        ({"over": "year", "period": "month"}, "give no month"),
        ({"over": "year", "period": "0"}, "whole number of years"),
        ({}, "--by"),
    ],
)
def test_a_question_without_an_answer_names_the_cause(themed, options, cause):
    with pytest.raises(InputError, match=cause):
        themed.effects(**options)


def test_of_very_many_values_the_commonest_are_compared(tmp_path, caplog):
    rows = run_with(tmp_path, {"keywords": lambda n: f"all; theme {n % 3}; a{n}; b{n}"}).effects(by="keywords")
    assert by_term(rows)["mean(keywords=theme 0)"].n == 40 and len(by_term(rows)) == 29 + 30
    assert "244 values" in caplog.text and "larger group than a0" in caplog.text


@pytest.mark.parametrize("cluster", [None, "author"])
def test_a_lone_document_leaves_the_other_terms_their_intervals(tmp_path, cluster):
    columns = {"site": lambda n: "AB"[n % 2] if n else "C", "age": lambda n: n * 7 % 50, "author": lambda n: n}
    model = run_with(tmp_path, columns)
    rows = by_term(model.effects(by="site", control="age", cluster=cluster))
    assert [term for term, row in rows.items() if row.low is None] == ["site=C", "mean(site=C)"]
    assert all(row.high > row.low for row in model.effects(over="age", period=25, control="site", cluster=cluster))


def test_a_control_counts_by_its_order_however_it_is_written(tmp_path):
    columns = {
        "arm": lambda n: "AB"[n % 5 < 2],
        "number": lambda n: n * 7 % 50,
        "skewed": lambda n: 1.4 ** (n * 7 % 50),
        "comma": lambda n: f"{n * 7 % 50 / 10}".replace(".", ","),
        "decimal": lambda n: f"0.{1400 + n * 7 % 50}",
        "year": lambda n: 2000 + n % 4,
        "day": lambda n: f"{1 + n % 11}/{1 + n % 13}/{2000 + n % 4}",
    }
    model = run_with(tmp_path, columns)

    def interval(control):
        row = by_term(model.effects(by="arm", control=control))["arm=B"]
        return pytest.approx((row.low, row.high), abs=1e-6)

    assert all(interval(name) == interval("number").expected for name in ("skewed", "comma", "decimal"))
    assert interval("day") == interval("year").expected
    assert list(by_term(model.effects(over="decimal", period=0.01))) == ["decimal=0.14 to 0.15"]
