#!/usr/bin/python3
"""usage: tests/limits/growth.py [--times N] [--keep FOLDER] [PATTERN]...

Grows one axis of an input at a time, and prints the processor time and peak memory of build/weft on it:
at a size that a large job has, and at N times that (10). The commands compile nothing."""
import argparse
import fnmatch
import math
import os
import tempfile
from pathlib import Path
from typing import Callable

from inputs import (NODAL_SOURCE, WATER, WEFT, WIRE, Json, Words, assign, cell, channel, cosmo, far_field,
                    fdtd, filled, graph, history, integrals, names, probed, run_capped, transport,
                    write_lines)

AXES: dict[str, tuple[int, Callable[[int], Words]]] = {}


def axis(size: int) -> Callable[[Callable[[int], Words]], None]:
    """The function writes an input of a given size, and gives weft's arguments."""
    return lambda write: AXES.update({write.__name__: (size, write)})


STENCIL = assign("u", "u[i - 1, j] + u[i, j + 1]", box=[[1, 63], [1, 63]])


@axis(2000)
def graph_nodes(n: int) -> Words:
    return graph([assign("u", f"u + {m}") for m in range(n)])


@axis(2000)
def graph_stencils(n: int) -> Words:
    return graph([STENCIL] * n)


@axis(2000)
def graph_stencils_in_a_loop(n: int) -> Words:
    return graph([{"repeat": 100, "nodes": [STENCIL] * n}])


@axis(2000)
def graph_rows(n: int) -> Words:
    return graph([assign("u", f"j + {m}", box=[[m, m + 1], [0, 64]]) for m in range(n)], shape=(n, 64))


@axis(2000)
def graph_updates_in_one_box(n: int) -> Words:
    return graph([assign("u", "u + 1", box=[[m % 7, 60 - m % 5], [0, 64]], when="u[0, 0] < 9")
                  for m in range(n)])


@axis(2000)
def graph_sums(n: int) -> Words:
    sums = [{"stage": "reduce", "op": "sum", "of": f"b1 + {m}", "into": f"u[{m}]", "box": [[0, 64]]}
            for m in range(n)]
    return graph([assign("b1", "i"), *sums], names(2), [n])


@axis(2000)
def graph_buffers(n: int) -> Words:
    chain = names(n)
    return graph([assign(chain[m - 1], f"{chain[m]}[j, i] + 1") for m in range(n - 1, 0, -1)], chain)


@axis(1000)
def graph_buffers_in_a_loop(n: int) -> Words:
    chain = names(n)
    return graph([{"repeat": 9, "nodes": [assign(chain[m - 1], f"{chain[m]} + 1") for m in range(1, n)]}],
                 chain)


@axis(2000)
def graph_outputs(n: int) -> Words:
    return graph([assign(name, "i") for name in names(n)], names(n), outputs=names(n))


@axis(2000)
def graph_frames(n: int) -> Words:
    return graph([assign("u", "i"), {"stage": "write", "buffers": names(n)}], names(n))


@axis(2000)
def graph_loops(n: int) -> Words:
    loops = [{"repeat": 9, "nodes": [assign(name, f"{name} + 1")]} for name in names(n)]
    return graph(loops, names(n), outputs=names(n))


@axis(2000)
def graph_params(n: int) -> Words:
    return graph([assign("u", f"u + p{m}") for m in range(n)], params={f"p{m}": m + 0.5 for m in range(n)})


@axis(2000)
def graph_lets(n: int) -> Words:
    return graph([assign("u", "a0", let={f"a{m}": f"u + {m}" for m in range(n)})])


@axis(400)
def graph_terms(n: int) -> Words:
    return graph([assign("u", " + ".join(f"b1[i + {m}]" for m in range(n)), box=[[0, 64]])], names(2),
                 [n + 64])


@axis(20)
def graph_bodies_of_one_file(n: int) -> Words:
    write_lines("a.cl", (f"WEFT_BODY(add{m}) {{ STORE(u, LOAD(u) + {m}); }}" for m in range(n)))
    return graph([{"stage": "body", "source": "a.cl", "entry": f"add{m}", "ports": {"u": {"update": "u"}}}
                  for m in range(n)])


@axis(100000)
def graph_passes(n: int) -> Words:
    return graph([{"repeat": n, "nodes": [STENCIL]}])


@axis(100)
def sweep_points(n: int) -> Words:
    _, name = graph([assign("u", "p")], params={"p": 0})
    return ["check", name, "--sweep", "p=" + ",".join(map(str, range(n)))]


@axis(1000000)
def fdtd_cells(n: int) -> Words:
    return filled({"type": "pec"}, [cell(m * 7) for m in range(100)], side=round(n ** (1 / 3)))


@axis(10000)
def fdtd_elements(n: int) -> Words:
    return filled({"type": "pec"}, [cell(2 * m) for m in range(n)])


@axis(10000)
def fdtd_intervals(n: int) -> Words:
    return filled({"type": "pec"},
                  [{"type": "cell", "intervals": [cell(2 * m)["intervals"][0] for m in range(n)]}])


@axis(2000)
def fdtd_materials(n: int) -> Words:
    materials = [{"id": m, "type": "isotropic", "relativePermittivity": 2 + m / n} for m in range(n)]
    return fdtd([cell(m) for m in range(n)], materials=materials,
                materialAssociations=[{"materialId": m, "elementIds": [m]} for m in range(n)])


@axis(2000)
def fdtd_lumped_elements(n: int) -> Words:
    return filled({"type": "lumped", "model": "resistor", "resistance": 50},
                  [cell(m, (0, 0, 2)) for m in range(n)])


@axis(2000)
def fdtd_layered_surfaces(n: int) -> Words:
    layers = [{"thickness": 0.002, "electricConductivity": 60}]
    return filled({"type": "multilayeredSurface", "layers": layers}, [cell(m, (1, 1, 0)) for m in range(n)])


@axis(2000)
def fdtd_wires_with_probes(n: int) -> Words:
    ends = [end for m in range(n) for end in cell(m, (0, 0, 2))["intervals"][0]]
    wires: list[Json] = [{"type": "polyline", "coordinateIds": [2 * m, 2 * m + 1]} for m in range(n)]
    nodes: list[Json] = [{"type": "node", "coordinateIds": [2 * m]} for m in range(n)]
    probes = [{"name": f"p{m}", "type": "wire", "field": "current", "elementIds": [n + m]}
              for m in range(0, n, 10)]
    return filled(WIRE, wires + nodes, ends, probes=probes)


@axis(10000)
def fdtd_coordinates_of_a_wire(n: int) -> Words:
    return filled(WIRE, [{"type": "polyline", "coordinateIds": list(range(n))}],
                  [[5, 5, 5 + m % 2] for m in range(n)])


@axis(1000)
def fdtd_sources(n: int) -> Words:
    return fdtd([cell(m, (0, 0, 1)) for m in range(n)],
                sources=[NODAL_SOURCE | {"elementIds": [m]} for m in range(n)])


@axis(200)
def fdtd_probes(n: int) -> Words:
    return probed(n)


@axis(100)
def fdtd_spectra(n: int) -> Words:
    return probed(n, domain={"type": "frequency", "initialFrequency": 1, "finalFrequency": 1e9,
                             "numberOfFrequencies": 99})


@axis(65000)
def fdtd_far_field_directions(n: int) -> Words:
    return far_field(math.isqrt(n // 2), math.isqrt(2 * n))


@axis(200000)
def fdtd_steps_and_rows(n: int) -> Words:
    return fdtd([cell(0, (0, 0, 1))], steps=n, rows=n, sources=[NODAL_SOURCE])


@axis(64**3)
def cosmo_cells(n: int) -> Words:
    side = round(n ** (1 / 3))
    return cosmo(HII_DIM=side, DIM=2 * side, BOX_LEN=2 * side)


@axis(20)
def cosmo_redshifts(n: int) -> Words:
    return cosmo(redshifts=[6 + 9 * m / n for m in range(n)])


@axis(20)
def cosmo_lightcone_nodes(n: int) -> Words:
    return cosmo(min_redshift=6, max_redshift=13, ZPRIME_STEP_FACTOR=2 ** (1 / n),
                 outputs=["lightcones/brightness_temp"])


@axis(20000)
def cosmo_table_rows(n: int) -> Words:
    write_lines("power.txt",
                (f"{k} {1e6 * k / (1 + 50 * k) ** 4}" for k in (10 ** (9 * m / n - 5) for m in range(n))))
    return cosmo(power_spectrum_file="power.txt")


def balls(n: int) -> Json:
    side = math.ceil(n ** (1 / 3))
    return {f"s{m}": {"type": "Sphere", "center": [m % side, m // side % side, m // side**2], "radius": 0.3}
            for m in range(n)}


def insides(n: int) -> Json:
    return {f"c{m}": {"region": f"-s{m}", "fill": "ice"} for m in range(n)}


@axis(2000)
def transport_cells(n: int) -> Words:
    return transport(balls(n), insides(n))


@axis(2000)
def transport_sides_of_a_region(n: int) -> Words:
    return transport(balls(n), {"between": {"region": " & ".join(f"+s{m}" for m in range(n)) + " & -tank",
                                            "fill": "ice"}})


@axis(2000)
def transport_shells(n: int) -> Words:
    return transport({f"s{m}": {"type": "Sphere", "radius": 1 + m / n} for m in range(n)}, insides(n))


@axis(2000)
def transport_slabs_and_materials(n: int) -> Words:
    return transport({f"s{m}": {"type": "PlaneX", "x": m / n} for m in range(n + 1)},
                     {f"c{m}": {"region": f"+s{m} & -s{m + 1} & -tank", "fill": f"m{m}"} for m in range(n)},
                     materials={"water": WATER} | {f"m{m}": WATER | {"capture": [m / n]} for m in range(n)})


@axis(1000)
def transport_cell_tallies(n: int) -> Words:
    return transport(balls(n), insides(n),
                     tallies={f"t{m}": {"scores": ["flux"], "cell": f"c{m}"} for m in range(n)})


@axis(1000000)
def transport_bins(n: int) -> Words:
    return transport({}, {}, meshes={"m": {"type": "MeshUniform", "x": [0, 1, n // 1000], "y": [0, 1, 1000]}},
                     tallies={"t": {"scores": ["flux"], "mesh": "m"}})


@axis(10000)
def transport_lattice_elements(n: int) -> Words:
    side = math.isqrt(n)
    lattice = {"x": [0, 1, side], "y": [0, 1, side], "universes": [["pin"] * side] * side}
    cells = insides(1) | {"all": {"fill": "water"}, "core": {"region": "-tank", "fill": "pins"}}
    return transport({"s0": {"type": "CylinderZ", "radius": 0.3}}, cells, universes={"pin": ["c0", "all"]},
                     lattices={"pins": lattice}, root=["core"])


@axis(250)
def integrals_atoms(n: int) -> Words:
    return integrals(round((n / 2) ** (1 / 3)), shift=0.01)


@axis(20000)
def integrals_steps(n: int) -> Words:
    return integrals(steps=n)


@axis(4000)
def channel_modes(n: int) -> Words:
    return channel(f"nx={math.isqrt(n)}", f"nz={math.isqrt(n)}", "ny=64")


@axis(200)
def channel_intervals(n: int) -> Words:
    return channel(f"ny={n}", "nx=15", "nz=15")


@axis(5000)
def history_revisions(n: int) -> Words:
    return history(f"b{m % 10},r{m // 10},{1 + m % 7},ms" for m in range(n))


@axis(5000)
def history_benchmarks(n: int) -> Words:
    return history(f"b{m // 10},r{m % 10},{1 + m % 7},ms" for m in range(n))


@axis(20000)
def history_samples(n: int) -> Words:
    return history(f"b,r,{1 + m % 7},ms" for m in range(n))


def measure(name: str, size: int, folder: Path) -> str:
    folder.mkdir(parents=True)
    os.chdir(folder)
    words = AXES[name][1](size)
    # A child of this process would count its memory too.
    ended = run_capped(["/usr/bin/time", "-o", "cost", "-f", "%U %S %M", WEFT, *words], 20, 8192)
    user, system, kibibytes = map(float, Path("cost").read_text().split()[-3:])
    failure = f" (status {ended.returncode}: {ended.stderr.strip()[-200:]})" if ended.returncode else ""
    return f"{size:9} {user + system:6.2f} s {kibibytes / 1024:5.0f} MiB{failure}"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__.removeprefix("usage: "))
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--keep", type=lambda name: Path(name).resolve())
    parser.add_argument("patterns", nargs="*", default=["*"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, (size, _) in AXES.items():
            if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
                costs = [measure(name, n, Path(options.keep or scratch, f"{name}-{n}"))
                         for n in (size, options.times * size)]
                print(f"{name:30}", *costs, flush=True)


if __name__ == "__main__":
    main()
