"""From a failure to a bug: its identity, whether it is known, and its write-up."""
