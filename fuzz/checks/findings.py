"""A finding: one program that shows one failure under one pipeline."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from ..passes.catalogue import modes_of
from ..passes.pipeline import Pipeline, pipeline_text

Json = dict[str, Any]


@dataclass
class Finding:
    kind: str
    check: str
    pipeline: Pipeline
    program: str
    message: str
    signature: str = ""
    """What tells this failure from others of its kind in its pass, such as the site of a crash."""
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
    scattered: bool = False
    """One bug shows under many signatures like this one."""

    @property
    def is_on_reading(self) -> bool:
        """The target's parser or verifier crashes or hangs. The program may then be any text at all."""
        return self.check == "verify" and not self.pipeline

    @property
    def passes(self) -> str:
        return ",".join(each.name for each in self.pipeline)

    @property
    def modes(self) -> str:
        """The passes, each with the options that make it another pass in all but name."""
        return ",".join("+".join([each.name, *modes_of(each)]) for each in self.pipeline)

    @property
    def group(self) -> str:
        """Findings that agree in this may well be one bug."""
        return f"{self.kind} {self.check} {self.modes} {'' if self.scattered else self.signature}".strip()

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
