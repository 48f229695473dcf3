"""Output that is compressed, as plain h5py reads it."""

import h5py
import numpy as np
import pytest
from long_runs import command, datasets, differing, results
from numpy.testing import assert_array_equal


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.h5"))


@pytest.mark.parametrize(("kind", "steps"), [("robots", 200), ("scene", 200), ("wake", 20), ("modes", 5)])
def test_compression_loses_nothing(trine, kind, steps):
    trine(*command(trine, kind, "plain", steps))
    trine(*command(trine, kind, "run", steps), "--compress")
    assert differing(results(trine, "plain"), results(trine)) == []
    if kind != "modes":  # whose datasets are too small here
        assert size_of(trine.folder / "run") < 0.9 * size_of(trine.folder / "plain")


def test_a_large_export_of_a_compressed_run_is_compressed(trine):
    plain = trine.simulate("--worlds", 700, "--steps", 200, "--noise", 1)
    assert_array_equal(
        trine.simulate("--worlds", 700, "--steps", 200, "--noise", 1, "--compress")["qpos"], plain["qpos"]
    )
    with h5py.File(trine.folder / "out.h5") as file:
        assert file["qpos"].compression == "gzip"
        assert file["qpos"].chunks[0] < 200


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.parametrize("bound", ["1e-3", "0.7%", "1e-12"])
def test_fields_keep_within_the_bound_and_all_else_is_exact(trine, precision, bound):
    more = ("--set", f"plasma.precision={precision}")
    trine(*command(trine, "wake", "plain", 20), *more)
    trine(*command(trine, "wake", "run", 20), *more, "--field-error", bound)
    exact = datasets(trine.folder / "plain/data_000020.h5")
    with h5py.File(trine.folder / "run/data_000020.h5") as file:
        for name, values in exact.items():
            stored = file[name]
            if "meshes" not in name:
                assert_array_equal(stored, values)
                continue
            allowed = 0.007 * np.abs(values).max().item() if bound.endswith("%") else float(bound)
            assert stored.dtype == precision
            assert stored.attrs["trine_error_bound"] == pytest.approx(allowed)
            assert np.abs(stored[()] - values.astype(float)).max() <= allowed
            assert bound == "1e-12" or stored.id.get_storage_size() < 0.5 * values.nbytes


def test_a_tokamaks_potential_keeps_within_the_bound(trine):
    trine(*command(trine, "modes", "plain", 5))
    trine(*command(trine, "modes", "run", 5), "--field-error", "1%")
    exact, stored = (datasets(trine.folder / run / "n3.h5") for run in ("plain", "run"))
    for part in ("real", "imag", "abs"):
        error = np.abs(stored[f"potential/{part}"] - exact[f"potential/{part}"]).max()
        assert 0 < error <= 0.01 * exact["potential/abs"].max()
    assert_array_equal(stored["history/log_energy"], exact["history/log_energy"])


@pytest.mark.parametrize("bound", ["0", "-1", "nan", "%", "1e-3 V/m"])
def test_a_bound_must_be_a_positive_number(trine, bound):
    assert f"is '{bound}'" in trine.refuses(*command(trine, "wake"), f"--field-error={bound}")


@pytest.mark.parametrize("kind", ["robots", "orbits"])
def test_only_fields_take_a_bound(trine, kind):
    assert f"--field-error does not apply to {kind}" in trine.refuses(*command(trine, kind), "--field-error", 1)
