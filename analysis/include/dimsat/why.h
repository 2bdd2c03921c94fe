// Where an extent comes from, or what meets in a requirement.
//
//   DIMSAT_ASSIGN_OR_RETURN(const Trace trace, Why(graph, inference, "logits:1"));
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/infer.h"

namespace dimsat {

// Only the nodes that made or changed a size. Those that pass it on are left out.
struct Trace {
  struct Step {
    std::string place;    // "conv:2" for an axis, "shape[0]" for an element, or a value's name.
    std::string formula;  // `?` where it is unknown.
    std::string node;     // Empty for an input or a constant.
    std::string op;
    std::string note;             // Such as "an input", or why it is unknown.
    std::vector<size_t> sources;  // Earlier steps.
  };
  struct End {
    std::string title;  // "cat:2 is height // 4"
    size_t step = 0;
  };

  std::string heading;  // Empty unless it is about a requirement.
  std::vector<Step> steps;
  // One for each axis asked about, or for each side of a requirement.
  std::vector<End> ends;

  // The steps that lead to `end`, in order.
  std::vector<size_t> PathTo(const End& end) const;
};

// `subject` is VALUE:AXIS, or a VALUE for all its axes. Or it is a requirement as the inference
// prints it, or the name of a node that has one. `inference` is of `graph`.
absl::StatusOr<Trace> Why(const Graph& graph, Inference& inference, std::string_view subject);

}  // namespace dimsat
