"""Does one job at a time, in any process on any machine."""

import gc
from functools import partial

from ..checks.baseline import open_baseline
from ..inputs.plugins import load_plugins
from ..search.checking import check_batch
from ..search.drawing import ProgramSource
from ..targets import open_target
from ..triage.bugs import triage
from ..triage.jobs import Triage
from .jobs import Job, Result, Setup


class Worker:
    def __init__(self, setup: Setup) -> None:
        load_plugins(setup.plugins)
        self.seed = setup.seed
        self.source = ProgramSource(setup.limits, setup.seeds)
        self.target = open_target(setup.target)
        self.baseline = open_baseline(setup.baseline, self.target) if setup.baseline else None
        self.check = partial(check_batch, self.target, baseline=self.baseline)

    def do(self, job: Job) -> Result:
        """With the random engine's programs."""
        if isinstance(job, Triage):
            return triage(self.target, job, self.baseline)
        gc.disable()  # it would walk the growing batch again and again, and `check_batch` frees that itself
        try:
            return self.check(job, self.source.draw(job, self.seed))
        finally:
            gc.enable()
