#include "long_formulas.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace dimsat::report {

std::string Shortener::NextName() {
  constexpr int kLetters = 26;
  while (true) {
    std::string name(1, static_cast<char>('a' + tried_ % kLetters));
    if (tried_ >= kLetters) absl::StrAppend(&name, tried_ / kLetters);
    ++tried_;
    if (std::ranges::count(inference_.symbols, name, &SymbolInfo::name) == 0) return name;
  }
}

std::string Shortener::Shorten(const Expr& formula) {
  constexpr size_t kWorthAName = 24;
  std::unordered_map<Expr, int, Expr::Hasher, Expr::Same> uses;
  Fold<int>([&](const Expr& part, const std::vector<int>& /*operands*/) {
    for (const Expr& operand : part.operands()) ++uses[operand];
    return 0;
  })(formula);
  const auto shorten = [&](const Expr& part, const std::vector<Expr>& operands) {
    if (const auto named = names_.find(part); named != names_.end()) return named->second;
    Expr shorter = operands.empty() ? part : part.With(operands);
    if (uses[part] < 2 || part.is_condition()) return shorter;
    const std::string text = shorter.ToString();
    if (text.size() < kWorthAName) return shorter;
    const std::string name = NextName();
    definitions_.push_back(name + " = " + text);
    return names_.emplace(part, Expr::Symbol(name)).first->second;
  };
  return Fold<Expr>(shorten)(formula).ToString();
}

}  // namespace dimsat::report
