"""The transport schema takes the project's cases, and refuses wrong ones."""
import json
import unittest
from pathlib import Path

from jsonschema import Draft7Validator

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "schema/transport.schema.json").read_text())
PULSE = json.loads((ROOT / "examples/transport/pulse.transport.json").read_text())

WRONG: dict[str, dict[str, object]] = {
    "an unknown key": {"tally": {}},
    "a negative cross section": {"materials": {"m": {"capture": [-1]}}},
    "a key of another surface": {"surfaces": {"s": {"type": "Sphere", "radius": 1, "R": 2}}},
    "a name with a blank": {"cells": {"a b": {"fill": "water"}}},
    "an unknown score": {"tallies": {"t": {"scores": ["heat"]}}},
    "no source": {"sources": []},
}


class TransportSchema(unittest.TestCase):
    def test_takes_the_cases_of_the_project(self) -> None:
        Draft7Validator.check_schema(SCHEMA)
        paths = [path for top in ("bench", "examples", "tests")
                 for path in (ROOT / top).rglob("*.transport.json")]
        self.assertGreaterEqual(len(paths), 4)
        for path in paths:
            with self.subTest(path.name):
                Draft7Validator(SCHEMA).validate(json.loads(path.read_text()))

    def test_refuses_wrong_cases(self) -> None:
        for name, change in WRONG.items():
            with self.subTest(name):
                self.assertFalse(Draft7Validator(SCHEMA).is_valid({**PULSE, **change}))


if __name__ == "__main__":
    unittest.main()
