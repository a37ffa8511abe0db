"""What the page receives: a picklable preview, and distinct labels."""

import pickle
import random

import pytest

from risklab.data import shorten_names
from risklab.data.request import Source, analyse_source, build_preview
from tests.support.tables import list_rows, make_field_trial, write_csv


def test_the_preview_explains_the_header_and_everything_skipped():
    trial = make_field_trial()
    header, *body = list_rows(trial.assign(plot=[f"P{k}" for k in range(30)]))
    content = write_csv([["Trial"], header, *body, [*trial.sum().round(1), "Total"]])
    preview = pickle.loads(pickle.dumps(build_preview(Source("a.csv", content))))
    assert (preview.header_rows, preview.row_count, preview.first_rows[0].number) == ((2,), 30, 3)
    assert [(r.number, r.cells[-1], r.reason.render("ko")) for r in preview.skipped_rows] == [
        (1, "Trial", "표 위의 글"),
        (33, "Total", "합계"),
    ]
    assert {k: str(v) for k, v in preview.excluded_columns.items()} == {"plot": "identifier"}
    restored = Source("a.csv", content, (("keep_rows", (33,)),))
    assert analyse_source(restored, (("response", "yield"), ("lasso", False))).rows_used == 31


@pytest.mark.parametrize("seed", range(5))
def test_short_labels_are_distinct(seed):
    rng = random.Random(seed)
    parts = ["household income ", "in ", "2023", "2024", "…", " #1", "a"]
    names = {"".join(rng.choices(parts, k=rng.randint(1, 8))) for _ in range(300)}
    labels = shorten_names(names)
    assert len(set(labels.values())) == len(names)
    assert max(map(len, labels.values())) <= 18
