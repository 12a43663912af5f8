"""An input past a limit is refused by one message, under caps on memory and processor time.

Each row has a writer of inputs, the sizes to give it, just past the limit and far past it, and a pattern of
the message: the file, the place in it and the cause."""
import json
import os
import struct
import tempfile
import unittest
from pathlib import Path

from growth import AXES
from inputs import (NODAL_SOURCE, ROOT, WATER, WEFT, WIRE, assign, cell, channel, cosmo, far_field, fdtd,
                    filled, graph, history, integrals, plan, probed, run_capped, spectrum, transport)

SECONDS, MEBIBYTES = 10, 1024
MIB = 1 << 20


def swollen(name, write):
    """The file is sparse, so it takes no room."""
    def swell(size):
        words = write()
        Path(name).touch()
        os.truncate(name, size)
        return words
    return swell


def edited(name, old, new, write):
    def edit(size):
        words, text = write(), Path(name).read_text()
        assert old in text
        Path(name).write_text(text.replace(old, new.format(size), 1))
        return words
    return edit


def nested_json(name):
    return lambda depth: plan(name, "[" * depth + "]" * depth)


def value(text, **more):
    return graph([assign("u", text, **more)])


def nested_loops(depth):
    nodes = [assign("u", "1")]
    for _ in range(depth):
        nodes = [{"repeat": 2, "nodes": nodes}]
    return graph(nodes)


def many_nodes(count):
    nodes = ",".join(['{"stage":"assert","that":1}'] * count)
    return plan("a.weft.json", '{"weft": 1, "buffers": {}, "nodes": [{"repeat": 2, "nodes": [%s]}]}' % nodes)


def doubled(count):
    """Its text is short, and written out it has 2^count terms."""
    return "pow(" * count + "t / 9" + ", 2)" * count


def in_loop(node):
    return graph([{"repeat": 9, "index": "t", "nodes": [node]}])


def from_npy(shape, header_bytes=None):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}".encode()
    Path("u.npy").write_bytes(b"\x93NUMPY\2\0" + struct.pack("<I", header_bytes or len(header)) + header)
    return plan("a.weft.json",
                {"weft": 1, "buffers": {"u": {"type": "f32", "shape": shape[:2], "from": "u.npy"}},
                 "nodes": [], "outputs": ["u"]})


def scattered(spread):
    header = b"{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3)}"
    homes = struct.pack("<6i", 0, 0, 0, spread, spread, 0)
    Path("at.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + homes)
    buffers = {"u": {"type": "f32", "shape": [spread + 1, spread + 1, 1]},
               "at": {"type": "i32", "shape": [2, 3], "from": "at.npy"}}
    return plan("a.weft.json", {"weft": 1, "buffers": buffers, "nodes": [assign("u", "1", at="at")]})


def with_argument(text):
    Path("a.cl").touch()
    return in_loop({"stage": "kernel", "source": "a.cl", "entry": "f", "global": [1],
                    "args": [{"f32": text}]})


def listed(record, capacity=1, bodies=0):
    Path("a.cl").write_text("WEFT_LIST(step) {}")
    drain = {"drain": "items", "nodes": [{"stage": "body", "source": "a.cl", "entry": "step"}] * bodies}
    return graph([assign("u", "1"), drain], records={"item": record},
                 lists={"items": {"of": "item", "capacity": capacity}})


def resumed():
    return ["run", value("1")[1], "--resume", "--out", "."]


def swept(values):
    return ["check", graph([assign("u", "p")], params={"p": 0})[1], "--sweep", "p=" + ",".join(values)]


BODY = {"stage": "body", "source": "a.cl", "entry": "add", "ports": {"u": {"update": "u"}}}
GRAPH_ROWS = {
    "file": (swollen("a.weft.json", lambda: value("1")), [256 * MIB + 1, 1 << 40], "json: has .* limit"),
    "JSON nesting": (nested_json("a.weft.json"), [2049, 10**7], "json: line 1, column 2049: .*depth"),
    "axes": (lambda n: graph([], shape=[1] * n), [5, 10**5], r"json: buffers.u.shape: .*most 4 axes"),
    "extent": (lambda n: graph([], shape=[n]), [2 * 10**9 + 1, 10**18], "json: buffers.u.shape: .*too large"),
    "cells": (lambda n: graph([], shape=[n] * 4), [8193, 10**9], "json: buffers.u.shape: .*too large"),
    "device": (lambda n: graph([assign("u", "i")], shape=[n, n]), [20000, 10**7],
               "json: buffers.u: .*device"),
    "nodes": (many_nodes, [10**6 + 1], "json: nodes: .*most 1000000 nodes"),
    "loops": (nested_loops, [17, 400], r"json: nodes\[0\].*most 16 deep"),
    "passes": (lambda n: graph([{"repeat": n, "nodes": []}]), [10**15 + 1, 1e300], "repeat: .*to 1e.15"),
    "brackets": (lambda n: value("(" * n + "1" + ")" * n), [201, 10**6], "set.u, column 201: .*200 deep"),
    "signs": (lambda n: value("-" * n + "1"), [201, 10**6], "set.u, column 201: .*200 deep"),
    "chain": (lambda n: value("u" + "+u" * n), [5001, 10**6], "set.u, column .*5000 deep"),
    "terms": (lambda n: value("1", let={f"a{m}": f"u + {m}" for m in range(n)}), [50001],
              r"let.a\d+, column .*100000 terms"),
    "index": (lambda n: in_loop(assign("u", f"u[0, floor({doubled(n)})]")), [12, 190], "set.u, .*4096 terms"),
    "proof": (lambda n: graph([assign("u", "u[(i + j) - (j + i), 0]")], shape=[n, n]), [10**5, 10**7],
              "set.u, .*too intricate"),
    "condition": (lambda n: in_loop(assign("u", "1", when=doubled(n))), [18, 190], "when.*terms"),
    "argument": (lambda n: with_argument(doubled(n)), [18, 190], r"args\[0\].*terms"),
    "rows of items": (scattered, [16384, 10**7], r"nodes\[0\].at: .*268435456 rows"),
    "name": (lambda n: graph([], ["a" * n]), [201, 10**6], "json: buffers.a.*up to 200 letters"),
    "OpenCL file": (swollen("a.cl", lambda: graph([BODY])), [16 * MIB + 1, 1 << 40],
                    "source: a.cl: has .* limit"),
    "record": (lambda n: listed({f"f{m}": "f64" for m in range(n)}), [513, 10**5], "records.item.*4096"),
    "capacity": (lambda n: listed({"f": "u8"}, n), [2 * 10**9 + 1, 10**18],
                 "lists.items.capacity: .*2000000000"),
    "drain": (lambda n: listed({"f": "u8"}, bodies=n), [65, 10**5], r"json: nodes\[1\].*64"),
    ".npy header": (lambda n: from_npy((2, 2), n), [10001, 2**32 - 1], "from: u.npy: has a header of"),
    ".npy axes": (lambda n: from_npy((1,) * n), [33, 3000], 'from: u.npy: .*"shape"'),
    ".npy cells": (lambda n: from_npy((n, n)), [2, 10**7], "from: u.npy: is cut off"),
    "checkpoint": (swollen("checkpoint.weft", resumed), [1 << 40], "checkpoint.weft: .*does not begin"),
    "sweep": (lambda n: swept([*map(str, range(n)), "7"]), [20000], "--sweep.*p=7 comes twice"),
    "sweep's value": (lambda n: swept(["0+" * n + "1"]), [127, 60000], "--sweep: .*too long"),
}


def reused_intervals(count):
    return fdtd([{"type": "cell", "intervals": cell(0)["intervals"] * count}],
                materials=[{"id": 1, "type": "pec"}],
                materialAssociations=[{"materialId": 1, "elementIds": [0] * count}])


def long_wire(legs):
    filled(WIRE, [{"type": "polyline", "coordinateIds": [0, 1] * (legs // 2) + [0]}],
           [[2, 2, 1], [2, 2, 65537]])
    return edited("a.fdtd.json", "[100, 100, 100]", "[4, 4, 70000]", lambda: ["plan", "a.fdtd.json"])(0)


def bulk_currents(count):
    probes = [{"name": f"p{m}", "type": "bulkCurrent", "direction": "z", "elementIds": [0]}
              for m in range(count)]
    fdtd([cell(0, (1, 1, 60000))], probes=probes)
    return edited("a.fdtd.json", "[100, 100, 100]", "[4, 4, 70000]", lambda: ["plan", "a.fdtd.json"])(0)


def plane_waves(count):
    wave = NODAL_SOURCE | {"type": "planewave", "direction": {"theta": 0, "phi": 0},
                           "polarization": {"theta": 1.5707963, "phi": 0}}
    return fdtd([cell(0, (3, 3, 3))], rows=16384, sources=[wave] * count)


def layered(layers):
    return filled({"type": "multilayeredSurface", "layers": layers}, [cell(0, (1, 1, 0))])


FDTD_ROWS = {
    "file": (swollen("a.fdtd.json", lambda: fdtd([])), [256 * MIB + 1], "json: has .* limit"),
    "JSON nesting": (nested_json("a.fdtd.json"), [2049, 10**7], "json: line 1, column 2049: .*depth"),
    "axis": (lambda n: fdtd([], side=n), [10**8 + 1, 10**18], r"numberOfCells\[0\]: .*to 100000000"),
    "grid": (lambda n: filled({"type": "pec"}, [cell(0)], side=n), [700, 10**8], "numberOfCells: .*GiB"),
    "PML": (lambda n: fdtd([], boundary={"all": {"type": "pml", "layers": n}}), [10**8],
            "numberOfCells: .*PML"),
    "steps": (lambda n: fdtd([], steps=n), [2 * 10**9 + 1, 10**18], "numberOfSteps: .*to 2000000000"),
    "series": (lambda n: edited("a.fdtd.json", 'Steps": 1000', 'Steps": {}', lambda: probed(1000))(n),
               [2 * 10**9],
               "numberOfSteps: .*GiB"),
    "intervals": (reused_intervals, [10001, 10**5], r"materialAssociations\[0\].*100000000 intervals"),
    "wires": (long_wire, [4098, 10**6], r"materialAssociations\[0\].*268435456 segments"),
    "traces": (bulk_currents, [170, 10**4], r"probes\[\d+\].*10000000 traces"),
    "frequencies": (lambda n: probed(1, domain=spectrum(n)), [2**24 + 1], "numberOfFrequencies: .*16777216"),
    "spectra": (lambda n: probed(n, domain=spectrum(2**22)), [20000], r"json: probes.*spectra would take"),
    "angles": (lambda n: far_field(n, 1), [2**20 + 1, 1e30], r"probes\[0\].theta: .*1048576 angles"),
    "directions": (lambda n: far_field(n, n), [2**14 + 1, 2**20], r"probes\[0\]: .*268435456 directions"),
    "layer's cells": (lambda n: layered([{"thickness": n, "electricConductivity": 3.5e7}]), [30, 1e30],
                      r"materials\[0\].layers: at most 10000000 cells"),
    "layers": (lambda n: layered([{"thickness": 1e-6}] * n), [513, 10**5],
               r"materials\[0\].layers: .*1024 cells"),
    "rows of waves": (plane_waves, [1025], r"sources\[1024\]: .*16777216 rows"),
    "magnitude file": (swollen("pulse.exc", lambda: fdtd([cell(0, (0, 0, 1))], sources=[NODAL_SOURCE])),
                       [1024 * MIB + 1], "magnitudeFile: pulse.exc: has .* limit"),
}

LIGHTCONE = {"min_redshift": 6, "max_redshift": 13, "outputs": ["lightcones/density"]}
COSMO_ROWS = {
    "axis": (lambda n: cosmo(DIM=n), [16385, 10**9], "json: DIM: .*16384"),
    "device": (lambda n: cosmo(HII_DIM=n, DIM=n, BOX_LEN=2 * n), [1024, 16384], "json: .*device.*DIM"),
    "list": (lambda n: cosmo(redshifts=[8] * n), [10001, 10**6], "json: redshifts: .*10000"),
    "nodes": (lambda n: cosmo(ZPRIME_STEP_FACTOR=2 ** (1 / n), **LIGHTCONE), [10001, 10**12],
              "FACTOR: .*10000 nodes"),
    "slices": (lambda n: cosmo(BOX_LEN=1 / n, **LIGHTCONE), [25, 1000], "json: max_redshift: .*1000000"),
    "halos": (lambda n: cosmo(BOX_LEN=n, outputs=["halo_masses"]), [2000, 10**6], "json: .*halos"),
    "table": (swollen("power.txt", lambda: cosmo(power_spectrum_file="power.txt")), [64 * MIB + 1, 1 << 40],
              "power.txt: has .* limit"),
}


def materials(count, groups):
    material = {"capture": [1] * groups}
    return transport({}, {},
                     materials=dict.fromkeys(["water", *(f"m{n}" for n in range(1, count))], material))


def nested_universes(depth, copies=1):
    cells = {f"c{n}_{m}": {"fill": f"u{n + 1}" if n + 1 < depth else "water"} for n in range(depth)
             for m in range(copies)}
    universes = {f"u{n}": [f"c{n}_{m}" for m in range(copies)] for n in range(depth)}
    return transport({}, cells | {"all": {"fill": "u0"}}, universes=universes, root=["all"])


def crossed_slabs(count):
    """Each plane cuts the slabs of the other two axes."""
    planes = {f"{a}{n}": {"type": "Plane" + a.upper(), a: n} for a in "xyz" for n in range(2 * count)}
    return transport(planes, {f"slab_{a}{n}": {"region": f"+{a}{n} & -{a}{n + 1} & -tank", "fill": "ice"}
                              for n in range(0, 2 * count, 2) for a in "xyz"})


def meshed(meshes, *counts):
    mesh = {"type": "MeshUniform"} | {key: [0, 1, count] for key, count in zip("xyz", counts)}
    return transport({}, {}, meshes={f"m{n}": mesh for n in range(meshes)},
                     tallies={f"t{n}": {"scores": ["flux"], "mesh": f"m{n}"} for n in range(meshes)})


def timed(count):
    grid = {"linspace": [0, 1, count]}
    return transport({}, {}, tallies={"t": {"scores": ["flux"], "time": grid, "mu": grid, "azi": grid}})


def xml(text):
    return plan("model.xml", f"<model>{text}</model>")


TRANSPORT_ROWS = {
    "groups": (lambda n: materials(1, n), [2001, 10**6], "materials.water.capture: .*2000 groups"),
    "materials": (lambda n: materials(n, 2000), [8, 500], "json: materials.*30,000,000"),
    "families": (lambda n: transport({}, {}, materials={"water": WATER | {"nu_d": [[1]] * n}}), [101, 10**5],
                 "materials.water.nu_d: .*100"),
    "brackets": (lambda n: transport({}, {"c": {"region": "(" * n + "-tank" + ")" * n, "fill": "ice"}}),
                 [201, 10**6], "cells.c.region: more than 200 brackets"),
    "universes": (nested_universes, [65, 10**4], r"universes.u\d+: more than 64 universes"),
    "instances": (lambda n: nested_universes(n, 2), [22, 60], "json: root: .*the most is 5000000"),
    "boxes": (crossed_slabs, [400, 2000], "json: cells: .*more than 8000000 boxes"),
    "axis": (lambda n: meshed(1, n), [10**8 + 1, 10**18], r"meshes.m0.x\[2\]: .*100000000"),
    "bins": (lambda n: meshed(1, n, n, n), [465, 10**8], "tallies.t0: more than 100000000 bins"),
    "bins of filters": (timed, [466, 10**8], "tallies.t: more than 100000000 bins"),
    "bins of all tallies": (lambda n: meshed(n, 10**8), [2, 1000], "tallies.t1: .*100000000 bins in all"),
    "particles": (lambda n: transport({}, {}, settings={"N_particle": n}), [2 * 10**9 + 1, 10**18],
                  "N_particle: .*2000000000"),
    "XML file": (swollen("model.xml", lambda: xml("")), [256 * MIB + 1, 1 << 40], "xml: has .* limit"),
    "XML nesting": (lambda n: xml("<a>" * n + "</a>" * n), [257, 10**6], "xml: line 1: .*256"),
    "XML value": (lambda n: xml(f"<a>{'1 &#32;' * (n // 3)}</a>"), [10**7 + 3], "xml: line 1: .*huge"),
}


def crowded(constant):
    """The cell shrinks, and so each atom has more neighbours."""
    return edited("STRU", "\n8 #", "\n{} #", integrals)(constant)


def many_species(count):
    words, text = integrals(), Path("STRU").read_text()
    for line in ("X 28.0 X.upf\n", "X.orb\n"):
        text = text.replace(line, line * count)
    Path("STRU").write_text(text)
    return words


def many_steps(count):
    words = integrals()
    Path("At.dat").write_text("0 0 0 0\n" * count)
    return words


INTEGRALS_ROWS = {
    "atoms": (edited("STRU", "\n2\n", "\n{}\n", integrals), [10**6 + 1, 10**30], "STRU.*line 21.*1000000"),
    "species": (many_species, [1001, 10**5], "STRU.*1000 species"),
    "images": (crowded, [0.05], "STRU: the cell is too small"),
    "couples": (crowded, [1, 0.4], "STRU: .*couples"),
    "pairs": (lambda n: edited("STRU", "\n80 #", "\n{} #", lambda: integrals(10))(n), [16],
              "STRU: .*5000000 pairs"),
    "steps": (many_steps, [10**7 + 1], "At.dat.*10000000 steps"),
    "orbital's points": (edited("X.orb", "Mesh 51", "Mesh {}", integrals), [100001, 10**30],
                         "X.orb.*line.*100000"),
    "radial functions": (edited("X.orb", "Sorbital--> 1", "Sorbital--> {}", integrals), [21, 10**9],
                         "X.orb.*line.*20"),
    "projector's points": (edited("X.upf", '"31"', '"{}"', integrals), [100001, 10**30],
                           "X.upf.*line.*100000"),
    "projectors": (edited("X.upf", 'proj="2"', 'proj="{}"', integrals), [65, 10**9], "X.upf.*line.*64"),
    "file": (swollen("X.upf", integrals), [256 * MIB + 1, 1 << 40], "X.upf: has .* limit"),
}


def field_file(size):
    Path("Dati.cart.out").write_bytes(struct.pack("<3i7d", size, size, size, 1, 2, 0.01, 1.2, 0, 2, 0))
    return channel()


def restarted():
    field = struct.pack("<3i7d", 1, 8, 1, 1, 2, 0.01, 1.2, 0, 2, 0.02) + bytes(4 * 2 * 3 * 11 * 16)
    Path("Dati.cart.out").write_bytes(field)
    return channel()


CHANNEL_ROWS = {
    "nx": (edited("dns.in", "1 8 1 ", "{} 8 1 ", channel), [8192, 2**31 - 1], "dns.in.*line 1.*nx.*8191"),
    "ny": (edited("dns.in", "1 8 1 ", "1 {} 1 ", channel), [4098, 2**31 - 2], "dns.in.*line 1.*ny.*4096"),
    "nz": (edited("dns.in", "1 8 1 ", "1 8 {} ", channel), [8192, 2**31 - 1], "dns.in.*line 1.*nz.*8191"),
    "nphi": (lambda n: channel(f"nphi={n}"), [17, 10**9], "dns.in.*nphi.*16"),
    "device": (lambda n: channel(f"nx={n}", f"nz={n}", "ny=4096"), [63, 8191], "dns.in.*device"),
    "file": (swollen("dns.in", channel), [MIB + 1, 1 << 40], "dns.in: has .* limit"),
    "field file's grid": (field_file, [2**31 - 1], "Dati.cart.out: .*2147483647"),
    "field file": (swollen("Dati.cart.out", restarted), [1 << 40], "Dati.cart.out: .*bytes"),
    "Runtimedata": (swollen("Runtimedata", restarted), [4096 * MIB + 1], "Runtimedata: has .* limit"),
}


def nested_import(depth):
    words = history([])
    Path("a.csv").write_text("[" * depth)
    return words


HISTORY_ROWS = {
    "file": (swollen("a.csv", lambda: history([])), [2047 * MIB + 1, 1 << 40], "a.csv: has .* limit"),
    "columns": (lambda n: history(["b,r,1,ms" + ",1" * n]), [10**6], "a.csv: line 2: too many columns"),
    "JSON nesting": (nested_import, [2049, 10**7], "a.csv: line 1, column 2049: .*depth"),
}


class Limits(unittest.TestCase):
    def refuses(self, rows):
        for name, (write, sizes, pattern) in rows.items():
            for size in sizes:
                with self.subTest(f"{name}: {size}"), tempfile.TemporaryDirectory() as folder:
                    os.chdir(folder)
                    ended = run_capped([WEFT, *write(size)], SECONDS, MEBIBYTES)
                    self.assertEqual(ended.returncode, 2, ended.stderr)
                    self.assertEqual(ended.stderr.count("\n"), 1, ended.stderr)
                    self.assertRegex(ended.stderr, pattern)
                os.chdir(ROOT)

    def test_long_graphs_fit_the_caps(self):
        for name, size in [("graph_stencils", 4000), ("graph_buffers_in_a_loop", 3000),
                           ("graph_loops", 8000), ("fdtd_far_field_directions", 10**6)]:
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                ended = run_capped([WEFT, *AXES[name][1](size)], SECONDS, MEBIBYTES)
                self.assertEqual(ended.returncode, 0, ended.stderr)
            os.chdir(ROOT)

    def test_sources_among_many_solids_keep_their_weights(self):
        """Their lines are then painted together. These cross a dielectric, and one crosses PEC."""
        media = [{"id": 1, "type": "isotropic", "relativePermittivity": 4}, {"id": 2, "type": "pec"}]
        elements = [cell(0, (0, 0, 6)), cell(1, (0, 0, 6)), cell(0, (3, 3, 3)), cell(1), cell(5000)]
        sources = []
        for far_solids in (1, 1000):
            uses = [{"materialId": 1, "elementIds": [2]},
                    {"materialId": 2, "elementIds": [3] + [4] * far_solids}]
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                words = fdtd(elements, materials=media, materialAssociations=uses,
                             sources=[NODAL_SOURCE | {"elementIds": [0, 1]}])
                ended = run_capped([WEFT, *words, "--format", "graph", "--out", "."], SECONDS, MEBIBYTES)
                self.assertEqual(ended.returncode, 0, ended.stderr)
                nodes = json.loads(Path("graph.weft.json").read_text())["nodes"][0]["nodes"]
                sources.append([node for node in nodes if node["name"].startswith("source")])
            os.chdir(ROOT)
        self.assertEqual(len(sources[0]), 2)
        self.assertEqual(sources[0], sources[1])

    def test_graphs(self):
        self.refuses(GRAPH_ROWS)

    def test_fdtd(self):
        self.refuses(FDTD_ROWS)

    def test_cosmology(self):
        self.refuses(COSMO_ROWS)

    def test_transport(self):
        self.refuses(TRANSPORT_ROWS)

    def test_integrals(self):
        self.refuses(INTEGRALS_ROWS)

    def test_channel(self):
        self.refuses(CHANNEL_ROWS)

    def test_history(self):
        self.refuses(HISTORY_ROWS)


if __name__ == "__main__":
    unittest.main()
