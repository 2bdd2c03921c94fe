// Does all that the command does with a model that it has read.
#pragma once

#include <vector>

#include "dimsat/binder.h"
#include "dimsat/infer.h"
#include "dimsat/report/inference.h"
#include "harness.h"

namespace dimsat::fuzz {

inline absl::StatusOr<Inference> InferAndReport(const Graph& graph,
                                                const InferOptions& options = {}) {
  absl::StatusOr<Inference> inference = Infer(graph, options);
  if (!inference.ok()) return inference;
  report::InferenceJson(graph, *inference);
  report::InferenceText(graph, *inference, /*all=*/true);
  if (absl::StatusOr<Binder> binder = Binder::Compile(*inference); binder.ok()) {
    const std::vector<int64_t> sizes(binder->symbols().size(), 12);
    Expect(binder->Bind(sizes) != binder->Explain(sizes).has_value(),
           "Explain rejects just the sizes that Bind does");
  }
  return inference;
}

}  // namespace dimsat::fuzz
