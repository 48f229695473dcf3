"""A tiny data set, which Trine renders of the bonsai."""

import shutil


def photograph(trine, folder="photos", scale=0.25, *options):
    """48 photos of 48 x 36, in COLMAP's layout and with no sparse points."""
    shutil.copytree(trine.assets / "splats/views", trine.folder / folder / "sparse/0")
    bonsai = trine.assets / "splats/bonsai.spz"
    place = ("--cameras", folder, "--out", f"{folder}/images", "--scale", scale)
    trine("render", bonsai, *place, "--degree", 0, "--backend", "cpu", *options)
    return trine.folder / folder
