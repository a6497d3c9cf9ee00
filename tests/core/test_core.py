import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from outbrake import OutbrakeError
from outbrake.core import cache
from outbrake.core.files import replacing
from outbrake.core.random import uniform


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "line.csv"
    path.write_text("old")
    with pytest.raises(OutbrakeError, match="No space left"), replacing(path) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_the_cache_key_follows_imports(tmp_path, monkeypatch):
    package = tmp_path / "outbrake" / "layer"
    package.mkdir(parents=True)
    (package / "top.py").write_text("from outbrake.layer.middle import (\n    a,\n)\n")
    (package / "middle.py").write_text("from outbrake.layer.bottom import b\n")
    monkeypatch.setattr(cache, "_SOURCE_ROOT", tmp_path)
    keys = []
    for bottom, unrelated in ("b = 1", "c = 1"), ("b = 1", "c = 2"), ("b = 2", "c = 2"):
        (package / "bottom.py").write_text(bottom)
        (package / "unrelated.py").write_text(unrelated)
        cache.source_hash.cache_clear()
        keys.append(cache.source_hash(package / "top.py"))
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize("varied", range(4))
def test_random_numbers_are_uniform_and_unrelated_in_every_key(varied):
    keys = np.full((4000, 4), 7)
    keys[:, varied] = np.arange(4000)
    values = np.array([uniform(*key) for key in keys.tolist()])
    assert stats.kstest(values, "uniform").pvalue > 0.001
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.06


def test_help_loads_none_of_the_heavy_libraries():
    code = "import sys, outbrake.cli; print({'numpy', 'numba', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
