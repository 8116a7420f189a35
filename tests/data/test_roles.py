"""Which column is the target, an id, a group or the time."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, dataset, write, write_rows
from noise_tables import NOISE_ROWS, fit, noise, saved
from sided_tables import NOISE, sided_table

from mcs_cli import InputError


@pytest.mark.parametrize("spelling", ["P{:03d}", "{}", "7{}"])
@pytest.mark.parametrize("order", ["by patient", "by class", "shuffled"])
def test_a_column_whose_rows_share_their_label_is_the_group_whatever_its_name(spelling, order):
    rng = np.random.default_rng(1)
    labels = rng.choice(["no", "yes"], 60)
    if order == "by class":
        labels.sort()
    frame = noise(label=labels.repeat(5), who=[spelling.format(n // 5) for n in range(NOISE_ROWS)])
    if order == "shuffled":
        frame = frame.sample(frac=1, random_state=0)
    found = dataset(saved(frame))
    assert (found.group, found.schema.names) == ("who", list("abc"))


def test_an_amount_with_a_threshold_and_a_copied_category_are_not_groups():
    age = np.random.default_rng(0).integers(18, 80, NOISE_ROWS)
    assert dataset(saved(noise(age=age, label=np.where(age > 50, "yes", "no")))).group is None
    frame = noise(town=[f"t{n % 250}" for n in range(NOISE_ROWS)])
    assert dataset(saved(pd.concat([frame] * 12))).group is None


def test_a_time_that_orders_nothing_is_refused(mcs):
    assert "'day' has one value" in fit(mcs, noise(day=1), "--time", "day", status=2).err


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("n", range(60)),
        ("n", range(1000, 1420, 7)),
        ("who", [f"p{i}" for i in range(60)]),
        ("patient_id", [i * 7919 % 101 for i in range(60)]),
    ],
)
def test_an_id_column_is_set_aside_unless_it_is_kept(name, ids):
    frame = write_rows("sorted.csv", *blobs([30, 30]))
    frame.insert(0, name, ids)
    frame.to_csv("sorted.csv", index=False)
    assert dataset("sorted.csv").unused == [name]
    assert name in dataset("sorted.csv", keep=name).schema.names


def test_ids_groups_and_features_that_look_like_them():
    rng = np.random.default_rng(0)
    found = dataset(
        sided_table(
            labels=np.arange(80) // 4 % 2,
            income=np.sort(rng.permutation(90_000)[:80]),
            patient_id=np.arange(80) // 4,
            shop_id=np.arange(80) % 7,
            **{"air quality index": rng.permutation(400)[:80]},
        )
    )
    assert found.schema.names == ["income", "shop_id", "air quality index", "noise"]
    assert (found.group, found.schema.nominal) == ("patient_id", ["shop_id"])


def test_a_doubtful_target_is_refused_and_rs_row_names_are_read():
    with pytest.raises(InputError, match="'4', but '1' looks more like the classes"):
        dataset(write("t.data", "cat,1,2,3\ndog,2,3,1\n" * 9))
    rows = "".join(f'"car {i}" {NOISE[i]} "{"ab"[i % 2]}"\n' for i in range(30))
    assert dataset(write("r.txt", '"x" "y"\n' + rows)).schema.names == ["x"]
