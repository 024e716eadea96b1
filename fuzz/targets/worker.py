"""Runs inside the interpreter that has MLIR's Python bindings. Needs only them and the standard library.

The bindings are loaded once, and each request is served by a fork. So every batch starts from the same
clean context, and a crash costs a fork rather than a restart. Messages are lines of JSON.
"""

from __future__ import annotations

import base64
import ctypes
import gc
import importlib
import json
import mmap
import os
import signal
import sys
import tempfile
import time
from typing import Any

_ROOM = 1 << 16
_LOG_END = 1 << 20
"""How much is kept of each end of the log."""
_RETIRED = 75
"""The exit status of a fork that wants another to go on with its batch."""


class PluginInfo(ctypes.Structure):
    _fields_ = (
        ("api", ctypes.c_uint32),
        ("name", ctypes.c_char_p),
        ("version", ctypes.c_char_p),
        ("register", ctypes.CFUNCTYPE(None)),
    )


class Worker:
    def __init__(self, package: str) -> None:
        self.ir: Any = importlib.import_module(f"{package}.ir")
        self.passmanager: Any = importlib.import_module(f"{package}.passmanager")
        self.probed = "MLIRFUZZ_PROBED" in os.environ
        if self.probed:
            ctypes.CDLL(None).mlirfuzzRegisterPasses()
            for path in sys.argv[2:]:
                describe = ctypes.CDLL(path, os.RTLD_LAZY).mlirGetPassPluginInfo
                describe.restype = PluginInfo
                describe().register()
        self.context = self.ir.Context()
        self.context.allow_unregistered_dialects = True
        self.context.enable_multithreading(False)
        self.errors: list[str] = []
        self.logs_all = False
        self.context.attach_diagnostic_handler(self.hear)
        self.replies = os.fdopen(os.dup(1), "w")
        self.log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.answered = memoryview(mmap.mmap(-1, 8)).cast("Q")
        # Invalid IR can crash whatever touches it next, so the child leaves the error here first.
        self.verifier_error = mmap.mmap(-1, _ROOM)

    def reply(self, *message: object) -> None:
        self.replies.write(json.dumps(message) + "\n")
        self.replies.flush()
        self.answered[0] += 1

    def take_log(self) -> str:
        """What MLIR has printed since the last call."""
        size = self.log.tell()
        if not size:
            return ""
        self.log.seek(0)
        if self.probed or size <= 2 * _LOG_END:
            said = self.log.read()
        else:
            said = self.log.read(_LOG_END) + b"\n" + os.pread(self.log.fileno(), _LOG_END, size - _LOG_END)
        self.log.seek(0)
        self.log.truncate()
        return said.decode(errors="replace")

    def hear(self, diagnostic: Any) -> bool:
        """Keeps errors, in the words of an `MLIRError`, which a pass that succeeds all the same does not raise."""

        def worded(severity: str, each: Any) -> str:
            return f"{severity}: {str(each.location)[4:-1]}: " + each.message.replace("\n", "\n  ")

        if diagnostic.severity == self.ir.DiagnosticSeverity.ERROR:
            self.errors += [worded("error", diagnostic), *(worded(" note", note) for note in diagnostic.notes)]
            return True
        if self.logs_all:
            os.write(2, f"{diagnostic.location}: {diagnostic.message}\n".encode())
        return self.logs_all

    def apply(self, manager: Any, module: Any) -> tuple[bool, str]:
        """Whether the pipeline succeeded, and its errors."""
        self.errors = []
        self.context.emit_error_diagnostics = True
        try:
            manager.run(module.operation)
        except self.ir.MLIRError as error:
            return False, "\n".join([str(error) + ":" * bool(self.errors), *self.errors])
        finally:
            self.context.emit_error_diagnostics = False
        return True, "\n".join(self.errors)

    def serve(self) -> None:
        self.reply("ready", self.ir.__file__, hasattr(self.ir, "ThreadPool"))
        for stream in (1, 2):  # passes print to both
            os.dup2(self.log.fileno(), stream)
        for line in sys.stdin:
            request = json.loads(line)
            self.answered[0] = 0
            while self.answered[0] < len(request["programs"]):
                self.take_log()
                self.verifier_error[:] = b'[-1, ""]'.ljust(_ROOM)
                child = os.fork()
                if not child:
                    self.work(request)
                status = os.waitpid(child, 0)[1]
                failed, diagnostics = json.loads(self.verifier_error[:])
                if failed == self.answered[0]:
                    self.reply("invalid-ir", "", diagnostics)
                elif self.answered[0] < len(request["programs"]) and os.waitstatus_to_exitcode(status) != _RETIRED:
                    self.reply("died", os.waitstatus_to_exitcode(status), self.take_log())

    def work(self, request: dict[str, Any]) -> None:
        try:
            if sys.platform == "linux":
                ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # die with the parent
            if "threads" in request:
                self.start_threads(request["threads"])
            try:
                manager = self.passmanager.PassManager.parse(request["pipeline"], self.context)
            except ValueError as error:
                self.reply("refused", "", str(error))
                return
            for program in request["programs"][self.answered[0] :]:
                signal.setitimer(signal.ITIMER_REAL, request["timeout"])  # its default action ends us
                status, text, diagnostics = self.run(program, manager, request)
                signal.setitimer(signal.ITIMER_REAL, 0)
                log = self.take_log()  # also so that the next program's crash does not come with it
                self.reply(status, text, log + diagnostics if self.probed or "threads" in request else diagnostics)
                if "{-#" in program:  # a context renames a resource whose key it has seen before
                    os._exit(_RETIRED)
        except BaseException as error:
            print(repr(error), file=sys.stderr, flush=True)
        finally:
            os._exit(70)

    def start_threads(self, mode: str) -> None:
        """Also sends warnings and remarks to the log, so that their order can be compared."""
        self.logs_all = True
        if mode == "shared":
            self.pool, self.neighbour = self.ir.ThreadPool(), self.ir.Context()
            for context in (self.neighbour, self.context):
                context.enable_multithreading(False)
                context.set_thread_pool(self.pool)
        else:
            self.context.enable_multithreading(mode == "on")

    def churn(self, request: dict[str, Any]) -> None:
        """Prints the number of threads after a few contexts have come and gone, and after many."""
        counts: list[int] = []
        for rounds in (3, 15):
            for _ in range(rounds):
                context = self.ir.Context()
                context.allow_unregistered_dialects = True
                context.enable_multithreading(True)
                manager = self.passmanager.PassManager.parse(request["pipeline"], context)
                manager.run(self.ir.Module.parse(request["program"], context).operation)
                del context, manager
            gc.collect()
            time.sleep(0.05)  # a thread that was joined can take a moment to leave the list
            counts.append(len(os.listdir("/proc/self/task")) if sys.platform == "linux" else 0)
        print(*counts, flush=True)

    def run(self, program: str, manager: Any, request: dict[str, Any]) -> tuple[str, str, str]:
        source = base64.b64decode(program) if request.get("bytecode") else program
        try:
            module = self.ir.Module.parse(source, self.context)
        except self.ir.MLIRError as error:
            return "rejected", "", str(error)
        succeeded, errors = self.apply(manager, module)
        if not succeeded:  # under the probe, a second run would repeat the events
            return ("refused", "", errors) if self.probed else self.failure(source, manager, errors)
        return "ok", module.operation.get_asm(print_generic_op_form=not request["custom"], assume_verified=True), errors

    def failure(self, source: str | bytes, manager: Any, diagnostics: str) -> tuple[str, str, str]:
        """A refusal and an invalid result raise the same error. Only a refusal recurs without the verifier."""
        self.verifier_error[:] = json.dumps([self.answered[0], diagnostics[:4000]]).encode().ljust(_ROOM)
        module = self.ir.Module.parse(source, self.context)
        manager.enable_verifier(False)
        succeeded, errors = self.apply(manager, module)
        manager.enable_verifier(True)
        if not succeeded:
            same = errors.split("\n")[:2] == diagnostics.split("\n")[:2]
            return "refused" if same else "invalid-ir", "", diagnostics
        return "invalid-ir", module.operation.get_asm(print_generic_op_form=True), diagnostics


if __name__ == "__main__":
    if sys.argv[2:] == ["churn"]:
        Worker(sys.argv[1]).churn(json.load(sys.stdin))
    else:
        Worker(sys.argv[1]).serve()
