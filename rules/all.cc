#include "operators.h"

namespace dimsat {

std::vector<RewriteRule> AllRewriteRules() {
  std::vector<RewriteRule> all;
  for (const auto rules :
       {internal::IndexRules(), internal::BroadcastRules(), internal::ComparisonRules(),
        internal::DivisionRules(), internal::LogicRules(), internal::MaxRules(),
        internal::MinRules(), internal::Scale32Rules(), internal::SelectRules()}) {
    all.insert(all.end(), rules.begin(), rules.end());
  }
  return all;
}

}  // namespace dimsat
