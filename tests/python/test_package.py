import ast
import doctest
import importlib.metadata
import importlib.util
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import dimsat
import pytest
from dimsat import _core


def test_the_command_is_installed(unet):
    command = Path(sysconfig.get_path("scripts")) / "dimsat"
    printed = subprocess.check_output([command, "infer", unet], text=True)
    assert printed == str(dimsat.infer(unet))


def test_the_versions_agree():
    assert dimsat.__version__ == importlib.metadata.version("dimsat")


def test_the_stub_matches_the_module():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def declared(tree):
        return {n.name: n for n in tree.body if isinstance(n, ast.ClassDef | ast.FunctionDef)}

    stub = declared(ast.parse(Path(dimsat.__file__).with_name("_core.pyi").read_text()))
    assert public(stub) == public(vars(_core))
    for name, tree in stub.items():
        if isinstance(tree, ast.ClassDef):
            members = vars(getattr(_core, name))
            assert set(declared(tree)) <= set(members)
            assert public(members) <= set(declared(tree))


def test_the_examples_of_the_manual(root, monkeypatch):
    monkeypatch.chdir(root)
    page = (root / "docs" / "python.md").read_text().replace("```", "\n")
    runner = doctest.DocTestRunner()
    result = runner.run(doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0))
    assert result.attempted > 0
    assert result.failed == 0
    assert doctest.testmod(dimsat).failed == 0


def test_scripts_turn_telemetry_off_before_onnxruntime_loads(root):
    loading = re.compile(r'^ *(import|from) onnxruntime\b|import_module\("onnxruntime"', re.M)
    loaders = 0
    for script in (root / "scripts").rglob("*.py"):
        text = script.read_text()
        if found := loading.search(text):
            loaders += 1
            assert 'os.environ["ORT_DISABLE_TELEMETRY"] = "1"' in text[: found.start()], script
    assert loaders > 0


NEIGHBOURS = {
    "onnx": "assert onnx.shape_inference.infer_shapes(onnx.load(unet)).graph.value_info",
    "onnxruntime": "assert onnxruntime.InferenceSession(unet).get_inputs()",
    "paddle": "assert paddle.ones([2, 3]).sum() == 6",
    "torch": "assert torch.ones(2, 3).sum() == 6",
    "z3": "s = z3.Solver(); s.add(z3.Int('x') * 2 == 1); assert s.check() == z3.unsat",
}
OURS = """verdict = dimsat.Solver(samples=0, linear_steps=0).prove('3*a + 5*b != 7')
assert (verdict.outcome, verdict.by) == ('proved', 'smt'), verdict
assert dimsat.infer(unet).requires"""


@pytest.mark.parametrize("dimsat_first", [True, False])
@pytest.mark.parametrize("neighbour", NEIGHBOURS)
def test_one_process_with(neighbour, dimsat_first, unet):
    if importlib.util.find_spec(neighbour) is None:
        pytest.skip(f"{neighbour} is not installed")
    steps = [f"import dimsat\n{OURS}", f"import {neighbour}\n{NEIGHBOURS[neighbour]}"]
    script = "\n".join([f"unet = {str(unet)!r}", *(steps if dimsat_first else steps[::-1]) * 2])
    subprocess.run([sys.executable, "-c", script], check=True)
