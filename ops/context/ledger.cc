#include "context/ledger.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/symbolic.h"

namespace dimsat::internal {

std::string DescribeFailure(const Requirement& check) {
  std::string text =
      absl::StrFormat("node %s (%s) needs that %s", check.node, check.op, check.what);
  if (check.sides.size() == 2) {
    absl::StrAppendFormat(&text, ", but has %s against %s", Element(check.sides[0]).ToString(),
                          Element(check.sides[1]).ToString());
  } else if (!check.claim.IsFalse()) {
    absl::StrAppendFormat(&text, " (%s)", check.claim.ToString());
  }
  if (check.operands.empty()) return text;
  const auto append = [](std::string* out, const Shape& shape) { *out += shape.ToString(); };
  return text + "; its operands are " + absl::StrJoin(check.operands, ", ", append);
}

bool Ledger::Admit(Requirement check) {
  if (!check.claim.ok()) {
    NoteGap();
    return true;
  }
  if (simplifier_.Settles(check.claim)) {
    if (MayRestOnData(check.claim)) {
      implied_.try_emplace(check.claim);
      findings_.implied.push_back(std::move(check));
    }
    return true;
  }
  if (simplifier_.Settles(!check.claim)) {
    findings_.failure = std::move(check);
    return false;
  }
  check.claim = solver_.Simplify(check.claim);
  simplifier_.Assume(check.claim);
  if (position_.lasting() && !symbols_.OverInputs(check.claim)) has_checks_on_data_ = true;
  findings_.checks.push_back(std::move(check));
  return true;
}

void Ledger::AssumeBound(const Predicate& bound) {
  if (!bound.ok() || bound.IsTrue()) return;
  simplifier_.Assume(bound);
  findings_.bounds.push_back(bound);
}

bool Ledger::MayRestOnData(const Predicate& claim) const {
  return has_checks_on_data_ && position_.lasting() && !claim.IsTrue() &&
         !implied_.contains(claim) && symbols_.OverInputs(claim);
}

}  // namespace dimsat::internal
