from ..execution.registry import Effect, declare

declare("builtin.module", effects=Effect.UNKNOWN, isolated=True, symbol=True, graph=True)
declare("builtin.unrealized_conversion_cast")
