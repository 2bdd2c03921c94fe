// What inference found, for programs and for people.
#pragma once

#include <string>
#include <vector>

#include "dimsat/advice.h"
#include "dimsat/binder.h"
#include "dimsat/graph.h"
#include "dimsat/infer.h"

namespace dimsat::report {

// The values that a name identifies, in the order of execution: those of the model itself, and
// those inside branches and loops whose name no other value has.
std::vector<ValueId> NamedValues(const Graph& graph);
// The arguments of the model that have no default.
std::vector<ValueId> RequiredInputs(const Graph& graph);

// The words to add to a command line.
std::vector<std::string> FlagsOf(const Suggestion& suggestion);

// One JSON object, on one line. `rejection` may be null.
std::string InferenceJson(const Graph& graph, const Inference& inference,
                          const Rejection* rejection = nullptr);

// Inputs, outputs, requirements and how much was resolved; with `all`, every value too.
std::string InferenceText(const Graph& graph, const Inference& inference, bool all);
// The clash, and the nearest sizes that work.
std::string RejectionText(const Rejection& rejection);

}  // namespace dimsat::report
