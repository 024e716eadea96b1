"""The words for verdicts. All else handles them as types."""
