import pytest


@pytest.fixture
def unshrunk(monkeypatch):
    """Takes the first counterexample as it is. Shrinking costs far more than finding."""
    monkeypatch.setattr("lsvee_checked.verification.falsify.search._SHRINKING_WORK", 0)
