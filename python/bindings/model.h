// A graph with its inference: what dimsat.Inference wraps.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bindings.h"
#include "dimsat/binder.h"
#include "dimsat/infer.h"
#include "dimsat/report/text.h"

namespace dimsat::python {

using Texts = std::vector<std::string>;

struct Model {
  std::shared_ptr<const Graph> graph;
  Inference inference;
  std::optional<Binder> binder = {};  // Made when it is first needed.
};

inline std::string BytesOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

inline Texts AllAsUtf8(Texts texts) {
  for (std::string& text : texts) text = report::AsUtf8(text);
  return texts;
}

// An int, a Dim, or None where there is no formula.
inline nb::object ExtentObject(const std::optional<Dim>& dim) {
  if (!dim || !dim->ok()) return nb::none();
  return dim->AsConstant() ? nb::cast(*dim->AsConstant()) : nb::cast(*dim, nb::rv_policy::copy);
}

}  // namespace dimsat::python
