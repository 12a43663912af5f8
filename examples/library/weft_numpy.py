#!/usr/bin/python3
"""libweft from Python, through ctypes, with NumPy arrays. Import Session, or run this file to see it work.

It loads the installed library, or the one that $WEFT_LIBRARY names.
"""
# The checks must pass where NumPy is missing.
# mypy: disable-error-code="import"
import ctypes
import json
import os
from ctypes import POINTER, byref, c_bool, c_char, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any, Callable, Mapping, Optional, Sequence

import numpy as np

library = ctypes.CDLL(os.environ.get("WEFT_LIBRARY", "libweft.so.0"))

TYPES = ("float32", "float64", "uint8", "int32", "int64")  # by weft_type
INTERRUPTED = 4
OnProgress = ctypes.CFUNCTYPE(None, c_void_p, c_double, c_double)


class Message(ctypes.Structure):  # weft_error
    _fields_ = [("message", c_char * 8192)]


class Device(ctypes.Structure):  # weft_device
    _fields_ = [("index", c_int), ("name", c_char * 256), ("platform", c_char * 256),
                ("driver", c_char * 256), ("is_cpu", c_bool), ("has_f64", c_bool), ("compute_units", c_int),
                ("lanes", c_int * 2), ("limits", c_size_t * 2), ("byte_counts", c_int64 * 4)]


class Form(ctypes.Structure):  # weft_array
    _fields_ = [("type", c_int), ("rank", c_int), ("shape", c_int64 * 4), ("data", c_void_p)]


class Options(ctypes.Structure):  # weft_session_options
    _fields_ = [("stages", c_void_p), ("settings", POINTER(c_char_p)),
                ("no_fuse", c_bool), ("shape", c_int), ("tuning", c_int * 8),
                ("buffers", POINTER(c_char_p)), ("run_from", c_char_p)]


class WeftError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def call(function: str, *arguments: Any) -> None:
    """For the functions that return a status and take a weft_error last."""
    error = Message()
    status = getattr(library, function)(*arguments, byref(error))
    if status:
        raise WeftError(status, error.message.decode(errors="replace"))


def c_strings(texts: Sequence[str]) -> Any:
    return (c_char_p * (len(texts) + 1))(*(text.encode() for text in texts), None)


class Session:
    """A graph on the device. `session[name]` reads a buffer; assigning to it writes one of `inputs`."""

    def __init__(self, graph: Mapping[str, Any], inputs: Sequence[str] = (), **params: float) -> None:
        self._document, self._context, self._session = c_void_p(), c_void_p(), c_void_p()
        options = Options(stages=ctypes.addressof(c_void_p.in_dll(library, "weft_builtin_stages")),
                          settings=c_strings([f"{name}={value}" for name, value in params.items()]),
                          buffers=c_strings(inputs))
        device = Device()
        try:
            call("weft_document_parse", b"graph", json.dumps(graph).encode(), byref(self._document))
            call("weft_device_choose", None, c_bool(False), byref(device))
            call("weft_context_create", byref(device), byref(self._context))
            call("weft_session_create", self._document, self._context, byref(options), byref(self._session))
        except WeftError:
            self.close()
            raise

    def close(self) -> None:
        library.weft_session_destroy(self._session)
        library.weft_context_destroy(self._context)
        library.weft_document_destroy(self._document)
        self._document, self._context, self._session = c_void_p(), c_void_p(), c_void_p()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _handle(self) -> c_void_p:
        if not self._session:
            raise ValueError("the session is closed")
        return self._session

    def _empty_like(self, name: str) -> Any:
        form, is_complex = Form(), c_bool()
        call("weft_session_form", self._handle(), name.encode(), byref(form), byref(is_complex))
        real = np.dtype(TYPES[form.type])
        return np.empty(form.shape[:form.rank], np.result_type(real, np.complex64) if is_complex else real)

    def __getitem__(self, name: str) -> Any:
        array = self._empty_like(name)
        call("weft_session_read", self._handle(), name.encode(), array.ctypes, c_size_t(array.nbytes))
        return array

    def __setitem__(self, name: str, values: Any) -> None:
        array = self._empty_like(name)
        np.copyto(array, values)
        call("weft_session_write", self._handle(), name.encode(), array.ctypes, c_size_t(array.nbytes))

    def run(self, on_progress: Optional[Callable[[float], None]] = None) -> None:
        """Other Python threads go on meanwhile."""
        callback = OnProgress(lambda _, share, seconds: on_progress and on_progress(share))
        library.weft_session_follow(self._handle(), callback, None)
        call("weft_session_run", self._session)

    def cancel(self) -> None:
        """From any thread, or from on_progress. run() then raises a WeftError of status INTERRUPTED."""
        self._handle()
        library.weft_context_set_cancelled(self._context, c_bool(True))


HEAT = {
    "weft": 1,
    "params": {"n": 64, "steps": 100},
    "buffers": {"u": {"type": "f32", "shape": ["n", "n"]}, "rate": {"type": "f32", "shape": []}},
    "nodes": [{"repeat": "steps", "nodes": [
        {"stage": "map",
         "let": {"around": "u[(i-1) % n, j] + u[(i+1) % n, j] + u[i, (j-1) % n] + u[i, (j+1) % n]"},
         "set": {"u": "u + rate * (around - 4*u)"}}]}],
    "outputs": ["u"],
}


def main() -> None:
    wave = np.cos(2 * np.pi * np.arange(96) / 96)
    with Session(HEAT, inputs=["u", "rate"], n=96) as session:
        for rate in (0.05, 0.1, 0.2):
            session["u"] = np.outer(wave, wave)
            session["rate"] = rate
            session.run()
            print(f"at a rate of {rate} the wave's height falls to {session['u'].max():.6f}")


if __name__ == "__main__":
    main()
