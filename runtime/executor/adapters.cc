#include "executor/adapters.h"

#include <initializer_list>
#include <string>

#include "absl/strings/str_format.h"
#include "dimsat/executor.h"

namespace dimsat {
namespace runtime {
namespace {

const Adapter* Search(std::initializer_list<Adapters> tables, std::string_view op) {
  for (const Adapters table : tables) {
    for (const Adapter& adapter : table) {
      if (adapter.op == op) return &adapter;
    }
  }
  return nullptr;
}

}  // namespace

const Adapter* FindAdapter(Dialect dialect, std::string_view domain, std::string_view op) {
  if (dialect == Dialect::kOnnx) {
    return Search({onnx::ArrayAdapters(), onnx::MathAdapters(), onnx::WindowAdapters(),
                   onnx::NormalizationAdapters(), onnx::RecurrentAdapters(),
                   onnx::SequenceAdapters(), onnx::VisionAdapters(), onnx::AttentionAdapters(),
                   onnx::QuantizedAdapters(), onnx::BlockedAdapters(), onnx::LearnerAdapters()},
                  domain.empty() ? std::string(op) : absl::StrFormat("%s.%s", domain, op));
  }
  if (domain == "builtin") return Search({paddle::BuiltinAdapters()}, op);
  if (domain != "pd_op") return nullptr;
  const auto tables = {paddle::ArrayAdapters(),     paddle::MathAdapters(),
                       paddle::NetworkAdapters(),   paddle::ProgramAdapters(),
                       paddle::RecurrentAdapters(), paddle::VisionAdapters()};
  const Adapter* own = Search(tables, op);
  return own == nullptr && op.ends_with('_') ? Search(tables, op.substr(0, op.size() - 1)) : own;
}

ValueId ChangedInPlace(Dialect dialect, const Node& node) {
  const bool in_place = node.op.ends_with('_') || node.op == "array_pop";
  if (dialect != Dialect::kPaddle || !in_place || node.op == "batch_norm_") return kAbsent;
  return node.input(node.op == "assign_out_" || node.op == "where_" ? 1 : 0);
}

Control ControlOf(Dialect dialect, std::string_view domain, std::string_view op) {
  if (dialect == Dialect::kOnnx && domain.empty()) {
    if (op == "If") return Control::kIf;
    if (op == "Loop") return Control::kLoop;
    if (op == "Scan") return Control::kScan;
  } else if (dialect == Dialect::kPaddle && domain == "pd_op") {
    if (op == "if") return Control::kIf;
    if (op == "while") return Control::kWhile;
  }
  return Control::kNone;
}

}  // namespace runtime

bool HasKernel(Dialect dialect, std::string_view domain, std::string_view op) {
  return runtime::FindAdapter(dialect, domain, op) != nullptr ||
         runtime::ControlOf(dialect, domain, op) != runtime::Control::kNone;
}

}  // namespace dimsat
