"""A fork of the waiting program behaves as a start of it does."""

import os
import shutil
import signal
import subprocess

import pytest
from support import CORPUS, report_on

from mlirfuzz.fuzz.system.process import run_process
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.fuzz.targets.forking import ForkServer

PROGRAM = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words) {
  for (int c; (c = getchar()) != EOF;) putchar(c);
  for (int i = 1; i < count; i++) printf("[%s]", words[i]);
  fprintf(stderr, "%d", getppid());
  fflush(stdout);
  if (!strcmp(words[1], "crash")) raise(SIGSEGV);
  if (!strcmp(words[1], "hang")) pause();
  if (!strcmp(words[1], "grow")) return malloc(1 << 30) ? 0 : 9;
  return STATUS;
}
"""
THREADED = """
#include <pthread.h>
__attribute__((constructor)) static void early(void) { pthread_t t; pthread_create(&t, 0, (void *)pause, 0); }
"""


def build(path, status=3, *flags, more=""):
    command = ["cc", "-xc", "-", "-pthread", f"-DSTATUS={status}", *flags, "-o", path]
    subprocess.run(command, input=PROGRAM + more, text=True, check=True)
    return str(path)


def run(server, *args, timeout=20):
    return run_process([server.path, *args], b"input", timeout, server.memory, fork=server.fork)


def is_forked(finished):
    return finished.err != str(os.getpid())


@pytest.fixture
def server(tmp_path):
    server = ForkServer(build(tmp_path / "a program"), TargetSpec(memory=256))
    yield server
    server.close()


@pytest.mark.parametrize(("word", "code"), [("exit", 3), ("crash", -signal.SIGSEGV), ("hang", None), ("grow", 9)])
def test_arguments_streams_limits_and_the_ending_are_the_programs(server, word, code):
    for _ in range(2):
        finished = run(server, word, "", "é ü", timeout=0.5 if word == "hang" else 20)
        assert (finished.code, finished.text) == (code, f"input[{word}][][é ü]") and is_forked(finished)


def test_a_server_that_is_killed_is_replaced(server):
    os.kill(int(run(server, "exit").err), signal.SIGKILL)
    runs = [run(server, "exit") for _ in range(3)]
    assert [each.code for each in runs] == [3, 3, 3] and is_forked(runs[-1])


def test_a_rebuilt_program_is_the_one_that_runs(server):
    assert run(server, "exit").code == 3
    build(server.path, 4)
    assert run(server, "exit").code == 4


def test_closing_leaves_no_process(server):
    pid = run(server, "exit").err
    server.close()
    assert not os.path.exists(f"/proc/{pid}")


def test_what_cannot_be_forked_is_started(tmp_path, server, monkeypatch):
    assert not is_forked(run(server, "x" * 70_000))
    assert not is_forked(run(ForkServer(build(tmp_path / "static", 3, "-static"), TargetSpec()), "exit"))
    assert not is_forked(run(ForkServer(build(tmp_path / "threaded", more=THREADED), TargetSpec()), "exit"))
    monkeypatch.setenv("CC", "no-such-compiler")
    monkeypatch.setenv("MLIRFUZZ_CACHE", str(tmp_path))
    assert not is_forked(run(ForkServer(server.path, TargetSpec()), "exit"))


def test_a_repeat_is_an_ordinary_start_unless_it_only_explores(tmp_path):
    with open_target(TargetSpec("conda:19")) as target:
        target.launcher.path = target.launcher.server.path = build(tmp_path / "program")
        starts = [target.launcher.start([word], "", 20) for word in ("one", "other", "one")]
        with target.exploring():
            starts += [target.launcher.start(["one"], "", 20, is_retry=retry) for retry in (False, True)]
    assert list(map(is_forked, starts)) == [True, True, False, True, False]


@pytest.mark.parametrize("args", [["--help"], ["--print-op-stats", "--view-op-graph"], ["--cse", "--no-such-flag"]])
def test_a_fork_that_has_its_passes_registered_says_what_a_start_says(mlir22, args):
    server = ForkServer(mlir22.path, mlir22.spec)
    command, data = [mlir22.path, *args], b"func.func private @f()"
    assert run_process(command, data, 20, 0, fork=server.fork) == run_process(command, data, 20, 0)
    server.close()


def test_a_program_that_parses_other_arguments_than_its_own_is_forked_before_main(tmp_path):
    parse = "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamEPKcb"
    library = tmp_path / "libparse.so"
    source = f'#include <stdio.h>\nvoid {parse}(int n, char **words) {{ printf("%s;", words[n - 1]); }}'
    subprocess.run(["cc", "-xc", "-", "-shared", "-fPIC", "-o", library], input=source, text=True, check=True)
    for words, said in (("words", "two;"), ("(char *[]){words[0], words[1], words[1]}", "one;")):
        body = PROGRAM.replace(
            "  for (int c;", f"  void {parse}(int, char **); {parse}(count, {words});\n  for (int c;"
        )
        command = ["cc", "-xc", "-", "-DSTATUS=0", "-xnone", library, "-o", tmp_path / said]
        subprocess.run(command, input=body.replace('words[1], "', 'words[0], "'), text=True, check=True)
        server = ForkServer(str(tmp_path / said), TargetSpec())
        finished = run(server, "one", "two")
        assert finished.text.startswith(said) and is_forked(finished)
        server.close()


def test_a_crash_has_the_same_site_either_way(mlir22):
    text = (CORPUS / "vector-canon-extract-of-0d-shuffle.mlir").read_text()
    with open_target(TargetSpec(shutil.which("mlir-opt-22"))) as target:
        report_on(target, text + "\nfunc.func private @other()", "canonicalize")  # it names the frames
        forked, started = (report_on(target, text, "canonicalize").findings[0] for _ in range(2))
    assert forked.kind == "crash" and forked.signature == started.signature and "fold" in forked.signature.text
