// Small ONNX graphs written as text, and questions about what is inferred for them.
//
//   x : float32[n,3]                    an input
//   y = Concat x x axis=0               a node; `a b = ...` for several results
//   z = If c { r = Relu x -> r } { -> y }
//   w = Loop 5 true x { i go a | b = Neg a -> go b }
//
// Statements end with a newline or `;`. An operand is a name, `_`, or a constant: `3`, `0.5`,
// `true`, `[1,-1]`, `[1.0,2.5]`. The results of the graph are not listed.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "dimsat/infer.h"

namespace dimsat {

struct TextGraph {
  explicit TextGraph(const std::string& text);

  Graph graph;
  std::map<std::string, ValueId> ids;
};

// Throws if Infer fails.
struct Inferred : TextGraph, Inference {
  explicit Inferred(const std::string& text, const InferOptions& options = {});

  const Symbolic& operator[](const std::string& name) const;
  // Whether the value has that shape wherever the model runs.
  ::testing::AssertionResult Has(const std::string& name, const std::string& shape);
  // Whether the requirements hold exactly where `claim` does, at all small sizes.
  ::testing::AssertionResult Accepts(const std::string& claim);
  std::vector<std::string> Claims() const;
  // What is said of the symbol that is the extent at `axis`.
  const SymbolInfo& SymbolAt(const std::string& name, int64_t axis) const;
};

// Whether all of `inference.requirements` hold.
bool IsAccepted(const Inference& inference, const Binding& sizes);
// The message of the error or the conflict; empty if there is neither.
std::string ProblemWith(const std::string& text, const InferOptions& options = {});

}  // namespace dimsat
