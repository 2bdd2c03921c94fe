#include "dimsat/op_rules.h"

#include <memory>
#include <utility>

#include "dimsat/dialect.h"
#include "dimsat/status_macros.h"
#include "signature/signature.h"

namespace dimsat {

void OpRules::Add(std::string_view op, OpRule rule) {
  added_.insert_or_assign(std::string(op), std::move(rule));
}

absl::Status OpRules::Declare(std::string_view text) {
  DIMSAT_ASSIGN_OR_RETURN(auto declarations, internal::ParseDeclarations(text));
  for (internal::Declaration& declaration : declarations) {
    auto signature = std::make_shared<const internal::Signature>(std::move(declaration.signature));
    Add(declaration.op, [signature](Op& op) { internal::ApplySignature(op, *signature); });
  }
  return absl::OkStatus();
}

const OpRule* OpRules::Find(std::string_view op) const {
  const auto found = added_.find(op);
  return found != added_.end() && found->second ? &found->second : nullptr;
}

OpRule OpRules::BuiltIn(Dialect dialect, std::string_view op) {
  const size_t name = op.rfind('.') + 1;
  const RuleTable::Rule* rule =
      BuiltInDialect(dialect).Find(op.substr(0, name > 0 ? name - 1 : 0), op.substr(name));
  return rule != nullptr ? OpRule(*rule) : nullptr;
}

std::vector<std::string> OpRules::BuiltInNames(Dialect dialect) {
  return BuiltInDialect(dialect).rules.Names();
}

std::string RuleName(const Node& node) {
  if (node.domain.empty() || node.domain == "pd_op") return std::string(node.op);
  return std::string(node.domain).append(".").append(node.op);
}

}  // namespace dimsat
