import os
from pathlib import Path

import dimsat
import pytest

# onnxruntime reads it as it loads, here or in a child process.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@pytest.fixture
def root():
    return Path(__file__).parents[2]


@pytest.fixture
def unet(root):
    return root / "examples" / "unet.onnx"


@pytest.fixture
def solver():
    return dimsat.Solver()
