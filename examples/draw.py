#!/usr/bin/python3
"""Runs the gallery's graphs at their defaults and redraws their pictures in docs/images/.

Needs Debian's python3-h5py and python3-matplotlib.
"""
# Debian ships these libraries without type stubs, and the checks must pass where they are missing.
# mypy: disable-error-code="import"
import argparse
import io
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable

import h5py
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

EXAMPLES = Path(__file__).resolve().parent
IMAGES = EXAMPLES.parent / "docs/images"
PALETTE_SIZE = 96  # keeps each file small


def show(axes: Any, field: Any, title: str, colours: str, **limits: float) -> None:
    axes.imshow(field, origin="lower", cmap=colours, **limits)
    axes.set(title=title, xticks=[], yticks=[])


def show_signed(axes: Any, field: Any, title: str, limit: float, shape: Any) -> None:
    show(axes, field, title, "RdBu_r", vmin=-limit, vmax=limit)
    axes.contour(shape, levels=[0.5], colors="black", linewidths=0.7)


def draw_heat(result: h5py.File, figure: Figure) -> None:
    plate, cut = figure.subplots(1, 2)
    u = result["u"][:]
    show(plate, u, "u", "inferno")
    cut.plot(u[len(u) // 2])
    cut.set(title="u along the middle row", xlabel="j")


def draw_waves(result: h5py.File, figure: Figure) -> None:
    for axes, frame in zip(figure.subplots(1, 3), (3, 8, 13)):
        show_signed(axes, result["frames/u"][frame], f"frame {frame}", 1.5, result["material"][:])


def draw_cylinder(result: h5py.File, figure: Figure) -> None:
    solid = result["solid"][:]
    vorticity = np.gradient(result["uy"][:], axis=1) - np.gradient(result["ux"][:], axis=0)
    show_signed(figure.subplots(), np.where(solid, 0, vorticity), "vorticity", 0.02, solid)


def draw_reaction_diffusion(result: h5py.File, figure: Figure) -> None:
    show(figure.subplots(), result["v"][:], "v", "viridis")


def draw_conjugate_gradients(result: h5py.File, figure: Figure) -> None:
    membrane, history = figure.subplots(1, 2)
    show(membrane, result["u"][:], "u", "viridis")
    history.semilogy(result["history"][:result["passes"][()]])
    history.set(title="relative residual", xlabel="pass")


def draw_drude(result: h5py.File, figure: Figure) -> None:
    ex = result["ex"][0]
    show_signed(figure.subplots(), ex, "Ex", 0.6 * np.abs(ex).max(), result["plasma"][0] > 0)


PICTURES: dict[str, Callable[[h5py.File, Figure], None]] = {
    "heat": draw_heat,
    "waves": draw_waves,
    "cylinder": draw_cylinder,
    "reaction_diffusion": draw_reaction_diffusion,
    "conjugate_gradients": draw_conjugate_gradients,
    "drude": draw_drude,
}


def redraw(name: str, weft: str) -> None:
    figure = Figure(figsize=(7.2, 2.9), dpi=90, layout="constrained")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([weft, "run", EXAMPLES / f"{name}.weft.json", "--out", folder], check=True)
        with h5py.File(Path(folder) / "result.h5") as result:
            PICTURES[name](result, figure)
    full_colour = io.BytesIO()
    figure.savefig(full_colour, format="png", bbox_inches="tight")
    Image.open(full_colour).convert("RGB").quantize(PALETTE_SIZE).save(IMAGES / f"{name}.png", optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", default=str(EXAMPLES.parent / "build/weft"), help="the program to run")
    parser.add_argument("--only", choices=PICTURES, action="append", help="redraw this picture; repeatable")
    options = parser.parse_args()
    IMAGES.mkdir(exist_ok=True)
    for name in options.only or PICTURES:
        redraw(name, options.weft)


if __name__ == "__main__":
    main()
