"""From a case to the one that a pass makes of it, so that the next pass is held against that."""

import contextlib

from ...oracle.execution.abi import form_of
from ...oracle.execution.caller import lowered_arguments
from ...oracle.execution.conventions import convention_of
from ...oracle.execution.inputs import Fit
from ...oracle.execution.reference import proves_nothing
from ...oracle.execution.runs import Alias, Arguments
from ...oracle.execution.stops import Stop
from ...oracle.execution.values import Shaped
from ...oracle.ir import Op, ParseError
from ...oracle.ir.llvm_types import is_pointer
from ...oracle.ir.symbols import argument_types, entry_points
from ...oracle.ir.types import is_memref
from ..wording.witness import arguments_text
from .case import Case


def has_llvm_ops(text: str) -> bool:
    return '"llvm.' in text


def successor(case: Case, output: str) -> Case:
    """No chance arguments make a descriptor, so a function that now takes one keeps a call that it had."""
    following = Case(None, case.effort, text=output, function=case.function, call=case.call, meant=case.meant)
    if '"llvm.func"' not in output:
        return following
    meant = dict(case.meant or {})
    with contextlib.suppress(ParseError):  # which is counted where the output is judged
        old, new = entry_points(case.module), entry_points(following.module)
        for name in (name for name in old if name in new and old[name].name != new[name].name):
            if (args := _translated(case, name, old[name], new[name])) is not None:
                meant[name] = _fit(args, old[name], new[name])
                if case.call and case.call[0] == name:
                    following.call = name, arguments_text(args, argument_types(new[name]))
    following.meant = meant
    return following


def _translated(case: Case, name: str, old: Op, new: Op) -> Arguments | None:
    """The first call that proves something."""
    form = form_of(old["function_type"], new["function_type"])
    if not form or not any(map(is_memref, form.inputs)) or name not in case.reference().functions:
        return None
    convention = convention_of(old["function_type"], form.type, False)
    for args, run in case.reference().runs(name):
        if not proves_nothing(run) and convention and (given := convention.arguments(args, run)) is not None:
            with contextlib.suppress(Stop):
                return lowered_arguments(form, given, argument_types(new))
    return None


def _fit(args: Arguments, old: Op, new: Op) -> Fit:
    """The fields of each descriptor stay as they are. The contents and the other arguments may vary."""
    form, types = form_of(old["function_type"], new["function_type"]), argument_types(new)
    assert form
    fit: dict[int, int | tuple[int, ...]] = {}
    for position in form.fields():
        arg = args[position]
        arg = args[arg.position] if isinstance(arg, Alias) else arg
        if isinstance(arg, int) or (isinstance(arg, Shaped) and is_pointer(types[position])):
            fit[position] = arg.sizes if isinstance(arg, Shaped) else arg
    return fit
