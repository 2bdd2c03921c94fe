// The only place that names every dialect.
#include <algorithm>

#include "dialects/microsoft/rules.h"
#include "dialects/ml/rules.h"
#include "dialects/onnx/rules.h"
#include "dialects/paddle/rules.h"
#include "dimsat/known_ops.h"

namespace dimsat {
namespace {

constexpr std::string_view kMicrosoftDomain = "com.microsoft";

const RuleTable& OnnxRules() { return BuiltInDialect(Dialect::kOnnx).rules; }

// One ONNX graph may mix several domains, though few do.
DialectRules OnnxWithAllDomains() {
  DialectRules dialect = onnx::MakeDialect();
  dialect.rules.AddDomainOnDemand(kMicrosoftDomain,
                                  [] { return onnx::microsoft::MakeRules(OnnxRules()); });
  dialect.rules.AddDomainOnDemand("com.microsoft.nchwc", onnx::microsoft::MakeNchwcRules);
  dialect.rules.AddDomainOnDemand("com.ms.internal.nhwc",
                                  [] { return onnx::microsoft::MakeNhwcRules(OnnxRules()); });
  dialect.rules.AddDomainOnDemand("ai.onnx.ml", onnx::ml::MakeRules);
  dialect.known_ops = KnownOnnxOps;
  return dialect;
}

}  // namespace

const DialectRules& BuiltInDialect(Dialect dialect) {
  // Never destroyed, which would only slow the exit.
  if (dialect == Dialect::kPaddle) {
    static const auto* const kPaddle = new DialectRules(paddle::MakeDialect());
    return *kPaddle;
  }
  static const auto* const kOnnx = new DialectRules(OnnxWithAllDomains());
  return *kOnnx;
}

std::vector<std::string> KnownOnnxOps() {
  std::vector<std::string> names = onnx::KnownOps();
  for (const std::string& op : onnx::microsoft::KnownOps()) {
    names.push_back(std::string(kMicrosoftDomain) + "." + op);
  }
  // Each op of the other domains has a rule.
  for (const std::string& name : OnnxRules().Names()) {
    const size_t dot = name.rfind('.');
    if (dot != std::string::npos && name.substr(0, dot) != kMicrosoftDomain) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> KnownPaddleOps() { return paddle::KnownOps(); }

}  // namespace dimsat
