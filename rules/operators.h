// The rules for each operator, in the order in which they are tried.
#pragma once

#include <span>

#include "dimsat/rules.h"

namespace dimsat::internal {

inline constexpr bool kForIndices = true;

std::span<const RewriteRule> BroadcastRules();
std::span<const RewriteRule> ComparisonRules();
std::span<const RewriteRule> DivisionRules();
std::span<const RewriteRule> IndexRules();
std::span<const RewriteRule> LogicRules();
std::span<const RewriteRule> MaxRules();
std::span<const RewriteRule> MinRules();
std::span<const RewriteRule> Scale32Rules();
std::span<const RewriteRule> SelectRules();

}  // namespace dimsat::internal
