"""Installs the build in $WEFT_BUILD_DIR, moves the installation, and uses it as a stranger would."""
import ctypes
import gzip
import importlib
import math
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

FOLDER = tempfile.TemporaryDirectory()
WORK = Path(FOLDER.name)
PREFIX = WORK / "moved hère"
WEFT = PREFIX / "bin/weft"
EXAMPLES = PREFIX / "share/weft/examples"
BUILT = WORK / "mine/build"


def run(*words, status=0):
    done = subprocess.run([str(word) for word in words], cwd=WORK, capture_output=True, text=True)
    if done.returncode != status:
        raise AssertionError(f"{words} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


def library():
    return next(PREFIX.rglob("libweft.so.0"))


def pkg_config(*options):
    path = f"PKG_CONFIG_PATH={library().parent}/pkgconfig"
    printed = subprocess.check_output(["env", path, "pkg-config", *options, "weft"])
    # It puts a backslash before each byte of a letter that is not ASCII.
    return [os.fsdecode(word.encode("latin-1")) for word in shlex.split(printed.decode("latin-1"))]


def compile_and_run(source):
    flags = pkg_config("--cflags", "--libs")
    run("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", source, *flags, "-lm")
    return run("env", f"LD_LIBRARY_PATH={library().parent}", "./a.out")


def last_numbers(text):
    return [float(line.split()[-1]) for line in text.splitlines()]


def symbols(option):
    lines = run("nm", "--dynamic", option, "--format=posix", library()).stdout.splitlines()
    return {line.split()[0] for line in lines}


def setUpModule():
    run("cmake", "--install", os.environ["WEFT_BUILD_DIR"], "--prefix", WORK / "first")
    (WORK / "first").rename(PREFIX)
    shutil.copytree(EXAMPLES / "library", WORK / "mine")
    run("cmake", "-S", "mine", "-B", BUILT, f"-DCMAKE_PREFIX_PATH={PREFIX}")
    run("cmake", "--build", BUILT)
    os.environ["WEFT_LIBRARY"] = str(library())
    sys.path.append(str(WORK / "mine"))


def tearDownModule():
    FOLDER.cleanup()


class Library(unittest.TestCase):
    def test_exports_what_its_headers_declare_and_nothing_else(self):
        text = "".join(header.read_text() for header in PREFIX.glob("include/weft/*.h"))
        text = re.sub(r"/\*.*?\*/|^#define (?:[^\n]*\\\n)*[^\n]*", "", text, flags=re.S | re.M)
        declared = set(re.findall(r"\b(weft_\w+)[(\[]", text))
        self.assertIn("weft_run", declared)
        self.assertEqual(symbols("--defined-only"), {"WEFT_0", *(f"{name}@@WEFT_0" for name in declared)})

    def test_has_no_means_to_print_or_exit(self):
        used = {re.sub(r"^_*|(_chk)?@.*", "", name) for name in symbols("--undefined-only")}
        self.assertIn("malloc", used)
        forbidden = {"stdout", "stderr", "printf", "vprintf", "puts", "putchar", "perror", "exit", "abort",
                     "setlocale", "chdir"}
        self.assertEqual(used & forbidden, set())

    def test_the_program_uses_it_and_has_its_version(self):
        self.assertIn(str(PREFIX), run("ldd", WEFT).stdout)
        version = ctypes.CDLL(str(library())).weft_version
        version.restype = ctypes.c_char_p
        self.assertEqual(pkg_config("--modversion"), [version().decode()])
        self.assertEqual(run(WEFT, "--version").stdout.split(), ["weft", version().decode()])

    def test_each_header_compiles_alone(self):
        run("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", "-DCL_TARGET_OPENCL_VERSION=120",
            "-fsyntax-only", *pkg_config("--cflags"), *PREFIX.glob("include/weft/*.h"))


class Examples(unittest.TestCase):
    def test_a_program_built_with_pkg_config_damps_a_wave(self):
        done = compile_and_run(EXAMPLES / "library/smooth.c")
        expected = [math.cos(math.pi / 64) ** (200 * runs) for runs in (1, 2, 3)]
        np.testing.assert_allclose(last_numbers(done.stdout), expected, atol=2e-5)
        self.assertEqual(done.stderr, "")

    def test_a_stage_from_outside_fuses_with_built_in_ones(self):
        printed = run(BUILT / "own_stage", "mine/absorber.weft.json", "absorber.h5").stdout
        shared = [loop for loop in printed.split("one loop") if "(fdtd.update_e " in loop]
        self.assertIn("(mine.absorb ", shared[0])
        self.assertAlmostEqual(float(printed.split()[-1]), math.exp(-400 * 0.002), delta=2e-5)

    def test_a_case_gives_the_programs_files(self):
        case = EXAMPLES / "cavity.fdtd.json"
        run(BUILT / "run_case", case, "by_library")
        run(WEFT, "run", case, "--out", "by_program")
        run(WEFT, "diff", "by_library/result.h5", "by_program", "--tolerance", "0")
        name = "cavity.fdtd_inside_Ez_13_9_7_df.dat"
        self.assertEqual((WORK / "by_library" / name).read_text(), (WORK / "by_program" / name).read_text())

    def test_a_case_shows_progress_and_stops_at_a_signal(self):
        words = [BUILT / "run_case", EXAMPLES / "heat.weft.json", WORK / "long", "steps=1e12"]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as running:
            first = running.stderr.readline()
            running.send_signal(signal.SIGINT)
            rest = running.stderr.read()
        self.assertIn("% after", first)
        self.assertEqual((running.returncode, rest.splitlines()[-1]), (1, "interrupted"))
        self.assertFalse((WORK / "long").exists())


class Python(unittest.TestCase):
    def setUp(self):
        self.weft = importlib.import_module("weft_numpy")

    def test_the_demonstration_damps_a_wave(self):
        printed = run(sys.executable, "mine/weft_numpy.py").stdout
        expected = [(1 - 8 * rate * math.sin(math.pi / 96) ** 2) ** 100 for rate in (0.05, 0.1, 0.2)]
        np.testing.assert_allclose(last_numbers(printed), expected, atol=2e-5)

    def test_its_structures_have_the_sizes_of_the_headers(self):
        mirrors = {"weft_error": self.weft.Message, "weft_device": self.weft.Device,
                   "weft_array": self.weft.Form, "weft_session_options": self.weft.Options}
        prints = "".join(f'printf("%zu\\n", sizeof({name}));' for name in mirrors)
        (WORK / "sizes.c").write_text(f"#include <weft/session.h>\nint main(void) {{ {prints} }}\n")
        self.assertEqual(last_numbers(compile_and_run("sizes.c").stdout),
                         [ctypes.sizeof(mirror) for mirror in mirrors.values()])

    def test_a_built_in_stage_transforms_a_complex_array_of_any_layout(self):
        form = {"type": "c128", "shape": [4, 8]}
        graph = {"weft": 1, "buffers": {"x": form, "y": form}, "outputs": ["y"],
                 "nodes": [{"stage": "fft", "in": "x", "out": "y", "direction": "forward"}]}
        x = (np.random.default_rng(1).normal(size=(8, 4, 2)) @ [1, 1j]).T
        with self.weft.Session(graph, inputs=["x"]) as session:
            session["x"] = x
            session.run()
            np.testing.assert_allclose(session["y"], np.fft.fft2(x), atol=1e-13)
            with self.assertRaisesRegex(self.weft.WeftError, "may only read it"):
                session["y"] = x
            with self.assertRaises(ValueError):
                session["x"] = x.T
        with self.assertRaisesRegex(ValueError, "closed"):
            session.run()

    def test_a_run_is_cancelled_and_a_bad_graph_refused(self):
        with self.weft.Session(self.weft.HEAT, inputs=["u", "rate"], n=96, steps=1e12) as session:
            with self.assertRaises(self.weft.WeftError) as raised:
                session.run(lambda share: session.cancel())
        self.assertEqual(raised.exception.status, self.weft.INTERRUPTED)
        with self.assertRaisesRegex(self.weft.WeftError, 'did you mean "steps"'):
            self.weft.Session(self.weft.HEAT, step=3)


class Shell(unittest.TestCase):
    def completions(self, *words):
        script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
                  '_weft "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
        path = PREFIX / "share/bash-completion/completions/weft"
        return run("bash", "-c", script, "bash", path, WEFT, *words).stdout.split()

    def test_completes_commands_options_and_choices(self):
        rows = [(["pl"], ["plan", "plot"]), (["--v"], ["--version"]), (["run", "--no"], ["--no-fuse"]),
                (["run", "x", "--shape", ""], ["cpu", "gpu"]), (["run", "--fft", "=", "v"], ["vkfft"]),
                (["history", "ch"], ["check", "changes"]), (["history", "check", "--thr"], ["--threshold"]),
                (["stages", "core.b"], ["core.banded_solve"]), (["bench", "qu"], ["quick"]),
                (["run", ""], []), (["run", "--out", ""], []), (["bench", "--against", "qu"], [])]
        for words, expected in rows:
            with self.subTest(words):
                found = self.completions(*words)
                self.assertEqual(found[:len(expected) or None], expected)

    def test_the_man_page_has_each_command_and_option(self):
        page = gzip.decompress((PREFIX / "share/man/man1/weft.1.gz").read_bytes()).decode()
        page = page.replace("\\-", "-")
        sections = dict(re.findall(r"^\.SS weft (.*)\n((?:(?!\.S[SH]).*\n)*)", page, re.M))
        self.assertLessEqual({"run", "plot", "history", "history import"}, set(sections))
        for command, section in sections.items():
            flags = re.findall(r"^  (--(?!help)\S+)", run(WEFT, *command.split(), "--help").stdout, re.M)
            self.assertLessEqual(set(flags), set(re.findall(r"--[a-z-]+", section)), command)


if __name__ == "__main__":
    unittest.main()
