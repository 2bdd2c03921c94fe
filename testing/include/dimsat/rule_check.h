// Tests a shape rule against the op's kernel, on symbolic inputs.
//
//   EXPECT_TRUE(RulesMatchKernels(Dialect::kPaddle, "mv(float32[m, k], float32[j])"));
//
//   OpRules rules;
//   rules.Add("Tile", MyTileRule);
//   EXPECT_TRUE(RulesMatchKernels(Dialect::kOnnx, "Tile(float32[n, c], [2, 3])", {.rules =
//   &rules}));
//
// It infers the graph and validates it as validate.h describes. A failure lists each mismatch.
#pragma once

#include <string_view>

#include "dimsat/graph.h"
#include "dimsat/infer.h"
#include "dimsat/validate.h"
#include "gtest/gtest.h"

namespace dimsat::testing {

// What was not checked does not pass: it fails too if an op has no rule or no kernel, or if a
// result has an unknown rank or an extent of origin `unknown`.
::testing::AssertionResult RulesMatchKernels(const Graph& graph, const InferOptions& infer = {},
                                             const ValidateOptions& validate = {});
// The same for a graph in the notation of sketch.h.
::testing::AssertionResult RulesMatchKernels(Dialect dialect, std::string_view sketch,
                                             const InferOptions& infer = {},
                                             const ValidateOptions& validate = {});

}  // namespace dimsat::testing
