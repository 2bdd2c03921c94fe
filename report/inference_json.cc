#include <algorithm>
#include <cmath>

#include "dim_memo.h"
#include "dimsat/report/inference.h"
#include "dimsat/report/json_writer.h"
#include "dimsat/report/verdicts.h"
#include "symbols.h"

namespace dimsat::report {
namespace {

class InferenceWriter {
 public:
  InferenceWriter(const Graph& graph, const Inference& inference, std::string& out)
      : graph_(graph), inference_(inference), json_(out) {}

  void Write(const Rejection* rejection) {
    WriteSymbols(json_.BeginObject(), inference_);
    WriteNames("inputs", RequiredInputs(graph_));
    WriteNames("outputs", graph_.main.results);
    json_.Key("values").BeginObject();
    for (const ValueId id : NamedValues(graph_)) {
      json_.Key(graph_.values[id].name);
      WriteValue(inference_.values[id], graph_.values[id].alias);
    }
    json_.EndObject().Key("assumes").BeginArray();
    for (const Predicate& fact : inference_.assumes) json_.String(fact.ToString());
    json_.EndArray().Key("requires").BeginArray();
    for (const Requirement& requirement : inference_.requirements) WriteRequirement(requirement);
    for (const Requirement& requirement : inference_.assumed_requirements)
      WriteRequirement(requirement);
    json_.EndArray().Key("unsupported").Strings(inference_.unsupported);
    json_.Key("warnings").Strings(inference_.warnings);
    WriteAdvice();
    if (const std::optional<Conflict>& conflict = inference_.conflict) {
      json_.Key("conflict").BeginObject().Key("nodes").Strings(conflict->nodes);
      json_.Key("message").String(conflict->message).EndObject();
    }
    if (rejection != nullptr) WriteRejection(*rejection);
    json_.EndObject();
  }

 private:
  void WriteAdvice() {
    if (const std::vector<BakedSize> baked = BakedSizes(inference_); !baked.empty()) {
      json_.Key("baked").BeginArray();
      for (const BakedSize& size : baked) {
        json_.BeginObject().Key("symbol").String(size.symbol).Key("size").Int(size.size);
        json_.Key("or_one").Bool(size.or_one).Key("node").String(size.node).EndObject();
      }
      json_.EndArray();
    }
    if (const Suggestion suggestion = SuggestOptions(graph_, inference_); suggestion.gain > 0) {
      json_.Key("suggested_flags").Strings(FlagsOf(suggestion));
    }
  }

  void WriteNames(std::string_view key, std::span<const ValueId> ids) {
    json_.Key(key).BeginArray();
    for (const ValueId id : ids) {
      if (id != kAbsent) json_.String(graph_.values[id].name);
    }
    json_.EndArray();
  }

  void WriteValue(const Symbolic& value, std::string_view alias = "") {
    json_.BeginObject();
    if (!alias.empty()) json_.Key("name").String(alias);
    if (value.dtype() != DType::kUnknown) json_.Key("dtype").String(Name(value.dtype()));
    json_.Key("shape");
    if (value.ranked()) {
      json_.BeginArray();
      for (const Dim& dim : value.shape()) WriteDim(dim);
      json_.EndArray();
    } else {
      json_.Null();
    }
    if (std::ranges::any_of(value.elements(), &Element::known)) WriteElements(value);
    if (value.is_list()) WriteList(value);
    json_.EndObject();
  }

  // A float that is no constant has no formula.
  void WriteElements(const Symbolic& tensor) {
    json_.Key("elements").BeginArray();
    for (const Element& element : tensor.elements()) {
      const std::optional<double> number =
          IsFloat(tensor.dtype()) ? element.number() : std::nullopt;
      if (number && std::isfinite(*number)) {
        json_.Double(*number);
      } else {
        WriteDim(element.AsDim());
      }
    }
    json_.EndArray();
  }

  void WriteList(const Symbolic& list) {
    json_.Key("kind").String(list.kind() == Symbolic::Kind::kList ? "list" : "optional");
    WriteDimAt("length", list.length());
    if (const Symbolic* typical = list.typical()) {
      json_.Key("each");
      WriteValue(*typical);
      return;
    }
    json_.Key("items").BeginArray();
    for (const Symbolic& item : list.items()) WriteValue(item);
    json_.EndArray();
  }

  void WriteDimAt(std::string_view key, const Dim& dim) {
    json_.Key(key);
    WriteDim(dim);
  }

  // A number, a formula, or null where the items of a list differ.
  void WriteDim(const Dim& dim) {
    if (!dim.ok()) {
      json_.Null();
    } else if (const std::optional<int64_t> constant = dim.AsConstant()) {
      json_.Int(*constant);
    } else {
      std::string& text = formulas_[dim];
      if (text.empty()) JsonWriter(text).String(dim.ToString());
      json_.Raw(text);
    }
  }

  void WriteRequirement(const Requirement& requirement) {
    json_.BeginObject().Key("claim").String(requirement.claim.ToString());
    json_.Key("node").String(requirement.node).Key("op").String(requirement.op);
    json_.Key("what").String(requirement.what).EndObject();
  }

  void WriteRejection(const Rejection& rejection) {
    json_.Key("rejection").BeginObject();
    if (!rejection.node.empty()) json_.Key("node").String(rejection.node);
    json_.Key("claim").String(rejection.claim).Key("message").String(rejection.message);
    json_.Key("nearest").BeginArray();
    for (const Binding& binding : rejection.nearest) WriteBinding(json_, binding);
    json_.EndArray().EndObject();
  }

  const Graph& graph_;
  const Inference& inference_;
  JsonWriter json_;
  DimMemo<std::string> formulas_;
};

}  // namespace

std::string InferenceJson(const Graph& graph, const Inference& inference,
                          const Rejection* rejection) {
  constexpr size_t kTypicalBytesPerValue = 128;
  std::string out;
  out.reserve(graph.values.size() * kTypicalBytesPerValue);
  InferenceWriter(graph, inference, out).Write(rejection);
  out.push_back('\n');
  return out;
}

}  // namespace dimsat::report
