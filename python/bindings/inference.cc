// Hands an inference to Python as plain tuples, which dimsat/_inference.py gives names.
#include "dimsat/report/inference.h"

#include "dimsat/emit_c.h"
#include "dimsat/infer_again.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "model.h"
#include "nanobind/stl/map.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/string_view.h"
#include "nanobind/stl/vector.h"

namespace dimsat::python {
namespace {

using report::AsUtf8;

Model InferModel(const Graph& graph, const Texts& assume, const Texts& allow_empty,
                 const Texts& inputs, std::string_view signatures, bool by_spec, bool use_smt,
                 const Texts& values, bool freeze_defaults) {
  OpRules rules;
  Check(rules.Declare(signatures));
  auto own = std::make_shared<const Graph>(graph);
  return {own, Unwrap([&] {
            const nb::gil_scoped_release unlocked;
            return Infer(*own, {assume, allow_empty, inputs, &rules,
                                by_spec ? Runtime::kSpec : Runtime::kOnnxRuntime, SignalWatch(),
                                /*dialect=*/nullptr, use_smt, values, freeze_defaults});
          }())};
}

nb::object KeyOf(const Model& model, ValueId id) {
  return nb::cast(AsUtf8(model.graph->values[id].name));
}

nb::list NamesOf(const Model& model, std::span<const ValueId> ids) {
  nb::list names;
  for (const ValueId id : ids) {
    if (id != kAbsent) names.append(KeyOf(model, id));
  }
  return names;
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

nb::dict ValueTuples(const Model& model) {
  nb::dict values;
  for (const ValueId id : report::NamedValues(*model.graph))
    values[KeyOf(model, id)] = ValueTuple(model.inference.values[id]);
  return values;
}

nb::list SymbolTuples(const Model& model) {
  nb::list symbols;
  for (const SymbolInfo& s : model.inference.symbols) {
    symbols.append(nb::make_tuple(s.name, Dim(s.symbol), Name(s.origin), AsUtf8(s.label),
                                  AsUtf8(s.node), ExtentObject(s.min), ExtentObject(s.max)));
  }
  return symbols;
}

nb::dict ComputedTexts(const Model& model) {
  nb::dict texts;
  for (const SymbolInfo& s : model.inference.symbols) {
    if (s.value) texts[s.name.c_str()] = s.value->ToString();
  }
  return texts;
}

nb::list RequirementTuples(const Model& model) {
  nb::list requirements;
  for (const Requirement& r : model.inference.requirements) {
    requirements.append(
        nb::make_tuple(Predicate(r.claim), AsUtf8(r.node), AsUtf8(r.op), AsUtf8(r.what)));
  }
  return requirements;
}

// `extents_of` gives those of a value, as numbers or as Dims, or nothing.
template <typename ExtentsOf>
nb::dict ShapesOf(const Model& model, const ExtentsOf& extents_of) {
  nb::dict shapes;
  for (const ValueId id : report::NamedValues(*model.graph)) {
    const auto extents = extents_of(id);
    if (!extents) continue;
    nb::list shape;
    for (const auto& extent : *extents) {
      const std::optional<int64_t> size = Dim(extent).AsConstant();
      shape.append(size >= 0 ? size : std::nullopt);
    }
    shapes[KeyOf(model, id)] = nb::tuple(shape);
  }
  return shapes;
}

nb::tuple RejectionTuple(const Rejection& why) {
  return nb::make_tuple(report::RejectionText(why), AsUtf8(why.node), why.nearest);
}

// A Model, or a tuple that says why there is none.
nb::object ModelAt(Model& model, const Binding& sizes) {
  SizedInference sized = Unwrap(InferAt(*model.graph, model.inference, sizes));
  if (sized.rejection) return RejectionTuple(*sized.rejection);
  return nb::cast(Model{model.graph, *std::move(sized.inference)});
}

// A dict of shapes, or a tuple that says why there are none.
nb::object BindSizes(Model& model, Binding binding) {
  if (!model.binder) model.binder = Unwrap(Binder::Compile(model.inference));
  Binder& binder = *model.binder;
  binding.merge(SizesOf(model.inference));
  const std::vector<int64_t> sizes = Unwrap(binder.Order(binding));
  if (binder.Check(sizes) == Binder::Fit::kAccepted)
    return ShapesOf(model, [&](ValueId id) { return binder.ShapeOf(id); });
  const SizedInference sized = Unwrap(InferAt(*model.graph, model.inference, binding));
  if (sized.rejection) return RejectionTuple(*sized.rejection);
  return ShapesOf(model, [&](ValueId id) {
    const Symbolic& value = sized.inference->values[id];
    return value.ranked() ? std::optional(value.shape()) : std::nullopt;
  });
}

// The bytes of the annotated model, and what to warn of.
nb::tuple SerializeModel(const Model& model) {
  Texts warnings;
  const std::string bytes = Unwrap(SerializeAnnotated(*model.graph, model.inference, &warnings));
  return nb::make_tuple(nb::bytes(bytes.data(), bytes.size()), AllAsUtf8(warnings));
}

Texts WriteModel(const Model& model, const nb::bytes& path) {
  Texts warnings;
  Check(Uninterrupted(WriteAnnotated(*model.graph, model.inference, BytesOf(path), &warnings)));
  return AllAsUtf8(warnings);
}

}  // namespace

void BindInference(nb::module_& module) {
  nb::class_<Graph>(module, "Graph")
      .def_static("read", [](const nb::bytes& path) { return Unwrap(ReadModel(BytesOf(path))); })
      .def_static("parse_onnx", [](const nb::bytes& model, const nb::bytes& folder) {
        return Unwrap(ParseOnnx(BytesOf(model), BytesOf(folder)));
      });

  nb::class_<Model>(module, "Model")
      .def_static("infer", &InferModel)
      .def_prop_ro("solver", [](Model& self) -> Solver& { return self.inference.solver; })
      .def_prop_ro("graph", [](Model& self) -> const Graph& { return *self.graph; })
      .def("values", &ValueTuples)
      .def("symbols", &SymbolTuples)
      .def("computed", &ComputedTexts)
      .def("requirements", &RequirementTuples)
      .def("at", &ModelAt)
      .def("bind", &BindSizes)
      .def("inputs", [](Model& self) { return NamesOf(self, report::RequiredInputs(*self.graph)); })
      .def("outputs", [](Model& self) { return NamesOf(self, self.graph->main.results); })
      .def("assumes", [](Model& self) { return self.inference.assumes; })
      .def("unsupported", [](Model& self) { return AllAsUtf8(self.inference.unsupported); })
      .def("warnings", [](Model& self) { return AllAsUtf8(self.inference.warnings); })
      .def("conflict",
           [](Model& self) {
             const std::optional<Conflict>& conflict = self.inference.conflict;
             return conflict ? std::optional(AsUtf8(conflict->message)) : std::nullopt;
           })
      .def("json", [](Model& self) { return report::InferenceJson(*self.graph, self.inference); })
      .def("text", [](Model& self,
                      bool all) { return report::InferenceText(*self.graph, self.inference, all); })
      .def("c_source",
           [](Model& self, std::string_view name) {
             return Unwrap(EmitC(*self.graph, self.inference, name));
           })
      .def("serialize", &SerializeModel)
      .def("write", &WriteModel);
}

}  // namespace dimsat::python
