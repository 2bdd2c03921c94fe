from pathlib import Path

import dimsat
import pytest


@pytest.fixture
def root():
    return Path(__file__).parents[2]


@pytest.fixture
def unet(root):
    return root / "examples" / "unet.onnx"


@pytest.fixture
def solver():
    return dimsat.Solver()
