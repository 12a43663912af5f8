"""Small inputs of every kind, for others to enlarge. Each is written into the working folder, and its
function gives the arguments with which weft reads it and compiles nothing."""
import json
import math
import os
import resource
import shutil
import subprocess
from pathlib import Path
from typing import Any, Iterable

ROOT = Path(__file__).resolve().parents[2]
WEFT = Path(os.environ.get("WEFT_BUILD_DIR", ROOT / "build")).resolve() / "weft"
Words = list[str]
Json = dict[str, Any]


def run_capped(command: list[Any], seconds: int, mebibytes: int) -> "subprocess.CompletedProcess[str]":
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))

    # Each of pocl's threads would take address space, and the verifier of plans is not made for large ones.
    environment = os.environ | {"POCL_MAX_PTHREAD_COUNT": "2"}
    environment.pop("WEFT_VERIFY_PLANS", None)
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, env=environment)


def plan(name: str, content: Any) -> Words:
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return ["plan", name]


def write_lines(name: str, lines: Iterable[str]) -> None:
    with open(name, "w") as file:
        file.writelines(line + "\n" for line in lines)


def graph(nodes: list[Json], buffers: Iterable[str] = "u", shape: Iterable[int] = (64, 64),
          **more: Any) -> Words:
    forms = {name: {"type": "f32", "shape": list(shape)} for name in buffers}
    return plan("a.weft.json", {"weft": 1, "buffers": forms, "nodes": nodes, "outputs": ["u"]} | more)


def assign(target: str, value: str, **more: Any) -> Json:
    return {"stage": "map", "set": {target: value}} | more


def names(count: int) -> Words:
    return ["u"] + [f"b{n}" for n in range(1, count)]


def fdtd(elements: list[Json], points: Iterable[list[int]] = (), side: int = 100, steps: int = 1000,
         rows: int = 100, **more: Any) -> Words:
    """Elements and coordinates get their places in the lists as ids."""
    write_lines("pulse.exc", (f"{n}e-12 {math.sin(n):.6f}" for n in range(rows)))
    mesh = {"grid": {"numberOfCells": [side] * 3, "steps": dict.fromkeys("xyz", [0.005])},
            "coordinates": [{"id": n, "relativePosition": point} for n, point in enumerate(points)],
            "elements": [{"id": n} | element for n, element in enumerate(elements)]}
    return plan("a.fdtd.json", {"general": {"numberOfSteps": steps}, "mesh": mesh} | more)


def place(n: int) -> list[int]:
    return [2 + n % 96, 2 + n // 96 % 96, 2 + 3 * (n // 96**2)]


def cell(n: int, size: Iterable[int] = (1, 1, 1)) -> Json:
    return {"type": "cell", "intervals": [[place(n), [low + more for low, more in zip(place(n), size)]]]}


def filled(material: Json, elements: list[Json], points: Iterable[list[int]] = (), **more: Any) -> Words:
    uses = [{"materialId": 1, "elementIds": [n], "initialTerminalId": 2, "endTerminalId": 2}
            for n, element in enumerate(elements) if element["type"] != "node"]
    materials = [{"id": 1} | material, {"id": 2, "type": "terminal", "terminations": [{"type": "open"}]}]
    return fdtd(elements, points, materials=materials, materialAssociations=uses, **more)


WIRE = {"type": "wire", "radius": 1e-4}
NODAL_SOURCE = {"type": "nodalSource", "magnitudeFile": "pulse.exc", "elementIds": [0]}


def probed(n: int, **more: Any) -> Words:
    return fdtd([{"type": "node", "coordinateIds": [m]} for m in range(n)], map(place, range(n)),
                probes=[{"name": f"p{m}", "type": "point", "elementIds": [m]} | more for m in range(n)])


def spectrum(count: int) -> Json:
    return {"type": "frequency", "initialFrequency": 1, "finalFrequency": 1e9, "numberOfFrequencies": count}


def far_field(thetas: int, phis: int) -> Words:
    angles = {key: {"initial": 0, "final": count - 1, "step": 1}
              for key, count in [("theta", thetas), ("phi", phis)]}
    probe = {"name": "far", "type": "farField", "elementIds": [1], "domain": spectrum(1)} | angles
    return fdtd([cell(0, (0, 0, 1)), cell(0, (9, 9, 9))], sources=[NODAL_SOURCE], probes=[probe])


def cosmo(**more: Any) -> Words:
    box = {"HII_DIM": 32, "DIM": 64, "BOX_LEN": 64, "redshifts": [8], "outputs": ["brightness_temp"]}
    return plan("a.cosmo.json", box | more)


WATER = {"capture": [0.02], "scatter": [[0.4]]}
TANK = {"type": "Sphere", "radius": 1e3, "boundary_condition": "vacuum"}


def transport(surfaces: Json, cells: Json, **more: Any) -> Words:
    return plan("a.transport.json", {
        "materials": {"water": WATER, "ice": WATER | {"capture": [0.01]}},
        "surfaces": surfaces | {"tank": TANK},
        "cells": cells | {"rest": {"region": "-tank", "fill": "water"}}, "sources": [{"position": [0, 0, 0]}],
        "tallies": {"all": {"scores": ["flux"]}}, "settings": {"N_particle": 100, "N_batch": 2}} | more)


def integrals(side: int = 1, steps: int = 10, shift: float = 0) -> Words:
    for name in ("X.upf", "X.orb"):
        shutil.copy(ROOT / "examples/integrals" / name, name)
    atoms = [" ".join(str((m // 2 // side**k % side + m % 2 / 4 + shift * math.sin(3 * m + k)) / side)
                      for k in range(3))
             for m in range(2 * side**3)]
    opening = (ROOT / "examples/integrals/STRU").read_text().replace("8.0 #",
                                                                     f"{8 * side} #").splitlines()[:-3]
    write_lines("STRU", [*opening, str(len(atoms)), *atoms])
    write_lines("At.dat", (f"{m} {0.1 * math.sin(m)} 0 0" for m in range(steps)))
    return plan("a.integrals.json", {"stru": "STRU", "A_file": "At.dat"})


def channel(*settings: str) -> Words:
    shutil.copy(ROOT / "tests/inputs/samples/dns.in", "dns.in")
    return ["plan", "dns.in", *(word for setting in settings for word in ("--set", setting))]


def history(rows: Iterable[str]) -> Words:
    write_lines("a.csv", ["date,benchmark,revision,value,unit", *("2024-03-01," + row for row in rows)])
    return ["history", "import", "a.csv", "--db", "history.db"]
