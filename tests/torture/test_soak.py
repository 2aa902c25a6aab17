"""A few seconds of checks/soak.py: the store passes, and each planted fault is found."""

import shutil
import sys
from pathlib import Path

import pytest

from scratchpad import Scratchpad

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")


def test_a_short_soak_passes_and_each_planted_fault_is_found(tmp_path, db_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "checks")
    from soaking import planting, trial, verdict

    record = trial.run(str(db_path), tmp_path, seconds=1, servers=2, seed=0)
    assert record.problems == []
    assert record.mishaps["kill -9"]

    def kinds_found(name, plant):
        with Scratchpad.open(shutil.copy(db_path, tmp_path / name), project=trial.PROJECT) as pads:
            plant(pads, record.calls)
            return {problem.partition(":")[0] for problem in verdict.problems(pads, record)}

    assert kinds_found("sound", lambda *_: None) == set()
    for name, plant in planting.FAULTS.items():
        assert name.replace("-", " ") in kinds_found(name, plant)
