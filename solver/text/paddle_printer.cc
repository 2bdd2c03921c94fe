#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "terms/kind_info.h"
#include "text/printer.h"

namespace dimsat::internal {
namespace {

std::string PaddleCall(std::string_view function, const std::vector<std::string>& arguments) {
  if (arguments.size() == 1) return arguments[0];
  return absl::StrCat(std::string(function), "(", absl::StrJoin(arguments, ", "), ")");
}

bool PaddleCanSay(const TermStore& terms, Id id) {
  if (terms[id].kind > Kind::kSymbol && InfoOf(terms[id].kind).paddle_name.empty()) return false;
  const std::span<const Id> operands = terms[id].operands();
  return std::all_of(operands.begin(), operands.end(),
                     [&](Id operand) { return PaddleCanSay(terms, operand); });
}

std::string Spell(const TermStore& terms, Id id);

std::vector<std::string> SpellEach(const TermStore& terms, std::span<const Id> ids,
                                   bool commute = true) {
  std::vector<std::string> texts;
  for (const Id id : ids) texts.push_back(Spell(terms, id));
  // Paddle writes a constant last.
  if (commute && terms[ids[0]].is_number())
    std::rotate(texts.begin(), texts.begin() + 1, texts.end());
  return texts;
}

std::string SpellSum(const TermStore& terms, const Polynomial& sum) {
  std::vector<std::string> summands;
  for (const auto& [monomial, coefficient] : sum.summands) {
    std::vector<std::string> factors = SpellEach(terms, AtomsOf(terms, monomial));
    if (Magnitude(coefficient) != 1) factors.push_back(ToDecimal(Magnitude(coefficient)));
    summands.push_back((coefficient < 0 ? "-" : "") + PaddleCall("Mul", factors));
  }
  if (sum.constant != 0 || summands.empty()) summands.push_back(ToDecimal(sum.constant));
  return PaddleCall("Add", summands);
}

std::string Spell(const TermStore& terms, Id id) {
  const Term& term = terms[id];
  if (term.kind == Kind::kSymbol) return terms.symbol(id).name;
  if (term.kind < Kind::kSymbol) return SpellSum(terms, Expand(terms, id));
  const KindInfo& kind = InfoOf(term.kind);
  return PaddleCall(kind.paddle_name, SpellEach(terms, term.operands(), kind.arity == kAnyArity));
}

}  // namespace

std::optional<std::string> PrintForPaddle(const TermStore& terms, Id term) {
  return PaddleCanSay(terms, term) ? std::optional(Spell(terms, term)) : std::nullopt;
}

}  // namespace dimsat::internal
