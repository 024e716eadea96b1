"""The basic blocks of a stripped x86-64 build of MLIR, from a linear sweep of its code."""

import hashlib
import importlib
import importlib.util
import io
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...system.files import write_atomically
from ...system.process import run_process
from ..conda import cache_dir
from ..libraries import is_dynamic_program

CORE = "(core)"
_HOLDS_MLIR = re.compile(r"^\s*\S*(?:MLIR|mlir|IREE)\S* => (/.*) \(0x", re.MULTILINE)
_SYMBOL = np.dtype([("name", "<u4"), ("kind", "<u2"), ("section", "<u2"), ("address", "<u8"), ("size", "<u8")])
_DIALECT = re.compile(rb"_ZN4mlir(\d+)(\w+Dialect)(?:10initialize|C[12])E")


class NoBlocks(Exception):
    """The message says why."""


@dataclass(frozen=True)
class Swept:
    """One file of a build."""

    status: os.stat_result
    offsets: NDArray[np.uint32]
    dialects: NDArray[np.uint8]
    """For each block, a position in `names`."""
    names: list[str]
    digest: str


def files_of(program: str) -> list[Path]:
    """The program, and those of its libraries that hold MLIR."""
    if not all(map(importlib.util.find_spec, ("iced_x86", "elftools"))):
        raise NoBlocks("that takes Linux on x86-64")
    if not is_dynamic_program(program):
        raise NoBlocks("the target is a script, or is linked statically")
    listing = run_process([program], b"", 60, 0, env={"LD_TRACE_LOADED_OBJECTS": "1"}).text
    return [Path(each).resolve() for each in (program, *_HOLDS_MLIR.findall(listing))]


def swept(path: Path) -> Swept:
    """It takes seconds, so it is done once per build."""
    from filelock import FileLock

    status = path.stat()
    key = repr((str(path), status.st_size, status.st_mtime_ns)).encode() + Path(__file__).read_bytes()
    cached = cache_dir() / "blocks" / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}.npz"
    stamp = hashlib.sha256(key).hexdigest()
    cached.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cached.with_suffix(".lock")):
        if not cached.exists() or np.load(cached)["stamp"] != stamp:  # one night's build replaces the last
            print(f"Finding the basic blocks of {path.name} (once)", file=sys.stderr)
            np.savez(image := io.BytesIO(), stamp=stamp, **_sweep(path))
            write_atomically(cached, image.getvalue())
        with np.load(cached) as held:
            return Swept(status, held["offsets"], held["dialects"], held["names"].tolist(), str(held["digest"]))


def _sweep(path: Path) -> dict[str, Any]:
    with open(path, "rb") as file:
        elf: Any = importlib.import_module("elftools.elf.elffile").ELFFile(file)
        if not (text := elf.get_section_by_name(".text")):
            raise NoBlocks(f"{path.name} has no section headers")
        code = text.data()
        offsets = _block_starts(code, text["sh_addr"])
        table = elf.get_section_by_name(".symtab") or elf.get_section_by_name(".dynsym")
        symbols = np.frombuffer(table.data(), _SYMBOL)
        symbols = symbols[symbols["section"] == elf.get_section_index(".text")]
        names, dialects = _dialects(np.sort(symbols, order="address"), table.stringtable.data(), offsets)
    return {"offsets": offsets, "dialects": dialects, "names": names, "digest": hashlib.sha256(code).hexdigest()}


def _block_starts(code: bytes, address: int) -> NDArray[np.uint32]:
    """What follows a jump or a return, past any padding, and what a jump or a call leads to."""
    iced: Any = importlib.import_module("iced_x86")
    flow, padding = iced.FlowControl, (iced.Mnemonic.NOP, iced.Mnemonic.INT3)
    goes_on, calls = flow.NEXT, (flow.CALL, flow.INDIRECT_CALL)
    decoder, instruction = iced.Decoder(64, code, ip=address), iced.Instruction()
    is_instruction, is_start = bytearray(len(code)), bytearray(len(code))
    has_ended = True
    while decoder.can_decode:
        position = decoder.position
        decoder.decode_out(instruction)
        if has_ended:
            if instruction.mnemonic in padding:
                continue
            is_start[position], has_ended = 1, False
        is_instruction[position] = 1
        if (kind := instruction.flow_control) != goes_on:
            has_ended = kind not in calls
            if 0 <= (target := instruction.near_branch_target - address) < len(code):
                is_start[target] = 1
    starts = np.frombuffer(is_start, bool) & np.frombuffer(is_instruction, bool)
    return (np.flatnonzero(starts & (np.frombuffer(code, np.uint8) != 0xCC)) + address).astype(np.uint32)


def _dialects(symbols: Any, strings: bytes, offsets: NDArray[np.uint32]) -> tuple[list[str], NDArray[np.uint8]]:
    """A pattern has no symbol, but lies among those of its source file, which mostly name the ops that it is for."""
    spaces = {found[2][: int(found[1])] for found in _DIALECT.finditer(strings) if len(found[2]) > int(found[1])}
    names = [CORE, *sorted(each.decode() for each in spaces)[:255]]
    mention = re.compile(rb"(?:4mlir|S\w{0,2}_)(%s)" % b"|".join(b"%d%s" % (len(n), n.encode()) for n in names[1:]))
    numbers = {b"%d%s" % (len(name), name.encode()): number for number, name in enumerate(names)}
    addresses, areas = [0], [0]
    for start, address in zip(symbols["name"].tolist(), symbols["address"].tolist(), strict=True):
        name = strings[start : strings.index(0, start)]
        found = mention.search(name) if spaces else None
        if found or (re.match(rb"_ZNK?4mlir\d+[A-Z]\w+?\d+[a-z]", name) and b"I" not in name):
            addresses.append(address)
            areas.append(numbers[found[1]] if found else 0)
    return names, np.array(areas, np.uint8)[np.searchsorted(addresses, offsets, "right") - 1]
