// Questions about what is inferred for a sketch, in the notation of dimsat/sketch.h.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "dimsat/infer.h"

namespace dimsat {

// Throws if the sketch cannot be read, or if Infer fails.
struct Inferred : Inference {
  explicit Inferred(const std::string& sketch, const InferOptions& options = {},
                    Dialect dialect = Dialect::kOnnx);

  // The last value that has that name.
  ValueId Id(const std::string& name) const;
  const Symbolic& operator[](const std::string& name) const;
  // Whether the value has that shape wherever the model runs.
  ::testing::AssertionResult Has(const std::string& name, const std::string& shape);
  // Whether the requirements hold exactly where `claim` does, at all small sizes.
  ::testing::AssertionResult Accepts(const std::string& claim);
  std::vector<std::string> Claims() const;
  // What is said of the symbol that is the extent at `axis`.
  const SymbolInfo& SymbolAt(const std::string& name, int64_t axis) const;

  Graph graph;
};

// Whether all of `inference.requirements` hold.
bool IsAccepted(const Inference& inference, const Binding& sizes);
// The message of the error or the conflict; empty if there is neither.
std::string ProblemWith(const std::string& sketch, const InferOptions& options = {},
                        Dialect dialect = Dialect::kOnnx);

}  // namespace dimsat
