"""Runs the manual's `sh` blocks, each page in a fresh copy of examples/, and follows its links.

By default only the pages whose runs are short are run; elsewhere options are looked up in the help, and the
first run of a block is checked. With WEFT_WHOLE_MANUAL set, all are run. A command with a placeholder is
never run, and those that build or install are left to scripts/test-install.
"""
import functools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WEFT_BUILD_DIR", ROOT / "build"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("examples/**/*.md"))]
SHORT_PAGES = {"README.md", "docs/cli.md", "docs/plot.md", "docs/fdtd.md", "docs/library.md"}
PLACEHOLDER = re.compile(r"(?<![\w$-])(INPUT|CASE|DIR|FILE|NAME|OTHER_WEFT|URL)\b")
SET_UP = re.compile(r"(sudo |cmake |ctest |cc |scripts/|\.ci/)")


def blocks(page):
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.S | re.M):
        lines = (re.sub(r"(^|\s)# .*", "", line).strip() for line in block.replace("\\\n", " ").splitlines())
        yield [line for line in lines if line]


@functools.cache
def options_of(*command):
    text = subprocess.check_output([BUILD / "bin/weft", *command, "--help"], text=True)
    return set(re.findall(r"^  (--\S+)", text, re.M)) | {"--help"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def look_up(self, line):
        words = shlex.split(line.split(" | ")[0])
        for word in words:
            if word.startswith(("scripts/", "examples/")) and not word.endswith(".out"):
                self.assertTrue((ROOT / word).exists(), word)
        start = next((n + 1 for n, word in enumerate(words[:-1]) if word in ("weft", "build/weft")), None)
        if start and not SET_UP.match(line):
            known = options_of(*words[start:start + 1 + (words[start] == "history")])
            shown = {word.split("=")[0] for word in words[start + 1:] if word.startswith("--")}
            self.assertLessEqual(shown, known)

    def execute(self, line, folder):
        environment = {**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}", "XDG_DATA_HOME": folder,
                       "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        done = subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=folder, env=environment,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def follow(self, page, folder):
        name = str(page.relative_to(ROOT))
        runs_all = name in SHORT_PAGES or "WEFT_WHOLE_MANUAL" in os.environ
        for block in blocks(page):
            for line in block:
                with self.subTest(page=name, command=line):
                    self.look_up(line)
                    if PLACEHOLDER.search(line) or SET_UP.match(line):
                        continue
                    if runs_all:
                        self.execute(line, folder)
                    elif line == block[0] and re.match(r"(build/)?weft run ", line):
                        self.execute(line.replace("weft run", "weft check", 1), folder)

    def test_commands_work(self):
        self.assertTrue(any(blocks(PAGES[0])))
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                results = shutil.ignore_patterns("*.out")
                shutil.copytree(ROOT / "examples", f"{folder}/examples", ignore=results)
                os.symlink(BUILD, f"{folder}/build")
                self.follow(page, folder)

    def test_the_readmes_graph_runs(self):
        graph = re.search(r"^```json\n(.*?)^```", PAGES[0].read_text(), re.S | re.M)[1]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "shown.weft.json").write_text(graph)
            self.execute("weft run shown.weft.json", folder)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.S | re.M)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    unittest.main()
