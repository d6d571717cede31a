"""Loaded as sitecustomize by every Python of `run --against REF`. Turns the old side's imports from the new tree to its
own, and notes what either side still takes from the other's. Both sides run it, so that it costs them the same."""

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
NOTES = os.path.join(os.path.dirname(HERE), "loaded.txt")
LIBRARY = os.path.dirname(os.__file__) + "/"
MOST_DATA_FILES = 1000

with open(os.path.join(HERE, "settings"), "rb") as settings:
    # The other side's tree; the part of it that `OWN` stands for, if this is the old side; "SHA256/NAME" of each
    # Python file that has changed, as it is now.
    OTHER, REDIRECTED, OWN, *NEW_FILES = os.fsdecode(settings.read()).split("\n")
OWN = os.path.realpath(OWN)
NEW_NAMES = {os.path.basename(entry) for entry in NEW_FILES}
seen = {""}
noted_data: "set[str]" = set()
real_folders: "dict[str, str]" = {}


def is_within(path: str, folder: str) -> bool:
    return bool(folder) and (path + "/").startswith(folder + "/")


def is_own(real: str) -> bool:
    """Either tree may lie inside the other."""
    return is_within(real, OWN) and not (is_within(real, OTHER) and len(OTHER) >= len(OWN))


def counterpart(real: str) -> str:
    """The old side's own file or folder for one of the new tree; empty if it has none."""
    if is_within(real, OWN) or not is_within(real, REDIRECTED):
        return ""
    old = OWN + real[len(REDIRECTED) :]
    return old if os.path.exists(old) and is_within(os.path.realpath(old), OWN) else ""


def find_in_own_tree(entry: str) -> Any:
    """A hook for the entries of sys.path, whether PYTHONPATH, a .pth file or the program put them there."""
    old = counterpart(os.path.realpath(entry))
    if not os.path.isdir(old):
        raise ImportError(entry)
    for hook in sys.path_hooks:
        try:
            return hook(old)
        except ImportError:
            continue
    raise ImportError(entry)


class RedirectedFinder:
    """For an editable install that maps its packages' names to their files."""

    def __init__(self, finder: Any) -> None:
        self.finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = self.finder.find_spec(name, path, target)
        origin = getattr(spec, "origin", None) or ""
        old = counterpart(os.path.realpath(origin)) if origin.endswith(".py") else ""
        return importlib.util.spec_from_file_location(name, old) if old else spec


def note(what: str, path: str) -> None:
    descriptor = os.open(NOTES, os.O_WRONLY | os.O_APPEND)
    try:
        os.write(descriptor, os.fsencode(what + " " + path + "\n"))
    finally:
        os.close(descriptor)


def is_a_new_file(path: str) -> bool:
    import hashlib

    with open(path, "rb") as file:
        return hashlib.sha256(file.read()).hexdigest() + "/" + os.path.basename(path) in NEW_FILES


def on_code(name: Any) -> None:
    path = os.fsdecode(name or "")
    if path in seen or path.startswith("<"):
        return
    seen.add(path)
    may_be_a_copy = os.path.basename(path) in NEW_NAMES
    is_installed = "/site-packages/" in path or path.startswith(LIBRARY)
    if is_installed and not may_be_a_copy:
        return
    real = os.path.realpath(path)
    if is_own(real) and not is_installed:
        return
    if is_within(real, OTHER) and os.path.isfile(real):
        note("ran", real)
    if may_be_a_copy and is_a_new_file(real):
        note("copy", real)


def on_data(name: Any) -> None:
    folder, leaf = os.path.split(os.path.abspath(os.fsdecode(name)))
    if folder not in real_folders:
        real_folders[folder] = os.path.realpath(folder)
    real = os.path.join(real_folders[folder], leaf)
    if not REDIRECTED or is_within(real, OWN) or not is_within(real, OTHER) or real in noted_data:
        return
    if "/site-packages/" not in real and (len(noted_data) < MOST_DATA_FILES or counterpart(real)):
        noted_data.add(real)
        note("read", real)


def on_open(name: Any, _mode: Any, flags: int) -> None:
    if not isinstance(name, int) and not flags & (os.O_WRONLY | os.O_TRUNC):
        on_data(name)


def on_program(program: Any, arguments: Any, *_: Any) -> None:
    if "/" in os.fsdecode(program):
        on_code(program)
    for argument in arguments if isinstance(arguments, (list, tuple)) else ():
        if os.path.isfile(argument):
            on_data(argument)


HANDLERS: "dict[str, Any]" = {
    "exec": lambda code: on_code(code.co_filename),
    "import": lambda _name, extension, *_: on_code(extension),
    "cpython.run_file": on_code,
    "ctypes.dlopen": on_code,
    "open": on_open,
    "subprocess.Popen": on_program,
    "os.exec": on_program,
    "os.posix_spawn": on_program,
}


def on_event(event: str, arguments: Any) -> None:
    if event in HANDLERS:
        try:
            HANDLERS[event](*arguments)
        except Exception:  # watching must never disturb the workload
            return


def run_the_one_that_this_hides() -> None:
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if REDIRECTED:
    sys.path_hooks.insert(0, find_in_own_tree)
    sys.path_importer_cache.clear()
    sys.meta_path[:] = [
        RedirectedFinder(finder) if "editable" in finder.__module__ else finder for finder in sys.meta_path
    ]
for module in list(sys.modules.values()):  # a .pth file may have imported it
    on_event("cpython.run_file", [getattr(module, "__file__", None)])
if hasattr(sys, "addaudithook"):
    sys.addaudithook(on_event)
run_the_one_that_this_hides()
