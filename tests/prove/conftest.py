import sys

import pytest


@pytest.fixture
def z3_alone(monkeypatch):
    """As if the cvc5 extra were not installed."""
    monkeypatch.setitem(sys.modules, "cvc5", None)
