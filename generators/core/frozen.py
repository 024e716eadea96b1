"""The names that read a byte of their own, in the order of those bytes.

Campaign folders hold inputs whose meaning rests on this. Never edit it: a new name needs no place here.
"""

SIMPLEST = "binary"
"""The builder at the head of every menu, which may stand anywhere."""

_BUILDERS = {
    "default": """
        constant-chain division shift compare select logic casts extended bounded index poison float if for while
        index-switch execute-region alloca alloc load store reload view copy global alloca-scope affine-apply
        affine-index affine-for affine-if affine-access call external-call recursion twin near-twin dead assert nest
        reduction binary
    """,
    "cse": """
        constant-chain division shift compare select logic casts extended bounded index poison float if for while
        index-switch execute-region alloca alloc load store reload dead external-call call assert binary twin near-twin
    """,
    "scalars": """
        constant-chain division shift compare select logic casts extended bounded index poison float twin binary
    """,
    "division": "constant-chain division shift compare select logic casts extended bounded index poison float binary",
    "ranges": """
        constant-chain division shift compare select logic casts extended bounded index poison float if for affine-apply
        affine-for binary
    """,
    "graphs": """
        constant-chain division shift compare select logic casts extended bounded index poison float alloca alloc load
        store reload execute-region if binary
    """,
    "regions": """
        constant-chain division shift compare select logic casts extended bounded index poison float if for while
        index-switch execute-region alloca alloc load store reload affine-apply affine-index affine-for affine-if
        affine-access twin near-twin dead assert nest reduction binary
    """,
    "loops": "division select casts compare if load store while affine-for nest reduction affine-apply binary for",
    "branches": """
        constant-chain division shift compare select logic casts extended bounded index poison float index-switch
        affine-access store load binary if
    """,
    "tiles": "division select casts compare if load store binary for",
    "scaled": "division select casts compare if load store binary for",
    "nests": "division select casts compare if load store affine-for affine-access binary nest",
    "parallel": "division select casts compare if load store reduction binary parallel",
    "memory": """
        if for while index-switch execute-region alloca alloc load store reload view copy global alloca-scope float
        external-call affine-access binary
    """,
    "views": "alloca alloc load store reload view copy global alloca-scope affine-access affine-for for binary",
    "calls": """
        if for while index-switch execute-region alloca alloc load store reload call external-call recursion select dead
        affine-for affine-access binary
    """,
    "buffers": """
        buffer-select buffer-view buffer-call rewrite size scratch for while index-switch execute-region allocate read
        if
    """,
    "buffer-loops": """
        buffer-select buffer-view buffer-call rewrite size scratch if while nest reduction allocate read for
    """,
}
_OPTIONS = """
    narrow-types odd-widths index-type flags unguarded-division constant-conditions repeated-operands dead-values graphs
    cycles switches unreachable exits twin-blocks spin-loops graph-regions carried-values lower-bounds dynamic-steps
    narrow-loops wide-loops unsigned-loops affine-bounds scaled-indices forwarded-slots memref-arguments dynamic-indices
    public-callees uncalled-functions indirect-calls dynamic-sizes stack-buffers byte-views returned-buffers
"""
OPTIONS = frozenset(_OPTIONS.split())


def header(profile: str) -> list[str]:
    """The name that each of an input's first bytes switches on. A later profile has none."""
    return _BUILDERS[profile].split() + _OPTIONS.split() if profile in _BUILDERS else []
