// Which operands of a min, max, broadcast, `and` or `or` a rule should try together.
//
// A wide one has too many pairs for any budget. Two operands that nothing connects can bear on each
// other only through their bounds, so the other pairs are left out.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "egraph/egraph.h"
#include "egraph/premises.h"

namespace dimsat::internal {

class Partners {
 public:
  // Pairs all.
  explicit Partners(const Term& term) : operands_(term.operands()) {}
  Partners(const EGraph& graph, const Premises& premises, const Term& term);

  // For the operand at `place`, which may be among them.
  std::span<const Id> Of(size_t place) const {
    return group_of_.empty() ? operands_ : groups_[group_of_[place]];
  }

 private:
  std::span<const Id> operands_;
  std::vector<size_t> group_of_;  // Empty if all are partners.
  std::vector<Ids> groups_;
};

}  // namespace dimsat::internal
