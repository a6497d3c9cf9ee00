import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_racing_a_new_circuit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = runpy.run_path(str(EXAMPLES / "race_a_new_circuit.py"))
    assert all(result.finished for result in made["race"].results)
    assert made["race"].reference_lap_s < 1.03 * made["line"].lap_time_s
    assert "Trefoil" in (tmp_path / "trefoil.html").read_text(encoding="utf-8")
