"""Holds inference, bind and written models against onnxruntime, on whole random graphs."""

import random

import dimsat
import pytest
from random_graphs import SYMBOLS, Grower, open_session, run

SEEDS = range(300)

pytestmark = pytest.mark.filterwarnings("ignore:.*left as they were declared")


def faults_at(result, sizes, outputs):
    """What a run contradicts. `outputs` is None if onnxruntime refused it."""
    sizes = {name: size for name, size in sizes.items() if name in result.symbols}
    try:
        bound = result.bind(sizes)
    except dimsat.SizesRejected as rejection:
        return [] if outputs is None else [f"bind refuses: {rejection}"]
    if outputs is None:
        certain = all(symbol.origin == "input" for symbol in result.symbols.values())
        return ["bind accepts what fails"] if certain else []

    def value(expression):
        if isinstance(expression, int):
            return expression
        known = all(str(symbol) in sizes for symbol in expression.symbols)
        return expression.evaluate(sizes) if known else None

    shapes = list(bound.items())
    faults = []
    if all(value(fact) for fact in result.assumes):
        faults += [f"requires {need.claim}" for need in result.requires if not value(need.claim)]
        shapes += [(name, tuple(map(value, shape))) for name, shape in result.shapes.items()]
    for name, said in shapes:
        real = outputs[name].shape if name in outputs else said
        if len(said) != len(real) or any(
            s not in (None, r) for s, r in zip(said, real, strict=True)
        ):
            faults.append(f"{name} is said to be {said}, and is {real}")
    return faults


def shapes_of(outputs):
    return outputs and {name: x.shape for name, x in outputs.items()}


def faults_of(seed, **options):
    grower = Grower(seed)
    model = grower.grow(steps=5)
    labels = sorted({d.dim_param for x in model.graph.input for d in x.type.tensor_type.shape.dim})
    empty = [label for label in labels if label and seed % 2]
    try:
        result = dimsat.infer(model, allow_empty=empty, **options)
    except dimsat.ShapeConflict as conflict:
        return [f"graph {seed} runs, but: {conflict}"]
    original, written = open_session(model), open_session(result.to_onnx())
    generator = random.Random(seed)
    small = [{s: generator.choice([0, 1, 1, 2, 3, 5, 8]) for s in SYMBOLS} for _ in range(7)]
    faults = []
    for sizes in [grower.sizes, *small]:
        outputs = run(original, sizes)
        found = faults_at(result, sizes, outputs)
        if outputs is not None and shapes_of(run(written, sizes)) != shapes_of(outputs):
            found.append("the written model differs")
        faults += [f"graph {seed} at {sizes}: {fault}" for fault in found]
    return faults


def test_onnxruntime_contradicts_nothing():
    assert [fault for seed in SEEDS for fault in faults_of(seed)] == []


@pytest.mark.parametrize(
    "wrong_reading",
    [{"runtime": "spec"}, {"ops": "Concat: [...s], _* -> [...s]"}],
    ids=["the specification", "a planted rule"],
)
def test_a_wrong_reading_is_noticed(wrong_reading):
    assert any(faults_of(seed, **wrong_reading) for seed in SEEDS)
