// The only place that names every dialect.
#include "dialects/microsoft/rules.h"
#include "dialects/onnx/rules.h"
#include "dialects/paddle/rules.h"
#include "dimsat/known_ops.h"

namespace dimsat {
namespace {

constexpr std::string_view kMicrosoftDomain = "com.microsoft";

// One ONNX graph may mix several domains.
DialectRules OnnxWithAllDomains() {
  DialectRules dialect = onnx::MakeDialect();
  dialect.rules.AddDomain(kMicrosoftDomain, onnx::microsoft::MakeRules(dialect.rules));
  dialect.known_ops = KnownOnnxOps;
  return dialect;
}

}  // namespace

const DialectRules& BuiltInDialect(Dialect dialect) {
  if (dialect == Dialect::kPaddle) {
    static const DialectRules kPaddle = paddle::MakeDialect();
    return kPaddle;
  }
  static const DialectRules kOnnx = OnnxWithAllDomains();
  return kOnnx;
}

std::vector<std::string> KnownOnnxOps() {
  std::vector<std::string> names = onnx::KnownOps();
  for (const std::string& op : onnx::microsoft::KnownOps()) {
    names.push_back(std::string(kMicrosoftDomain) + "." + op);
  }
  return names;
}

std::vector<std::string> KnownPaddleOps() { return paddle::KnownOps(); }

}  // namespace dimsat
