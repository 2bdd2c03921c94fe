// What a person should be told about an inference, beyond its results.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dimsat/infer.h"

namespace dimsat {

// An input dimension that the model names as if it could vary, but that works at one size only.
struct BakedSize {
  std::string symbol;
  int64_t size = 0;
  bool or_one = false;  // An extent of 1 may work too, as it broadcasts.
  // The first whose needs mention it.
  std::string node;
  std::string op;
};
std::vector<BakedSize> BakedSizes(const Inference& inference);

// Options under which more shapes are known.
struct Suggestion {
  std::vector<std::string> values;  // For InferOptions::values.
  bool freeze_defaults = false;
  int64_t gain = 0;  // How many more extents and ranks.
};
// Finds them by inferring again, if the contents of inputs might help. `inference` is of `graph`.
Suggestion SuggestOptions(const Graph& graph, const Inference& inference);

// Up to `count` different sizes that meet the assumptions and the requirements, small ones first.
std::vector<Binding> ExampleSizes(const Inference& inference, size_t count);

}  // namespace dimsat
