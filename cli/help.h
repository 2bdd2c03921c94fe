// The prose of --help. The lines on each option stand beside the option, in arguments.cc.
#pragma once

namespace dimsat::cli {

struct Help {
  const char* name;
  const char* summary;
  const char* footer;
};

inline constexpr const char* kBudgets = "Budgets for one query (0 turns a step off)";

inline constexpr Help kMainHelp = {
    "dimsat", "Symbolic tensor shapes. It may answer \"unknown\"; it is never wrong.",
    R"(Examples:
  dimsat infer examples/unet.onnx
  dimsat check examples/unet.onnx --range height=32..1024:32 --range width=32..1024:32
  dimsat prove 'h // 4 * 4 == h' --assume 'h % 8 == 0'
  dimsat simplify '((h + 1) // 2 + 1) // 2'
  dimsat infer --help

Exit status:
  0  proved, or done
  1  refuted, a shape conflict or a validation mismatch
  2  bad input or usage
  3  unknown, or inconsistent assumptions)"};

inline constexpr Help kProveHelp = {
    "prove", "Prove a claim about dimensions, or find a counterexample",
    R"(Expressions are Python's: integers, names, + - * // % ** << >>, comparisons, and, or, not,
'a if c else b', min, max, abs; and also ceildiv, truncdiv, broadcast, select and scale32. A symbol
is at least 0 unless --int names it.

Examples:
  dimsat prove 'h // 4 * 4 == h' --assume 'h % 8 == 0'
  dimsat prove 'ceildiv(h, 2) == h // 2' --explain
  dimsat prove 'x * x >= x' --int x --json
  dimsat prove 'a + 1 == 3*b + 1' --assume 'a == 3*b' --dot | dot -Tsvg > graph.svg
  echo '{"id": 1, "assume": ["n > 1"], "claim": "n * n > n"}' | dimsat prove --batch -)"};

inline constexpr Help kSimplifyHelp = {
    "simplify", "Print the simplest equal form that the solver finds",
    R"(Expressions are those of 'dimsat prove', or Paddle's DimExpr spelling.

Examples:
  dimsat simplify '((h + 1) // 2 + 1) // 2'
  dimsat simplify 'min(seq, 512)' --assume 'seq <= 128'
  dimsat simplify 'i + 8*j + 8*n*k + 16*n*m' --assume 'n >= 1' --cheapest
  dimsat simplify 'Add(S0, Mul(S0, 2))' --paddle)"};

inline constexpr Help kInferHelp = {
    "infer", "Give every tensor of a model a shape, and find the input sizes that it accepts",
    R"(Input dimensions are taken to lie between 1 and 2^31 - 1.

Examples:
  dimsat infer examples/unet.onnx
  dimsat infer examples/unet.onnx --bind batch=1 --bind height=64 --bind width=100
  dimsat infer decoder.onnx --allow-empty=past --assume 'seq == 1' --all
  dimsat infer model.onnx --input 'x=[n, 3, h, w]' --ops custom.ops -o annotated.onnx
  dimsat infer examples/unet.onnx --emit-c unet_shapes.c --c-name unet_shapes
  dimsat infer inference.json --json)"};

inline constexpr Help kCheckHelp = {
    "check",
    "Prove that a range of sizes works, that a value has a shape, or that two models match",
    R"(The status is 0 if all is proved, 1 with a counterexample, and 3 if dimsat cannot tell. A
dimension without a range takes every size.

Examples:
  dimsat check examples/unet.onnx --range height=32..1024:32 --range width=32..1024:32
  dimsat check examples/unet.onnx --minShapes=image:1x3x64x64 --maxShapes=image:8x3x64x64
  dimsat check decoder.onnx --expect 'logits=[batch, seq, 32000]'
  dimsat check model.onnx --like quantised.onnx)"};

inline constexpr Help kCostHelp = {
    "cost", "Give a model's multiply-accumulates and memory as formulas of its input sizes",
    R"(A runtime's scratch space and its fusion of nodes are not counted. --fit counts the weights and
the peak together.

Examples:
  dimsat cost examples/unet.onnx
  dimsat cost examples/unet.onnx --bind height=512 --bind width=512 --fit 8GiB)"};

inline constexpr Help kWhyHelp = {
    "why", "Show the nodes that made an extent, or the paths that meet in a requirement",
    R"(Examples:
  dimsat why examples/unet.onnx cat:2
  dimsat why examples/unet.onnx 'height % 8 == 0' --dot | dot -Tsvg > why.svg)"};

inline constexpr Help kOptimizeHelp = {
    "optimize", "Remove an ONNX model's shape arithmetic, by proof",
    R"(The result equals the original at every size at which that runs. Only --assume, --bind, --input,
--value and --freeze-defaults narrow that, and the result's metadata records them.

Examples:
  dimsat optimize model.onnx -o small.onnx
  dimsat optimize decoder.onnx -o step.onnx --bind seq=1 --explain)"};

inline constexpr Help kValidateHelp = {
    "validate", "Run a model on random data, and compare the real shapes with the inferred ones",
    R"(Examples:
  dimsat validate examples/unet.onnx
  dimsat validate examples/unet.onnx --bind batch=2 --runs 20 --seed 7 --json
  dimsat validate inference.json --device cuda)"};

inline constexpr Help kCoverageHelp = {
    "coverage", "List the ops of each dialect, and which have a shape rule and a kernel",
    R"(Examples:
  dimsat coverage
  dimsat coverage --json)"};

}  // namespace dimsat::cli
