"""Mutations of types, shapes, attributes and constants. They work on the text of those, and so in any dialect."""

import re
from collections.abc import Callable, Iterable

from ...oracle.execution.inputs import boundaries
from ...oracle.execution.values import wrap
from ...oracle.ir import Op, Value, attributes
from ...oracle.ir.affine import affine_map, is_map
from ...oracle.ir.types import int_width
from .site import NoSite, Site

_FAMILIES = (("i8", "i16", "i32", "i64", "index", "i1"), ("f16", "bf16", "f32", "f64"))
_ELEMENT = re.compile(r"(?:(?<![\w.#!$-])|(?<=[\d?\]*]x))(?:i\d+|b?f\d+|index)\b")
_SIZE = re.compile(r"(?:(?<=vector<)|(?<=tensor<)|(?<=memref<)|(?<=[\d?\]]x))\d+(?=x)")
_NUMBER = re.compile(r"(?<![\w.#@\"])-?\d+(?![\w.])")
_FLOAT = re.compile(r"(?<![\w.])-?\d+\.\d*(?:[eE][-+]?\d+)?")
_FLOATS = ("0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "-2.5", "1.0e-40", "65504.0", "3.0e38")
_DYNAMIC = str(-(2**63))
_STRUCTURAL = re.compile(r"[sS]egment|^sym_|^function_type$|^callee$")
"""Names of attributes that say how an op is put together, rather than what it does."""
_POSITIVE = ("step", "steps")
"""Those that no verifier holds to it."""
_DIVIDING = (" mod ", " floordiv ", " ceildiv ")
"""Nor does any see to it that an affine divisor is."""


def _outermost(op: Op) -> Op:
    return next(each for each in op.ancestors() if not each.parent or not each.parent.block)


def _respell(root: Op, edit: Callable[[str], str]) -> None:
    """Each type under `root`, also within attributes. The numbers of a dense array keep their width."""
    for value in root.values():
        value.type = edit(value.type)
    for op in root.walk():
        op.props, op.attrs = (
            {name: text if text.startswith(("array<", '"')) else edit(text) for name, text in each.items()}
            for each in (op.props, op.attrs)
        )


def _found(pattern: re.Pattern[str], values: Iterable[Value]) -> list[str]:
    return sorted({each for value in values for each in pattern.findall(value.type)})


def change_element_type(site: Site) -> None:
    """In the whole program, so that what agreed still does."""
    old = site.pick([each for each in _found(_ELEMENT, site.module.op.values()) if each not in ("i1", "index")])
    new = site.pick(_FAMILIES["f" in old])

    def edit(text: str) -> str:
        is_plain_number = old == "i64" and re.fullmatch(r"-?\d+ : i64", text)  # most likely a position or a count
        return text if is_plain_number else _ELEMENT.sub(lambda found: new if found[0] == old else found[0], text)

    constants = [op for op in site.module.op.walk() if op.results and op.props.get("value", "").endswith(f" : {old}")]
    _respell(site.module.op, edit)
    for op in constants:
        op.props = {**op.props, "value": f"{op['value'].rpartition(' : ')[0]} : {new}"}


def change_size(site: Site) -> None:
    """Each dimension of that size, and perhaps each number that equals it."""
    root = site.module.op
    old = site.pick(_found(_SIZE, root.values()))
    new = str(site.pick([1, 1, 2, 3, int(old) + 1, max(int(old) - 1, 0), 2 * int(old), int(old) // 2, 0]))
    _respell(root, lambda text: _SIZE.sub(lambda found: new if found[0] == old else found[0], text))
    for op in root.walk() if site.choices.chance(0.7) else ():
        sizes = {name: text for name, text in op.props.items() if re.search("size|shape|bound", name, re.IGNORECASE)}
        for name, text in sizes.items():
            if not _STRUCTURAL.search(name):
                op.props = {**op.props, name: _NUMBER.sub(lambda found: new if found[0] == old else found[0], text)}


def make_dynamic(site: Site) -> None:
    """One dimension of one type that a function takes."""
    function = _outermost(site.op(lambda op: op.operands))
    arguments = [arg for region in function.regions for block in region.blocks[:1] for arg in block.args]
    old = site.pick([arg.type for arg in arguments if arg.type.startswith(("tensor<", "memref<"))])
    size = site.pick(list(_SIZE.finditer(old)))
    _respell(function, lambda text: text.replace(old, f"{old[: size.start()]}?{old[size.end() :]}"))


def _attribute(site: Site, wanted: Callable[[str], object]) -> tuple[Op, str]:
    def names(op: Op) -> list[str]:
        return [name for name, text in op.props.items() if not _STRUCTURAL.search(name) and wanted(text)]

    op = site.op(names)
    return op, site.pick(names(op))


def _replace_one(site: Site, pattern: re.Pattern[str], others: Callable[[str], list[str]]) -> None:
    op, name = _attribute(site, pattern.search)
    text = op[name]
    found = site.pick(list(pattern.finditer(text)))
    is_positive = name in _POSITIVE or text.endswith(_DIVIDING, 0, found.start())
    new = site.pick([each for each in others(found[0]) if not is_positive or each[0] not in "-0"])
    op.props = {**op.props, name: text[: found.start()] + new + text[found.end() :]}


def change_number(site: Site) -> None:
    """In a list of offsets, a map, a dense constant, a predicate or any other attribute."""

    def others(text: str) -> list[str]:
        old = int(text)
        return (
            [text] if text == _DYNAMIC else list(map(str, (old + 1, old + 1, old - 1, old - 1, 0, 1, 2, 2 * old, -old)))
        )

    _replace_one(site, _NUMBER, others)


def change_float(site: Site) -> None:
    _replace_one(site, _FLOAT, lambda text: list(_FLOATS))


def flip(site: Site) -> None:
    _replace_one(site, re.compile(r"\b(?:true|false)\b"), lambda text: ["true" if text == "false" else "false"])


def swap_entries(site: Site) -> None:
    """Two neighbours in a list, such as a permutation or the results of a map."""
    pair = re.compile(r"(?<![\w-])-?d?\d+, -?d?\d+(?=[,>\])])(?![^(]*\) ->)")
    _replace_one(site, pair, lambda text: [", ".join(reversed(text.split(", ")))])


def _inputs(text: str | None) -> int | None:
    """Of a map or a set. Not every verifier compares that with the operands, and a printer may hide a surplus."""
    return affine_map(text).inputs if text and is_map(text) else None


def borrow_attribute(site: Site) -> None:
    """Give an op the value that another has under some name, or take an attribute away."""
    op, name = _attribute(site, lambda text: True)
    models = [each for module in (site.module, site.donor) for each in module.op.walk() if each.name == op.name]
    other = site.pick([each for each in models if each.props != op.props] or [None])
    if other:
        name = site.pick([each for each in {**op.props, **other.props} if op.get(each) != other.get(each)])
    if other and _inputs(op.get(name)) != _inputs(other.get(name)):
        raise NoSite
    props = {**op.props, name: other.props.get(name) if other else None}
    op.props = {key: text for key, text in sorted(props.items()) if text is not None}


def change_constant(site: Site) -> None:
    op = site.op(lambda op: re.fullmatch(r"-?\d+ : (i\d+|index)", op.props.get("value", "")))
    type = op["value"].rpartition(" ")[2]
    old, width = attributes.integer(op["value"]), int_width(type) or 64
    new = site.pick([0, 1, -1, old + 1, old - 1, -old, site.pick(boundaries(width))])
    op.props = {**op.props, "value": attributes.integer_text(wrap(new, width), type)}
