#include "model.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "console.h"
#include "dimsat/binder.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "dimsat/report/inference.h"
#include "dimsat/status_macros.h"
#include "line_reader.h"
#include "query.h"

namespace dimsat::cli {
namespace {

absl::StatusOr<Binding> ParseBindings(const std::vector<std::string>& texts) {
  Binding binding;
  for (const std::string& text : texts) {
    const size_t equals = text.rfind('=');  // A label may hold one too.
    int64_t size = 0;
    if (equals == std::string::npos || !absl::SimpleAtoi(text.substr(equals + 1), &size) ||
        size < 0) {
      return ErrorIn("--bind", text, absl::InvalidArgumentError("expected SYMBOL=N, with N >= 0"));
    }
    const std::string name(absl::StripAsciiWhitespace(text.substr(0, equals)));
    if (binding.emplace(name, size).first->second != size) {
      return ErrorIn("--bind", text, absl::InvalidArgumentError("it has another size already"));
    }
  }
  return binding;
}

absl::StatusOr<OpRules> ReadOpFiles(const std::vector<std::string>& paths) {
  OpRules rules;
  for (const std::string& path : paths) {
    DIMSAT_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
    if (const absl::Status declared = rules.Declare(text); !declared.ok()) {
      return ErrorIn("--ops", path, declared);
    }
  }
  return rules;
}

ExitCode ReportRejection(const ModelArguments& arguments, const Graph& graph,
                         const Inference& inference, const Rejection& rejection) {
  Report(arguments, arguments.json ? report::InferenceJson(graph, inference, &rejection)
                                   : report::RejectionText(rejection));
  if (rejection.node.empty()) {
    PrintError("these sizes break the assumption " + rejection.claim);
    return ExitCode::kUndecided;
  }
  PrintError("these sizes fail at " + rejection.node);
  return ExitCode::kFalse;
}

}  // namespace

absl::StatusOr<ExitCode> WithModel(
    const ModelArguments& arguments,
    absl::FunctionRef<absl::StatusOr<ExitCode>(const InferredModel&)> use) {
  DIMSAT_ASSIGN_OR_RETURN(const Binding binding, ParseBindings(arguments.bindings));
  DIMSAT_ASSIGN_OR_RETURN(const OpRules rules, ReadOpFiles(arguments.op_files));
  DIMSAT_ASSIGN_OR_RETURN(const Graph graph, ReadModel(arguments.path));
  absl::StatusOr<Inference> inference =
      Infer(graph, {.assume = arguments.assumptions,
                    .allow_empty = arguments.allow_empty,
                    .inputs = arguments.inputs,
                    .rules = &rules,
                    .runtime = arguments.runtime,
                    .use_smt = !arguments.no_smt,
                    .values = arguments.values,
                    .freeze_defaults = arguments.freeze_defaults});
  if (absl::IsFailedPrecondition(inference.status())) {
    PrintError(inference.status());
    return ExitCode::kUndecided;
  }
  if (!inference.ok()) return inference.status();
  for (const std::string& warning : inference->warnings) PrintWarning(warning);
  if (inference->conflict) {
    PrintInference(arguments, graph, *inference);
    PrintError(absl::StrCat("shape conflict at ", absl::StrJoin(inference->conflict->nodes, ", ")));
    return ExitCode::kFalse;
  }

  if (binding.empty()) return use({graph, *inference, binding, *inference});
  DIMSAT_ASSIGN_OR_RETURN(SizedInference sized, InferAt(graph, *inference, binding));
  if (sized.rejection) return ReportRejection(arguments, graph, *inference, *sized.rejection);
  return use({graph, *inference, binding, *sized.inference, sized.formulas_apply});
}

void Report(const ModelArguments& arguments, std::string_view text) {
  (arguments.report_aside ? PrintAside : Print)(text);
}

void PrintInference(const ModelArguments& arguments, const Graph& graph,
                    const Inference& inference) {
  Report(arguments, arguments.json ? report::InferenceJson(graph, inference)
                                   : report::InferenceText(graph, inference, arguments.all));
}

}  // namespace dimsat::cli
