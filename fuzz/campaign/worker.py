"""Does one job at a time, in any process on any machine."""

import gc
from functools import partial

from ..checks.baseline import open_baseline
from ..inputs.plugins import load_plugins
from ..search.checking import check_batch
from ..search.drawing import ProgramSource
from ..search.errands import Answered, Errand, Tools
from ..search.measuring import Meters
from ..targets import open_target
from ..triage.bugs import triage
from ..triage.faults import reason_for
from ..triage.jobs import Triage
from ..wording.reasons import words
from .jobs import Job, Result, Setup


class Worker:
    def __init__(self, setup: Setup) -> None:
        load_plugins(setup.plugins)
        self.seed = setup.seed
        self.source = ProgramSource(setup.limits)
        self.target = open_target(setup.target)
        self.baseline = open_baseline(setup.baseline, self.target) if setup.baseline else None
        keeps_programs = setup.engine in ("guided", "atheris")
        self.tools = Tools(self.target, self.source, Meters(self.target, setup.coverage, by_program=keeps_programs))
        meters = self.tools.meters if setup.coverage.is_measured else None
        self.check = partial(check_batch, self.target, baseline=self.baseline, meters=meters)

    def close(self) -> None:
        self.tools.meters.close()
        self.target.close()

    def do(self, job: Job) -> Result:
        """With programs from random bytes, or from those of the batch's parents."""
        if isinstance(job, Triage):
            return triage(self.target, job, self.baseline)
        if isinstance(job, Errand):
            try:
                return Answered(job, job.question.answer(self.tools))
            except Exception as error:
                return Answered(job, None, words(reason_for(error)))
        gc.disable()  # it would walk the growing batch again and again, and `check_batch` frees that itself
        try:
            return self.check(job, self.source.draw(job, self.seed))
        finally:
            gc.enable()
