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
