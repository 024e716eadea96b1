"""A finding: one program that shows one failure under one pipeline."""

import hashlib
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from ..passes.catalogue import modes_of
from ..passes.pipeline import Pipeline, pipeline_text

Json = dict[str, Any]
FOLDING = "folding"
"""Marks a hit that needs no more of its pass than the folds which most passes do."""
NATIVE = "native"
"""The check of a finding that rests on native runs, and the field that tells of them."""


class Precision(Enum):
    """How much a signature says about which bug it is."""

    EXACT = auto()
    VAGUE = auto()
    """Several bugs of a pass share it."""
    SCATTERED = auto()
    """One bug shows under many like it."""


class Signature(NamedTuple):
    """What tells a failure from others of its kind in its pass, such as the site of a crash."""

    text: str = ""
    """A part of the bug's key, so it never changes. Nothing looks inside it."""
    precision: Precision = Precision.EXACT


@dataclass
class Finding:
    kind: str
    check: str
    pipeline: Pipeline
    program: str
    message: str
    signature: Signature = field(default_factory=Signature)
    output: str = ""
    """The wrong IR, if there is any."""
    detail: str = ""
    """A stack, a diagnostic or a diff."""
    witness: Json | None = None
    call: tuple[str, str] | None = None
    """The witness's function and arguments, as `--function` and `--args` take them."""
    extra: Json = field(default_factory=dict[str, Any])
    """More fields for `--json`."""
    flaky: bool = False

    @property
    def scattered(self) -> bool:
        return self.signature.precision is Precision.SCATTERED

    @property
    def inherited(self) -> bool | None:
        """Whether a baseline has it too: False without one, and None if that cannot run the program."""
        return self.extra.get("inherited", False)

    @property
    def is_on_reading(self) -> bool:
        """The target's parser or verifier crashes or hangs. The program may then be any text at all."""
        return self.check == "verify" and not self.pipeline

    @property
    def is_invalid_ir(self) -> bool:
        """At the end of the pass, or after one of its rewrites."""
        return self.kind == "invalid-ir" or self.extra.get("invariant") == "invalid-after-rewrite"

    @property
    def passes(self) -> str:
        return self.extra[NATIVE]["suspects"] if self.check == NATIVE else ",".join(each.name for each in self.pipeline)

    @property
    def modes(self) -> str:
        """The passes, each with the options that make it another pass in all but name."""
        if self.check == NATIVE:
            return self.passes
        return ",".join("+".join([each.name, *modes_of(each)]) for each in self.pipeline)

    @property
    def group(self) -> str:
        """Findings that agree in this may well be one bug."""
        return f"{self.kind} {self.check} {self.modes} {'' if self.scattered else self.signature.text}".strip()

    def to_json(self, id: str, **placement: object) -> Json:
        fields: Json = {
            "id": id,
            "kind": self.kind,
            "check": self.check,
            "pipeline": pipeline_text(self.pipeline),
            "message": self.message,
            "count": 1,
            "known": None,
            "reproducer": None,
            "line": 1,
            "witness": self.witness,
            "flaky": self.flaky,
        }
        return fields | self.extra | placement


def stable_id(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:8]
