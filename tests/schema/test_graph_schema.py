"""The graph schema takes the project's graphs and every kind of node, and refuses wrong files."""
import json
import unittest
from pathlib import Path

from jsonschema import Draft7Validator

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "schema/graph.schema.json").read_text())

MAP = {"stage": "map", "set": {"u": "u + 1"}}
REDUCE = {"stage": "reduce", "op": "sum", "of": "u", "into": "series[t]"}
KERNEL = {"stage": "kernel", "source": "f.cl", "entry": "f", "global": ["n"], "args": [{"read": "u"}]}
BODY = {"stage": "body", "source": "f.cl", "entry": "f", "ports": {"u": {"update": "u"}}}
LIST_BODY = {"stage": "body", "source": "f.cl", "entry": "f", "over": "dots"}
STAGE = {"stage": "fdtd.update_e", "buffers": {"e": "psi[i-8,j,k]", "h": 0}, "params": {"dt": "1 / n"}}


def graph(*nodes, **keys):
    return {"weft": 1, "buffers": {"u": {"type": "f32", "shape": ["n", 4]}}, "nodes": list(nodes),
            "outputs": ["u"], **keys}


def with_buffer(**keys):
    return graph(buffers={"u": {"type": "f32", "shape": [4], **keys}})


RIGHT = {
    "labels and params": graph(name="a", description="b", denormals="flush", params={"n": 4, "m": "n / 2"}),
    "scalar from HDF5": with_buffer(shape=[], **{"from": "start.h5:/u"}),
    "map with let, box and when": graph({**MAP, "let": {"x": 1}, "box": [[1, "n - 1"]], "when": "n > 2"}),
    "nested loops": graph({"repeat": 2, "index": "t", "nodes": [
        {"repeat": "n", "until": "s < 1", "nodes": [REDUCE]}]}),
    "kernel": graph({**KERNEL, "local": [8], "args": [{"update": "u"}, {"i32": "n"}, {"f32": 0.5}]}),
    "body": graph({**BODY, "params": {"c": 1}, "ports": {
        "a": {"read": "u", "footprint": [[-1, 1], [0, 0]]}, "b": {"write": "v[i,j]"}}}),
    "list nodes": graph({**LIST_BODY, "include": ["g.cl"]}, {"stage": "sort", "list": "dots"}),
    "built-in stage": graph(STAGE),
    "write": graph({"stage": "write", "buffers": ["u"], "when": "t % 10 == 0"}),
    "assert": graph({"stage": "assert", "that": "s < 1", "message": "diverged"}),
    "datasets": graph({"stage": "write", "sink": "s", "buffers": [{"buffer": "u", "rows": "t", "axis": 1}]},
                      outputs=[{"buffer": "u", "dataset": "a/b", "shape": [], "start": 2, "when": "s"}]),
    "messages": graph({"stage": "assert", "that": 1, "message": "{}", "values": ["s"]},
                      {"stage": "print", "message": "a"}, {"stage": "progress", "message": "b", "share": 1}),
}

# Each with the place that the schema must blame.
WRONG = {
    "no version": ({"buffers": {}, "nodes": []}, ""),
    "later version": (graph(weft=2), "weft"),
    "misspelt key": (graph(output=["u"]), ""),
    "unknown denormals": (graph(denormals="drop"), "denormals"),
    "param that is a list": (graph(params={"n": [1]}), "params/n"),
    "output twice": (graph(outputs=["u", "u"]), "outputs"),
    "buffer name with a space": (graph(buffers={"a b": {"type": "f32", "shape": []}}), "buffers"),
    "unknown type": (with_buffer(type="c32"), "buffers/u/type"),
    "five axes": (with_buffer(shape=[1] * 5), "buffers/u/shape"),
    "fractional extent": (with_buffer(shape=[2.5]), "buffers/u/shape/0"),
    "negative extent": (with_buffer(shape=[-1]), "buffers/u/shape/0"),
    "HDF5 file without a dataset": (with_buffer(**{"from": "start.h5"}), "buffers/u/from"),
    "neither stage nor loop": (graph({"set": {"u": 1}}), "nodes/0"),
    "map without set": (graph({"stage": "map"}), "nodes/0"),
    "map with a key of reduce": (graph({**MAP, "op": "sum"}), "nodes/0"),
    "range of three": (graph({**MAP, "box": [[0, 4, 2]]}), "nodes/0/box/0"),
    "unknown op in a loop": (graph({"repeat": 2, "nodes": [{**REDUCE, "op": "mean"}]}), "nodes/0/nodes/0/op"),
    "argument with two keys": (graph({**KERNEL, "args": [{"read": "u", "i32": 1}]}), "nodes/0/args/0"),
    "port with two modes": (graph({**BODY, "ports": {"u": {"read": "u", "write": "u"}}}), "nodes/0/ports/u"),
    "field named count": (graph(records={"dot": {"count": "i32"}}), "records/dot"),
    "list without a record": (graph(lists={"dots": {"capacity": 4}}), "lists/dots"),
    "bound on an append": (
        graph({**LIST_BODY, "ports": {"p": {"append": "dots", "largest": 1}}}), "nodes/0/ports/p"),
    "body with its own list in a drain": (graph({"drain": "dots", "nodes": [LIST_BODY]}), "nodes/0/nodes/0"),
    "write without buffers": (graph({"stage": "write", "buffers": []}), "nodes/0/buffers"),
    "empty part of a dataset": (graph(outputs=[{"buffer": "u", "dataset": "a//b"}]), "outputs/0/dataset"),
    "output along an axis": (graph(outputs=[{"buffer": "u", "rows": 1, "axis": 1}]), "outputs/0"),
    "print with a share": (graph({"stage": "print", "message": "a", "share": 1}), "nodes/0/stage"),
    "assert without a condition": (graph({"stage": "assert", "message": "no"}), "nodes/0"),
    "fft without a direction": (graph({"stage": "fft", "in": "u", "out": "z"}), "nodes/0"),
    "port bound to a list": (graph({**STAGE, "buffers": {"e": ["u"]}}), "nodes/0/buffers/e"),
}


def blamed_places(document):
    return {"/".join(map(str, error.path)) for error in Draft7Validator(SCHEMA).iter_errors(document)}


class GraphSchema(unittest.TestCase):
    def test_is_a_valid_schema(self):
        Draft7Validator.check_schema(SCHEMA)

    def test_takes_the_projects_graphs(self):
        paths = [*ROOT.glob("examples/**/*.weft.json"), *ROOT.glob("tests/**/*.weft.json")]
        self.assertIn(ROOT / "examples/heat.weft.json", paths)
        for path in paths:
            with self.subTest(path.name):
                self.assertEqual(blamed_places(json.loads(path.read_text())), set())

    def test_takes_every_kind_of_node(self):
        for name, document in RIGHT.items():
            with self.subTest(name):
                self.assertEqual(blamed_places(document), set())

    def test_refuses_wrong_files(self):
        for name, (document, place) in WRONG.items():
            with self.subTest(name):
                self.assertEqual(blamed_places(document), {place})


if __name__ == "__main__":
    unittest.main()
