"""The cosmology schema takes the project's cases, and has the reader's keys."""
import json
import re
import unittest
from pathlib import Path

from jsonschema import Draft7Validator

ROOT = Path(__file__).resolve().parents[2]
VALIDATOR = Draft7Validator(json.loads((ROOT / "schema/cosmo.schema.json").read_text()))


class CosmoSchema(unittest.TestCase):
    def test_blames_only_what_is_wrong(self) -> None:
        cases = [*ROOT.glob("[bet]*/*/*.cosmo.json")]
        self.assertGreaterEqual(len(cases), 4)
        for path in cases:
            case = json.loads(path.read_text())
            VALIDATOR.validate(case)
            wrong = {"outputs": ["xH_box"], "OMm": 1, "HII_FILTER": "gaussian"}
            self.assertEqual({error.path[0] for error in VALIDATOR.iter_errors(case | wrong)}, set(wrong))

    def test_has_the_keys_of_the_reader(self) -> None:
        reader = (ROOT / "stages/cosmo/read/keys.c").read_text()
        keys = re.findall(r'\{"(\w+)", (?:NUMBERS?|INTEGER|FLAG|CHOICE|PATH),', reader)
        self.assertEqual({*keys, "outputs", "$schema"}, set(VALIDATOR.schema["properties"]))


if __name__ == "__main__":
    unittest.main()
