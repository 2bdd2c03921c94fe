// Looking inside a Dim or a Predicate.
#include <ostream>

#include "absl/strings/str_cat.h"
#include "api/core.h"
#include "text/printer.h"

namespace dimsat {
namespace internal {

std::string_view Handle::problem() const { return Describe(fault_); }

bool Handle::SameSolver(const Handle& other) const {
  return Access::CoreOf(*this) == Access::CoreOf(other);
}

std::vector<Dim> Handle::Symbols() const {
  std::vector<Dim> symbols;
  if (era_ == nullptr) return symbols;
  const Partial partial = Access::Unpack(*this);
  for (const Id id : era_->core->terms.SymbolsOf(std::array{partial.term, partial.defined})) {
    symbols.push_back(Access::Wrap<Dim>(*era_->core, {id}));
  }
  return symbols;
}

size_t Handle::NodeCount() const {
  return era_ == nullptr ? 1 : era_->core->terms[Access::Unpack(*this).term].size;
}

size_t Handle::DistinctNodeCount() const {
  if (era_ == nullptr) return 1;
  return era_->core->terms.PartsOf(std::array{Access::Unpack(*this).term}).size();
}

namespace {

// `handle` is not a constant.
std::string TextOf(const Handle& handle, bool portable = false) {
  if (!handle.ok()) return absl::StrCat("<", std::string(handle.problem()), ">");
  TermStore& terms = Access::CoreOf(handle)->terms;
  const Id term = Access::Unpack(handle).term;
  return WithStackRoom(
      [&] { return portable ? PrintedForm(terms, term).ToPortableString() : Print(terms, term); });
}

std::vector<Predicate> OperandsOf(const Predicate& predicate, Kind kind) {
  Core* core = Access::CoreOf(predicate);
  if (core == nullptr) return {predicate};
  const Partial whole = Access::Unpack(predicate);
  const Term& term = core->terms[whole.term];
  if (term.kind != kind || term.is_constant()) return {predicate};
  std::vector<Predicate> parts;
  for (const Id operand : PrintedOrder(core->terms, term.id)) {
    const Id defined = core->terms[operand].may_be_undefined ? whole.defined : kTrue;
    parts.push_back(Access::Wrap<Predicate>(*core, {operand, defined}));
  }
  return parts;
}

template <typename T>
T Substituted(const T& value, const std::vector<Replacement>& replacements) {
  Core* core = Access::CoreOf(value);
  if (core == nullptr) return value;
  TermStore& terms = core->terms;
  const Partial whole = Access::Unpack(value);
  try {
    TermMap memo;
    uint64_t filter = 0;
    Id defined = kTrue;
    for (const auto& [symbol, replacement] : replacements) {
      for (const Dim* dim : {&symbol, &replacement}) {
        if (const Fault fault = Access::FaultIn(*core, *dim); fault != Fault::kNone)
          throw LimitExceeded{fault};
      }
      if (!symbol.AsSymbol()) throw LimitExceeded{Fault::kBadSymbol};
      const Id id = Access::Unpack(symbol).term;
      if (!terms.Contains(whole.term, id) && !terms.Contains(whole.defined, id)) continue;
      const Partial partial = Access::Read(*core, replacement);
      memo.emplace(id, partial.term);
      filter |= terms[id].symbol_filter;
      defined = MakeAnd(terms, defined, partial.defined);
    }
    const auto substitute = [&](Id root) {
      return MapTerm(
          terms, root, memo, [&](const Term& part) { return (part.symbol_filter & filter) != 0; },
          [&](Id id, const Ids& operands) { return Remake(terms, id, operands); });
    };
    return Access::Wrap<T>(
        *core, {substitute(whole.term), MakeAnd(terms, defined, substitute(whole.defined))});
  } catch (const LimitExceeded& limit) {
    return Access::Failed<T>(limit.fault);
  }
}

}  // namespace
}  // namespace internal

std::optional<std::string> Dim::AsSymbol() const {
  const internal::Core* core = internal::Access::CoreOf(*this);
  if (core == nullptr) return std::nullopt;
  const internal::Id term = internal::Access::Unpack(*this).term;
  if (core->terms[term].kind != internal::Kind::kSymbol) return std::nullopt;
  return core->terms.symbol(term).name;
}

std::string Dim::ToString() const {
  const std::optional<int64_t> constant = AsConstant();
  return constant ? std::to_string(*constant) : internal::TextOf(*this);
}

std::string Predicate::ToString() const {
  if (IsTrue() || IsFalse()) return IsTrue() ? "True" : "False";
  return internal::TextOf(*this);
}

std::string Dim::ToPortableString() const {
  return AsConstant() ? ToString() : internal::TextOf(*this, /*portable=*/true);
}

std::string Predicate::ToPortableString() const {
  return Constant() ? ToString() : internal::TextOf(*this, /*portable=*/true);
}

std::vector<Predicate> Predicate::Conjuncts() const {
  return internal::OperandsOf(*this, internal::Kind::kAnd);
}
std::vector<Predicate> Predicate::Disjuncts() const {
  return internal::OperandsOf(*this, internal::Kind::kOr);
}

Dim Substitute(const Dim& dim, const std::vector<Replacement>& replacements) {
  return internal::WithStackRoom([&] { return internal::Substituted(dim, replacements); });
}

Predicate Substitute(const Predicate& predicate, const std::vector<Replacement>& replacements) {
  return internal::WithStackRoom([&] { return internal::Substituted(predicate, replacements); });
}

std::optional<std::string> ToPaddleString(const Dim& dim) {
  if (!dim.ok()) return std::nullopt;
  if (dim.AsConstant()) return dim.ToString();
  return internal::WithStackRoom([&] {
    return internal::PrintForPaddle(internal::Access::CoreOf(dim)->terms,
                                    internal::Access::Unpack(dim).term);
  });
}

std::ostream& operator<<(std::ostream& out, const Dim& dim) { return out << dim.ToString(); }
std::ostream& operator<<(std::ostream& out, const Predicate& predicate) {
  return out << predicate.ToString();
}

}  // namespace dimsat
