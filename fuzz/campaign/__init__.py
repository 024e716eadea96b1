"""A campaign: the parent owns the clock, the signals and the store; workers generate, check and reduce."""
