"""These tests import the real hosts, so a host that is missing is an error and never a skip."""

import os
from pathlib import Path

import pytest

# onnxruntime reads it as it loads, here or in a child process.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@pytest.fixture
def root():
    return Path(__file__).parents[2]
