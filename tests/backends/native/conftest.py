import math

import pytest

from svmopt._backends.native import backend, decomposition, descent, gram, method, screening
from svmopt._backends.native.blocks import screening as block_screening


@pytest.fixture(autouse=True)
def unaided(request, monkeypatch):
    """No general solver may find a ray for the native one, unless a test asks for them."""
    if "aided" not in request.fixturenames:
        monkeypatch.setattr(backend, "INTERIOR_REACH", 0)


@pytest.fixture
def aided():
    """General solvers stand behind the native one, as they do for users."""


@pytest.fixture
def as_if_large(monkeypatch):
    """Send a few dozen samples down the paths that are meant for thousands."""
    monkeypatch.setattr(method, "SMALL", 0)
    monkeypatch.setattr(gram, "SMALL", 0)
    monkeypatch.setattr(descent, "_WORKING_SET", 16)
    monkeypatch.setattr(decomposition, "_FEWEST_CANDIDATES", 4)
    monkeypatch.setattr(decomposition, "_ALL_AT_ONCE", 0)
    monkeypatch.setattr(decomposition, "_SINGLE_FROM", 0)
    monkeypatch.setattr(decomposition, "_MOST_VIOLATORS", 8)
    for module in (screening, block_screening):
        monkeypatch.setattr(module, "_NARROWEST", 4)
        monkeypatch.setattr(module, "_band_width", lambda count, _: max(4, count // 3))


@pytest.fixture(params=["small", "large"])
def either_path(request, monkeypatch):
    """SMO on the whole matrix is held against the first of these in test_small.py."""
    monkeypatch.setattr(method, "COMPILE_AFTER", math.inf)
    if request.param == "large":
        request.getfixturevalue("as_if_large")
