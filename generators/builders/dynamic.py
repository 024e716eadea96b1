"""Two IRDL dialects whose definitions look alike, and a function that uses them, rightly or not."""

import hashlib

from ...oracle.dialects.func import function_op
from ...oracle.ir import Block, Module, Op, Region, Value
from ..core.choices import Choices

_TYPES, _ATTRIBUTES, _PARAMETERS = ("t", "tt"), ("a", "aa"), ("i32", "i64")


class _Generator:
    def __init__(self, data: bytes, release: int) -> None:
        self.choices, self.release = Choices(data), release
        stem = hashlib.sha256(data).hexdigest()[:8]  # so that many programs can share one context
        self.dialects = [f"d{stem}", f"d{stem}x"]
        self.arity = self.choices.between(1, 2)

    def listing(self, name: str, constraints: list[Value]) -> Op:
        props = (
            {"names": "[" + ", ".join(f'"p{i}"' for i in range(len(constraints))) + "]"} if self.release >= 20 else {}
        )
        if name == "operands":
            props["variadicity"] = f"#irdl<variadicity_array[{', '.join(['single'] * len(constraints))}]>"
        return Op(f"irdl.{name}", constraints, (), props)

    def definition(self, kind: str, name: str, body: Block) -> Op:
        return Op(f"irdl.{kind}", props={"sym_name": f'"{name}"'}, regions=[Region(body)])

    def instance(self, sigil: str) -> tuple[str, str, list[str]]:
        names = _TYPES if sigil == "!" else _ATTRIBUTES
        return (
            self.choices.pick(self.dialects),
            self.choices.pick(names),
            [self.choices.pick(_PARAMETERS) for _ in range(self.arity)],
        )

    @staticmethod
    def text(sigil: str, instance: tuple[str, str, list[str]]) -> str:
        return f"{sigil}{instance[0]}.{instance[1]}<{', '.join(instance[2])}>"

    def constraint(self, body: Block, instance: tuple[str, str, list[str]]) -> Value:
        """One that the instance meets."""

        def add(name: str, operands: list[Value], **props: str) -> Value:
            return body.append(Op(f"irdl.{name}", operands, ("!irdl.attribute",), props)).result

        reference, kind = f"@{instance[0]}::@{instance[1]}", self.choices.below(4)
        if kind == 0:
            return add("base", [], base_ref=reference)
        parameters = [
            add("is", [], expected=each) if self.choices.chance(0.5) else add("any", []) for each in instance[2]
        ]
        matching = add("parametric", parameters, base_type=reference)
        return add("any_of", [add("is", [], expected="f32"), matching]) if kind == 3 else matching

    def program(self) -> Module:
        choices = self.choices
        bodies = {name: Block() for name in self.dialects}
        for dialect in bodies.values():
            for kind, names in (("type", _TYPES), ("attribute", _ATTRIBUTES)):
                for name in names:
                    body = Block()
                    anything = [body.append(Op("irdl.any", (), ("!irdl.attribute",))).result for _ in range(self.arity)]
                    body.append(self.listing("parameters", anything))
                    dialect.append(self.definition(kind, name, body))
        entry = Block(["i32"])
        for index in range(choices.between(2, 4)):
            wanted, tag = self.instance("!"), self.instance("#")
            body = Block()
            body.append(self.listing("operands", [self.constraint(body, wanted)]))
            body.append(Op("irdl.attributes", [self.constraint(body, tag)], (), {"attributeValueNames": '["tag"]'}))
            owner = choices.pick(self.dialects)
            bodies[owner].append(self.definition("operation", f"use{index}", body))
            for _ in range(choices.between(1, 3)):  # carriers that are twins, or differ in one definition only
                given = self.instance("!") if choices.chance(0.08) else wanted
                marks = {"fuzz.mark": self.text("#", self.instance("#") if choices.chance(0.5) else tag)}
                cast = Op("builtin.unrealized_conversion_cast", entry.args, (self.text("!", given),), attrs=marks)
                attrs = {"tag": self.text("#", self.instance("#") if choices.chance(0.05) else tag)}
                entry.insert(len(entry.ops), cast, Op(f"{owner}.use{index}", cast.results, attrs=attrs))
        carriers = [
            Op("builtin.unrealized_conversion_cast", entry.args, (self.text("!", self.instance("!")),))
            for _ in range(5)
        ]
        entry.insert(len(entry.ops), *carriers, Op("fuzz.sink", [op.result for op in carriers]), Op("func.return"))
        dialects = [self.definition("dialect", name, body) for name, body in bodies.items()]
        return Module.of([*dialects, function_op("main", ["i32"], [], Region(entry), public=True)])


def dynamic_program(data: bytes, release: int) -> Module:
    return _Generator(data, release).program()
