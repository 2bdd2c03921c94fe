// optimize, check, cost and why. dimsat/_analyses.py reads most of each result from its JSON.
#include "dimsat/report/analyses.h"

#include "model.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/string_view.h"
#include "nanobind/stl/vector.h"

namespace dimsat::python {
namespace {

struct OptimizedModel {
  std::shared_ptr<const Graph> graph;
  Optimization result;
};

nb::tuple CheckModel(Model& model, const Texts& ranges, const std::string& min_shapes,
                     const std::string& max_shapes, const Texts& expectations, const Graph* like) {
  const std::vector<Judgement> judgements =
      Unwrap(CheckAll(*model.graph, model.inference,
                      {ranges, min_shapes, max_shapes, /*within=*/{}, expectations, like}));
  return nb::make_tuple(report::JudgementsText(judgements), report::JudgementsJson(judgements));
}

nb::tuple CostOfModel(Model& model, const std::optional<std::string>& budget) {
  const ModelCost cost = Unwrap(CostOf(*model.graph, model.inference));
  std::optional<Fit> fit;
  if (budget) fit = Unwrap(LargestFit(model.inference, cost, Unwrap(ParseBytes(*budget))));
  return nb::make_tuple(report::CostText(model.inference, cost, fit),
                        report::CostJson(model.inference, cost, fit),
                        ExtentObject(cost.macs.formula), ExtentObject(cost.peak_bytes.formula));
}

nb::tuple TraceInModel(Model& model, std::string_view subject) {
  const Trace trace = Unwrap(Why(*model.graph, model.inference, subject));
  return nb::make_tuple(report::TraceText(trace), report::TraceJson(trace),
                        report::AsUtf8(report::TraceDot(trace)));
}

}  // namespace

void BindAnalyses(nb::module_& module) {
  module.def("check", &CheckModel, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("cost", &CostOfModel, nb::arg(), nb::arg().none());
  module.def("why", &TraceInModel);

  nb::class_<OptimizedModel>(module, "OptimizedModel")
      .def_static("of",
                  [](Model& model, bool explain) {
                    return OptimizedModel{
                        model.graph, Unwrap(Optimize(*model.graph, model.inference, {explain}))};
                  })
      .def("text", [](OptimizedModel& self) { return report::OptimizationText(self.result); })
      .def("json", [](OptimizedModel& self) { return report::OptimizationJson(self.result); })
      .def("serialize",
           [](OptimizedModel& self) {
             const std::string bytes = Unwrap(SerializeDraft(*self.graph, self.result.draft));
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("write", [](OptimizedModel& self, const nb::bytes& path) {
        Check(WriteDraft(*self.graph, self.result.draft, BytesOf(path)));
        return AllAsUtf8(MissingDataWarnings(*self.graph));
      });
}

}  // namespace dimsat::python
