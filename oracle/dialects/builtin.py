from ..execution.registry import Effect, Role, declare

declare(
    "builtin.module", effects=Effect.UNKNOWN, isolated=True, symbol=True, graph=True, module=True, role=Role.SCAFFOLD
)
declare("builtin.unrealized_conversion_cast")
