"""The commands and their options."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from ..checks.inspection import Request
    from ..targets import TargetSpec

app = typer.Typer(
    help="Differential testing and fuzzing for MLIR.\n\n"
    "Exit status: 0 no finding, 1 findings, 2 bad usage or input, or nothing could be checked, 3 a fault in mlirfuzz.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_TARGET_HELP = "An mlir-opt-like program, conda:21, iree, or python:EXE[:PACKAGE]. Default: MLIR 19's bindings."
_PIPELINE_HELP = "'cse,canonicalize', 'builtin.module(...)' or mlir-opt's flags."
_CHECKS_HELP = "verify, semantics, cse, buffers, dominance, listener, threads or dynamic. Repeatable."
TargetName = Annotated[list[str] | None, Option("--target", metavar="T", help=_TARGET_HELP)]
Baseline = Annotated[
    str | None, Option(metavar="T", help="Another build. What it gets wrong too does not fail the command.")
]
TargetArgs = Annotated[
    list[str] | None, Option("--target-arg", metavar="ARG", help="Passed to the target. Repeatable.")
]
Timeout = Annotated[float, Option(ge=0.01, le=86400, metavar="SECONDS", help="How long MLIR may take on a program.")]
Memory = Annotated[int, Option(ge=0, metavar="MIB", help="MLIR's memory cap. 0 lifts it, as a sanitizer needs.")]
OwnPipeline = Annotated[str | None, Option(metavar="P", help=f"{_PIPELINE_HELP} Default: the file's own.")]
Checks = Annotated[list[str] | None, Option("--check", metavar="NAME", help=_CHECKS_HELP)]
Function = Annotated[str | None, Option(metavar="NAME", help="Run only this public function.")]
Args = Annotated[str | None, Option(metavar="3,-1", help="Arguments to try first. A memref is a list: [1,2].")]
Json = Annotated[bool, Option("--json", help="Print one JSON object on standard output.")]
Strict = Annotated[bool, Option("--strict", help="Exit with 2 if wrong code was not looked for in some check.")]
Plugins = Annotated[list[Path] | None, Option("--plugin", metavar="FILE", help="Declares your ops. Repeatable.")]
Native = Annotated[
    bool,
    Option("--native", help="Where the interpreter cannot judge, run the lowered program and compare what it prints."),
]
Suspects = Annotated[
    list[str] | None, Option("--suspect", metavar="PASS", help="Run natively with and without it. Repeatable.")
]
Reference = Annotated[str | None, Option(metavar="P", help="Run natively under this pipeline too, which is right.")]
KnownBugs = Annotated[Path | None, Option(metavar="FILE", help="Your own list of known bugs.")]
Jobs = Annotated[int | None, Option("-j", "--jobs", ge=1, le=1024, metavar="N", help="Default: one per core.")]


def _load(plugins: list[Path] | None) -> None:
    from ..inputs.plugins import load_plugins

    load_plugins(plugins or ())


def _spec(
    names: list[str] | None, args: list[str] | None, timeout: float, memory: int, plugins: list[Path] | None
) -> "TargetSpec":
    """Also loads the plugins, which every command that uses a target needs."""
    from ..errors import UserError
    from ..targets import TargetSpec

    if len(set(names or ())) > 1:
        raise UserError(
            "this command takes one --target.\nTo hold a build against another, `run` and `check` have --baseline"
        )
    _load(plugins)
    return TargetSpec(names[0] if names else None, tuple(args or ()), timeout, memory)


def _natively(request: "Request", native: bool, suspects: list[str] | None, reference: str | None) -> "Request":
    from dataclasses import replace

    from ..errors import UserError

    if suspects and reference is not None:
        raise UserError("give --suspect or --reference, not both")
    names = tuple(name.strip().lstrip("-") for each in suspects or () for name in each.split(","))
    return replace(request, native=native or bool(names) or reference is not None, reference=reference, suspects=names)


def _configure(context: typer.Context, path: Path | None) -> None:
    if path:
        from .config import defaults_from

        context.default_map = defaults_from(path, [param.name or "" for param in context.command.params])


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mlirfuzz {version('mlirfuzz')}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    pass


@app.command()
def run(
    config: Annotated[
        Path | None,
        Option(metavar="FILE", callback=_configure, is_eager=True, help="A TOML file with any of these options."),
    ] = None,
    target: TargetName = None,
    baseline: Baseline = None,
    pipeline: Annotated[
        list[str] | None, Option(metavar="P", help=f"{_PIPELINE_HELP} Default: all that we know.")
    ] = None,
    profile: Annotated[
        list[str] | None, Option(metavar="NAME", help="The kind of programs, such as affine. Repeatable.")
    ] = None,
    check: Checks = None,
    time: Annotated[str | None, Option(metavar="60s", help="How long to run, in s, m or h. Default: 60s.")] = None,
    programs: Annotated[int | None, Option(ge=1, metavar="N", help="How many programs to run.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: a random one, which is printed.")] = None,
    jobs: Jobs = None,
    engine: Annotated[
        str | None,
        Option(metavar="NAME", help="guided, random, atheris or hypothesis. Default: guided; with --programs, random."),
    ] = None,
    corpus: Annotated[str | None, Option(metavar="DIR", help="Your .mlir files or lit tests, to mutate.")] = None,
    coverage: Annotated[bool, Option(help="Measure what is reached inside MLIR.")] = True,
    merge: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Another campaign, to learn from its search. Repeatable.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The campaign folder to make or resume.")] = None,
    reduce: Annotated[bool, Option(help="Reduce what is found.")] = True,
    exit_zero: Annotated[bool, Option("--exit-zero", help="Exit with 0 even if something new is found.")] = False,
    strict: Strict = False,
    known_bugs: KnownBugs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Spread the work over a Dask cluster.")] = None,
    timeout: Timeout = 3,
    memory: Memory = 4096,
    target_arg: TargetArgs = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Generate programs, run them through MLIR, and report what goes wrong."""
    from ..campaign.settings import Settings
    from . import run as command
    from .output import cores, duration

    settings = Settings(
        _spec(target, target_arg, timeout, memory, plugin),
        out or command.fresh_folder(),
        command.random_seed() if seed is None else seed,
        jobs or cores(),
        tuple(pipeline or ()),
        tuple(check or ()),
        duration(time) if time is not None else None if programs else 60,
        programs,
        engine,
        corpus,
        reduce,
        known_bugs,
        scheduler,
        tuple(str(path.absolute()) for path in plugin or ()),
        baseline,
        tuple(profile or ()),
        coverage,
        tuple(merge or ()),
    )
    raise typer.Exit(command.run(settings, json, strict=strict, exit_zero=exit_zero))


@app.command()
def check(
    paths: Annotated[list[str], Argument(metavar="PATH", help="Files, folders, or - for standard input.")],
    target: TargetName = None,
    baseline: Baseline = None,
    pipeline: OwnPipeline = None,
    check: Checks = None,
    args: Args = None,
    function: Function = None,
    each_pass: Annotated[bool, Option("--each-pass", help="Hold each pass against the one before it.")] = False,
    native: Native = False,
    suspect: Suspects = None,
    reference: Reference = None,
    strict: Strict = False,
    timeout: Timeout = 10,
    memory: Memory = 4096,
    target_arg: TargetArgs = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Run your own files through a pipeline, and check the results."""
    from ..checks.inspection import Request
    from . import check as command

    request = _natively(
        Request(pipeline, tuple(check or ()), function, args, each_pass=each_pass), native, suspect, reference
    )
    spec = _spec(target, target_arg, timeout, memory, plugin)
    raise typer.Exit(command.run(paths, spec, request, json, strict=strict, baseline=baseline))


@app.command()
def compare(
    source: Annotated[str, Argument(metavar="SOURCE", help="The program before the rewrite.")],
    result: Annotated[str, Argument(metavar="RESULT", help="The program after it, or - for standard input.")],
    target: TargetName = None,
    args: Args = None,
    function: Function = None,
    time: Annotated[
        str | None, Option(metavar="3s", help="Default: 3s, and 60s for a function of which every input is tried.")
    ] = None,
    strict: Strict = False,
    timeout: Timeout = 10,
    memory: Memory = 4096,
    target_arg: TargetArgs = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Judge a rewrite that you wrote by hand, or any tool's output."""
    from ..checks.inspection import Request
    from . import compare as command
    from .output import duration

    spec, request = _spec(target, target_arg, timeout, memory, plugin), Request(function=function, args=args)
    seconds = None if time is None else duration(time)
    raise typer.Exit(command.run((source, result), spec, request, seconds, as_json=json, strict=strict))


@app.command()
def reduce(
    file: Annotated[str, Argument(metavar="FILE", help="A file that fails, or - for standard input.")],
    target: TargetName = None,
    pipeline: OwnPipeline = None,
    test: Annotated[
        str | None,
        Option(metavar="COMMAND", help="Your own test. It gets a path, and exits with 0 to keep it."),
    ] = None,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Default: NAME.reduced.mlir.")] = None,
    check: Checks = None,
    args: Args = None,
    function: Function = None,
    native: Native = False,
    suspect: Suspects = None,
    reference: Reference = None,
    jobs: Jobs = None,
    timeout: Timeout = 10,
    memory: Memory = 4096,
    target_arg: TargetArgs = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Shrink a failing file, and write a report that is ready to file."""
    from ..checks.inspection import Request
    from . import reduce as command

    request = _natively(Request(pipeline, tuple(check or ()), function, args), native, suspect, reference)
    raise typer.Exit(
        command.run(file, _spec(target, target_arg, timeout, memory, plugin), request, test, output, jobs, json)
    )


@app.command()
def generate(
    seed: Annotated[int, Option(metavar="N")] = 0,
    count: Annotated[int, Option(ge=1, metavar="N")] = 1,
    profile: Annotated[str, Option(metavar="NAME", help="The kind of program.")] = "default",
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a file each, not standard output.")] = None,
    target: Annotated[str | None, Option(metavar="T", help="Also use ops and forms that only its MLIR reads.")] = None,
    plugin: Plugins = None,
) -> None:
    """Print random programs, in generic form."""
    from . import generate as command

    _load(plugin)
    command.run(seed, count, profile, out, target)


@app.command()
def targets(json: Json = False) -> None:
    """Show the MLIR builds on this machine, and what each can do."""
    from . import targets as command

    command.run(json)


@app.command()
def trace(
    file: Annotated[str, Argument(metavar="FILE", help="A program, or a .jsonl trace that you recorded.")],
    target: TargetName = None,
    driver: Annotated[str | None, Option(metavar="NAME", help="cse, greedy, walk or conversion.")] = None,
    pipeline: OwnPipeline = None,
    erasure_rule: Annotated[
        str | None,
        Option(metavar="RULE", help="current, legacy or created-only. Default: current, for walk alone."),
    ] = None,
    timeout: Timeout = 10,
    memory: Memory = 4096,
    target_arg: TargetArgs = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Print the events that a rewriter sends its listener, and mark those that break an invariant."""
    from . import trace as command

    raise typer.Exit(
        command.run(file, _spec(target, target_arg, timeout, memory, plugin), driver, pipeline, erasure_rule, json)
    )


@app.command()
def replay(
    folder: Annotated[Path, Argument(metavar="DIR", help="A campaign folder.")],
    target: Annotated[list[str] | None, Option(metavar="T", help=f"{_TARGET_HELP} Repeatable.")] = None,
    timeout: Timeout = 10,
    memory: Memory = 4096,
    target_arg: TargetArgs = None,
    plugin: Plugins = None,
    json: Json = False,
) -> None:
    """Run a campaign's bugs again, and show where each is alive, fixed or back again."""
    from . import replay as command

    specs = [_spec(names, target_arg, timeout, memory, plugin) for names in [[name] for name in target or ()] or [[]]]
    raise typer.Exit(command.run(folder, specs, json))


@app.command()
def report(
    folders: Annotated[list[Path], Argument(metavar="DIR", help="Campaign folders, which are merged.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: 'report' in the first folder.")] = None,
    since: Annotated[
        str | None, Option(metavar="WHEN", help="A date, or 24h. What was found earlier is no news, even if unmarked.")
    ] = None,
    known_bugs: KnownBugs = None,
) -> None:
    """Write one HTML page, JUnit XML and a Markdown summary of campaigns."""
    from ..report import write_report
    from ..triage.known import listed_in
    from .output import moment

    start, listed = 0 if since is None else moment(since), listed_in(known_bugs) if known_bugs else {}
    for path in write_report(folders, out or folders[0] / "report", start, listed):
        print(path)


@app.command()
def mark(
    folder: Annotated[Path, Argument(metavar="DIR", help="A campaign folder.")],
    words: Annotated[
        list[str], Argument(metavar="STATE ID...", help="filed, duplicate, wontfix, seen or open, and the bugs' ids.")
    ],
    link: Annotated[str | None, Option(metavar="URL", help="The issue, or what it is a duplicate of.")] = None,
) -> None:
    """Note what has become of bugs, so that they are no longer news."""
    from . import mark as command

    command.run(folder, words, link)


@app.command()
def export(
    path: Annotated[Path, Argument(metavar="PATH", help="A reproducer, a bug's folder, or a campaign folder.")],
    id: Annotated[str | None, Argument(metavar="ID", help="A bug of that campaign.")] = None,
    target: TargetName = None,
    pipeline: OwnPipeline = None,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Default: standard output.")] = None,
    timeout: Timeout = 10,
    memory: Memory = 4096,
    target_arg: TargetArgs = None,
    plugin: Plugins = None,
) -> None:
    """Write a lit test for a bug, with FileCheck lines from a target that has fixed it."""
    from . import export as command

    command.run(path, id, _spec(target, target_arg, timeout, memory, plugin), pipeline, output)


@app.command()
def rebuild(folder: Annotated[Path, Argument(metavar="DIR", help="A campaign folder.")]) -> None:
    """Replace a campaign's damaged database by one made from the bugs' folders."""
    from ..campaign.rebuild import rebuild
    from .output import counted

    ids, kept = rebuild(folder)
    print(f"Rebuilt the database of {folder} with {counted(len(ids), 'bug')}. Runs and counts of hits start over.")
    if kept:
        print(f"The damaged file is kept as {kept}")
