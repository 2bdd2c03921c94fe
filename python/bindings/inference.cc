// Hands an inference to Python as plain tuples, which dimsat/_inference.py gives names.
#include "dimsat/report/inference.h"

#include "bindings.h"
#include "dimsat/binder.h"
#include "dimsat/emit_c.h"
#include "dimsat/infer.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "dimsat/report/text.h"
#include "nanobind/stl/map.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/string_view.h"
#include "nanobind/stl/vector.h"

namespace dimsat::python {
namespace {

using report::AsUtf8;
using Texts = std::vector<std::string>;

std::string BytesOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

Texts AllAsUtf8(Texts texts) {
  for (std::string& text : texts) text = AsUtf8(text);
  return texts;
}

// An int, a Dim, or None where there is no formula.
nb::object ExtentObject(const std::optional<Dim>& dim) {
  if (!dim || !dim->ok()) return nb::none();
  return dim->AsConstant() ? nb::cast(*dim->AsConstant()) : nb::cast(*dim, nb::rv_policy::copy);
}

nb::tuple ValueTuple(const Symbolic& value) {
  nb::list shape;
  nb::list elements;
  for (const Dim& dim : value.shape()) shape.append(ExtentObject(dim));
  for (const Element& element : value.elements()) elements.append(ExtentObject(element.dim()));
  return nb::make_tuple(
      value.dtype() == DType::kUnknown ? nb::none() : nb::cast(Name(value.dtype())),
      value.ranked() ? nb::object(nb::tuple(shape)) : nb::none(), nb::tuple(elements),
      ExtentObject(value.length()));
}

class Model {
 public:
  Model(Graph graph, const Texts& assume, const Texts& allow_empty, const Texts& inputs,
        std::string_view signatures, bool by_spec, bool use_smt)
      : graph_(std::move(graph)) {
    OpRules rules;
    Check(rules.Declare(signatures));
    inference_ = Unwrap(Uninterrupted([&] {
      const nb::gil_scoped_release unlocked;
      return Infer(graph_, {assume, allow_empty, inputs, &rules,
                            by_spec ? Runtime::kSpec : Runtime::kOnnxRuntime, SignalWatch(),
                            /*dialect=*/nullptr, use_smt});
    }()));
  }

  Inference& inference() { return inference_; }
  const Graph& graph() const { return graph_; }

  Texts Names(std::span<const ValueId> ids) const {
    Texts names;
    for (const ValueId id : ids) {
      if (id != kAbsent) names.push_back(AsUtf8(graph_.values[id].name));
    }
    return names;
  }

  nb::dict Values() const {
    nb::dict values;
    for (const ValueId id : report::NamedValues(graph_)) {
      values[Key(id)] = ValueTuple(inference_.values[id]);
    }
    return values;
  }

  nb::list Symbols() const {
    nb::list symbols;
    for (const SymbolInfo& s : inference_.symbols) {
      symbols.append(nb::make_tuple(s.name, Dim(s.symbol), Name(s.origin), AsUtf8(s.label),
                                    AsUtf8(s.node), ExtentObject(s.min), ExtentObject(s.max)));
    }
    return symbols;
  }

  nb::list Requirements() const {
    nb::list requirements;
    for (const Requirement& r : inference_.requirements) {
      requirements.append(
          nb::make_tuple(Predicate(r.claim), AsUtf8(r.node), AsUtf8(r.op), AsUtf8(r.what)));
    }
    return requirements;
  }

  // A dict of shapes, or a tuple that says why there are none.
  nb::object Bind(const Binding& binding) {
    if (!binder_) binder_ = Unwrap(Binder::Compile(inference_));
    const std::vector<int64_t> sizes = Unwrap(binder_->Order(binding));
    if (binder_->Check(sizes) == Binder::Fit::kAccepted) {
      return ShapesOf([this](ValueId id) { return binder_->ShapeOf(id); });
    }
    Binding all;
    for (size_t i = 0; i < sizes.size(); ++i) all[binder_->symbols()[i]] = sizes[i];
    const SizedInference sized = Unwrap(Uninterrupted(InferAt(graph_, inference_, all)));
    if (const std::optional<Rejection>& why = sized.rejection) {
      return nb::make_tuple(report::RejectionText(*why), AsUtf8(why->node), why->nearest);
    }
    return ShapesOf([&](ValueId id) {
      const Symbolic& value = sized.inference->values[id];
      return value.ranked() ? std::optional(value.shape()) : std::nullopt;
    });
  }

  // The bytes of the annotated model, and what to warn of.
  nb::tuple Serialize() const {
    Texts warnings;
    const std::string bytes =
        Unwrap(Uninterrupted(SerializeAnnotated(graph_, inference_, &warnings)));
    return nb::make_tuple(nb::bytes(bytes.data(), bytes.size()), AllAsUtf8(warnings));
  }

  Texts Write(const nb::bytes& path) const {
    Texts warnings;
    Check(Uninterrupted(WriteAnnotated(graph_, inference_, BytesOf(path), &warnings)));
    return AllAsUtf8(warnings);
  }

 private:
  // `extents_of` gives those of a value, as numbers or as Dims, or nothing.
  template <typename ExtentsOf>
  nb::dict ShapesOf(const ExtentsOf& extents_of) const {
    nb::dict shapes;
    for (const ValueId id : report::NamedValues(graph_)) {
      const auto extents = extents_of(id);
      if (!extents) continue;
      nb::list shape;
      for (const auto& extent : *extents) {
        const std::optional<int64_t> size = Dim(extent).AsConstant();
        shape.append(size >= 0 ? size : std::nullopt);
      }
      shapes[Key(id)] = nb::tuple(shape);
    }
    return shapes;
  }

  nb::object Key(ValueId id) const { return nb::cast(AsUtf8(graph_.values[id].name)); }

  Graph graph_;
  Inference inference_;
  std::optional<Binder> binder_;
};

}  // namespace

void BindInference(nb::module_& module) {
  nb::class_<Graph>(module, "Graph")
      .def_static("read", [](const nb::bytes& path) { return Unwrap(ReadModel(BytesOf(path))); })
      .def_static("parse_onnx", [](const nb::bytes& model, const nb::bytes& folder) {
        return Unwrap(ParseOnnx(BytesOf(model), BytesOf(folder)));
      });

  nb::class_<Model>(module, "Model")
      .def(
          nb::init<Graph, const Texts&, const Texts&, const Texts&, std::string_view, bool, bool>())
      .def_prop_ro("solver", [](Model& self) -> Solver& { return self.inference().solver; })
      .def("values", &Model::Values)
      .def("symbols", &Model::Symbols)
      .def("requirements", &Model::Requirements)
      .def("bind", &Model::Bind)
      .def("inputs", [](Model& self) { return self.Names(report::RequiredInputs(self.graph())); })
      .def("outputs", [](Model& self) { return self.Names(self.graph().main.results); })
      .def("assumes", [](Model& self) { return self.inference().assumes; })
      .def("unsupported", [](Model& self) { return AllAsUtf8(self.inference().unsupported); })
      .def("warnings", [](Model& self) { return AllAsUtf8(self.inference().warnings); })
      .def("conflict",
           [](Model& self) {
             const std::optional<Conflict>& conflict = self.inference().conflict;
             return conflict ? std::optional(AsUtf8(conflict->message)) : std::nullopt;
           })
      .def("json",
           [](Model& self) { return report::InferenceJson(self.graph(), self.inference()); })
      .def("text",
           [](Model& self, bool all) {
             return report::InferenceText(self.graph(), self.inference(), all);
           })
      .def("c_source",
           [](Model& self, std::string_view name) {
             return Unwrap(EmitC(self.graph(), self.inference(), name));
           })
      .def("serialize", &Model::Serialize)
      .def("write", &Model::Write);
}

}  // namespace dimsat::python
