#include "dimsat/solver.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/core.h"
#include "dimsat/status_macros.h"
#include "egraph/dot.h"
#include "ladder/explain.h"
#include "terms/tape.h"

namespace dimsat {
namespace internal {
namespace {

bool IsUsable(const Core& core, const Handle& handle) {
  return Access::FaultIn(core, handle) == Fault::kNone;
}

Id DeclareNamed(Core& core, std::string_view name, Domain domain, Origin origin = Origin::kNamed) {
  core.ended_signed.Remove(name);
  return core.terms.Declare(std::string(name), domain, origin);
}

// Declares the names that the parsed text marks as signed, before any plain use of them.
absl::Status DeclareSigned(Core& core) {
  for (const Instruction& instruction : core.code) {
    if (!IsMarkedSigned(instruction)) continue;
    const std::optional<Id> found = core.terms.FindSymbol(instruction.name);
    if (!found) DeclareNamed(core, instruction.name, Domain::kSigned);
    if (found && core.terms.symbol(*found).domain != Domain::kSigned) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "'%s' is marked as signed, but is already a non-negative symbol", instruction.name));
    }
  }
  return absl::OkStatus();
}

Id ParsedSymbol(Core& core, std::string_view name) {
  if (const std::optional<Id> found = core.terms.FindSymbol(name)) return *found;
  return DeclareNamed(
      core, name,
      core.ended_signed.names().contains(name) ? Domain::kSigned : Domain::kNonNegative);
}

// Leaves the values of `text` in core.stack. Throws LimitExceeded.
absl::Status Build(Core& core, std::string_view text, Grammar grammar) {
  const auto resolve = [&](std::string_view name) { return ParsedSymbol(core, name); };
  // What a text means depends on the functions that are declared.
  const bool remembers = grammar == Grammar::kPredicate && core.terms.functions().empty() &&
                         core.conditions.Recurs(text);
  if (const auto known = remembers ? core.conditions.Find(text) : std::nullopt) {
    core.stack.assign(1, core.conditions.Lower(core.terms, *known, resolve));
    return absl::OkStatus();
  }
  DIMSAT_RETURN_IF_ERROR(core.groups.Parse(text, grammar, core.code, core.terms));
  DIMSAT_RETURN_IF_ERROR(DeclareSigned(core));
  core.groups.Lower(core.terms, core.code, resolve, core.stack);
  // The memo writes out every repeat and builds it all, so it must not take a text that this might
  // push past a limit.
  if (remembers && !core.groups.ComparesWithItself(core.code) &&
      std::ranges::none_of(core.code, IsMarkedSigned) &&
      ParseText(text, grammar, core.code, &core.terms).ok()) {
    core.conditions.Add(text, core.code);
  }
  return absl::OkStatus();
}

// Parses `text`, and hands the values that it leaves to `use`.
template <typename T, typename Use>
absl::StatusOr<T> Read(Core& core, std::string_view text, Grammar grammar, const Use& use) {
  return WithStackRoom([&]() -> absl::StatusOr<T> {
    try {
      DIMSAT_RETURN_IF_ERROR(Build(core, text, grammar));
      return use(core.stack);
    } catch (const LimitExceeded& limit) {
      return absl::ResourceExhaustedError(std::string(Describe(limit.fault)));
    }
  });
}

// Drops the terms and symbols of a scope that has ended, unless something still refers to them.
void Reclaim(const std::shared_ptr<Era>& era) {
  if (era.use_count() > 1) return;
  Core& core = *era->core;
  for (const Symbol& symbol : core.terms.symbols().subspan(era->start.symbols)) {
    if (symbol.domain == Domain::kSigned && symbol.origin != Origin::kAuxiliary) {
      core.ended_signed.Add(symbol.name);
    }
  }
  core.terms.Rewind(era->start);
}

template <typename T>
T Finished(Core& core, const Operand& operand) {
  return Access::Wrap<T>(core, operand.Finish(core.terms));
}

template <typename T>
T Simplified(Core& core, const T& value, SmtAllowance* smt = nullptr) {
  if (Access::CoreOf(value) == nullptr) return value;
  if (!IsUsable(core, value)) return Access::Failed<T>(Fault::kMixedSolvers);
  return Access::Wrap<T>(
      core, Query(core, [&] { return core.prover.Simplify(Access::Unpack(value), smt); }));
}

template <typename T>
std::string Draw(Core& core, const T& value) {
  // A prover of its own leaves earlier queries out of the picture.
  const ScratchTerms scratch(core.terms);
  Prover prover(core);
  std::vector<Id> roots;
  for (const Partial& fact : core.prover.assumptions()) {
    prover.Assume(fact);
    if (!IsUnusable(fact)) roots.push_back(fact.term);
  }
  if (IsUsable(core, value)) {
    const Partial partial = Access::Read(core, value);
    prover.Assume({partial.defined});
    prover.Simplify({partial.term});
    roots.insert(roots.begin(), partial.term);
  }
  return DrawGraph(prover.facts().graph(), roots);
}

template <typename T>
std::string Drawn(Core& core, const T& value) {
  return Query(core, [&] { return Draw(core, value); });
}

// `handle` is not a constant.
absl::StatusOr<int64_t> ValueAt(const Handle& handle, const Binding& binding) {
  if (!handle.ok()) return absl::InvalidArgumentError(std::string(handle.problem()));
  const TermStore& terms = Access::CoreOf(handle)->terms;
  const Partial partial = Access::Unpack(handle);
  Tape tape = WithStackRoom([&] { return Tape(terms, std::array{partial.term, partial.defined}); });
  std::vector<Int> values;
  for (const Id unknown : tape.unknowns()) {
    values.push_back(kOverflowed);
    if (terms[unknown].kind == Kind::kCall) continue;
    const std::string& name = terms.symbol(unknown).name;
    const auto found = binding.find(name);
    if (found == binding.end())
      return absl::InvalidArgumentError(absl::StrFormat("'%s' has no value", name));
    values.back() = found->second;
  }
  Binding calls = terms.functions().empty() ? Binding() : binding;
  tape.Run(values, &calls);
  if (tape.result(1) == 0) return absl::InvalidArgumentError("division by zero");
  if (tape.result(1) != 1 || !Fits64(tape.result(0))) {
    if (tape.lacked().empty()) return absl::OutOfRangeError("the value does not fit 64 bits");
    return absl::InvalidArgumentError(
        absl::StrFormat("'%s' has no value in the function's range", tape.lacked()));
  }
  return static_cast<int64_t>(tape.result(0));
}

// The greatest value that `dim` is proved to reach or exceed, given one such value or none.
std::optional<int64_t> GreatestLowerBound(Solver& solver, const Dim& dim,
                                          std::optional<int64_t> known) {
  constexpr int64_t kFar = int64_t{1} << 61;
  if (!known && !solver.Proves(dim >= -kFar)) return std::nullopt;
  int64_t low = known.value_or(-kFar);
  if (low < -kFar || low > kFar) return low;
  int64_t step = 1;
  for (; step < kFar && solver.Proves(dim >= low + step); step *= 2) low += step;
  for (; step > 0; step /= 2) {
    if (solver.Proves(dim >= low + step)) low += step;
  }
  return low;
}

}  // namespace

std::optional<Id> SymbolNamed(Core& core, std::string_view name, Domain domain, Origin origin) {
  if (const std::optional<Id> found = core.terms.FindSymbol(name)) {
    return core.terms.symbol(*found).domain == domain ? found : std::nullopt;
  }
  if (!IsSymbolName(name) || core.terms.FindFunction(name)) return std::nullopt;
  return DeclareNamed(core, name, domain, origin);
}

}  // namespace internal

using internal::Access;
using internal::Core;
using internal::Era;
using internal::Grammar;

Solver::Scope::Scope(Solver& solver) : era_(std::make_shared<Era>()) {
  Core& core = *solver.root_->core;
  era_->parent = core.open_eras.back()->shared_from_this();
  era_->core = &core;
  // First, since it may make terms that belong to the scope around this one.
  Query(core, [&] {
    core.prover.Push();
    return true;
  });
  era_->start = core.terms.mark();
  core.open_eras.push_back(era_.get());
}

Solver::Scope::~Scope() {
  if (!era_->open) return;
  Core& core = *era_->core;
  while (era_->open) {
    core.open_eras.back()->open = false;
    core.open_eras.pop_back();
    core.prover.Pop();
  }
  internal::Reclaim(era_);
}

void Solver::Scope::EndAlone() {
  if (!era_->open) return;
  Core& core = *era_->core;
  const auto place = std::ranges::find(core.open_eras, era_.get());
  const auto above = static_cast<size_t>(core.open_eras.end() - place - 1);
  core.open_eras.erase(place);
  era_->open = false;
  internal::WithStackRoom([&] { core.prover.PopBelow(above); });
  KeepTermsSoFar(core, core.open_eras.size() - above);
  internal::Reclaim(era_);
}

Solver::Solver(const Budgets& budgets) : root_(std::make_shared<Era>()) {
  root_->owned = std::make_unique<Core>();
  root_->core = root_->owned.get();
  root_->core->budgets = budgets;
  root_->core->open_eras.push_back(root_.get());
}

Solver::Solver(Era& root) : root_(root.shared_from_this()) {}

const Budgets& Solver::budgets() const { return root_->core->budgets; }

void Solver::set_budgets(const Budgets& budgets) {
  root_->core->budgets = budgets;
  root_->core->prover.ForgetAnswers();
}

void Solver::set_interrupt(std::function<bool()> wanted) {
  root_->core->terms.interruption().wanted = std::move(wanted);
}

bool Solver::Owns(const internal::Handle& expression) const {
  return Access::FaultIn(*root_->core, expression) != internal::Fault::kMixedSolvers;
}

void Solver::ForgetEndedSymbols() { root_->core->ended_signed.Clear(); }

Dim Solver::Symbol(std::string_view name, Domain domain) {
  const std::optional<internal::Id> symbol = SymbolNamed(*root_->core, name, domain);
  return symbol ? Access::Wrap<Dim>(*root_->core, {*symbol})
                : Access::Failed<Dim>(internal::Fault::kBadSymbol);
}

Dim Solver::FreshSymbol(std::string_view prefix, Domain domain) {
  Core& core = *root_->core;
  std::string name(prefix);
  if (!IsSymbolName(name + "0")) return Access::Failed<Dim>(internal::Fault::kBadSymbol);
  int64_t& count = core.fresh_counts[name];
  do {
    name = absl::StrCat(std::string(prefix), count++);
  } while (core.terms.FindSymbol(name) || core.terms.FindFunction(name) || !IsSymbolName(name));
  return Access::Wrap<Dim>(core, {core.terms.Declare(name, domain, internal::Origin::kFresh)});
}

std::optional<Dim> Solver::FindSymbol(std::string_view name) const {
  const std::optional<internal::Id> found = root_->core->terms.FindSymbol(name);
  if (!found) return std::nullopt;
  return Access::Wrap<Dim>(*root_->core, {*found});
}

absl::StatusOr<Dim> Solver::ParseDim(std::string_view text) {
  Core& core = *root_->core;
  return internal::Read<Dim>(core, text, Grammar::kDim, [&](const auto& values) {
    return internal::Finished<Dim>(core, values[0]);
  });
}

absl::StatusOr<Predicate> Solver::ParsePredicate(std::string_view text) {
  Core& core = *root_->core;
  return internal::Read<Predicate>(core, text, Grammar::kPredicate, [&](const auto& values) {
    return internal::Finished<Predicate>(core, values[0]);
  });
}

absl::StatusOr<std::variant<Dim, Predicate>> Solver::Parse(std::string_view text) {
  using Either = std::variant<Dim, Predicate>;
  Core& core = *root_->core;
  return internal::Read<Either>(core, text, Grammar::kEither, [&](const auto& values) -> Either {
    if (values[0].truth == internal::kNoTerm) return internal::Finished<Dim>(core, values[0]);
    return internal::Finished<Predicate>(core, values[0]);
  });
}

absl::StatusOr<std::vector<Dim>> Solver::ParseShape(std::string_view text) {
  Core& core = *root_->core;
  return internal::Read<std::vector<Dim>>(core, text, Grammar::kShape, [&](const auto& values) {
    std::vector<Dim> shape;
    shape.reserve(values.size());
    for (const internal::Operand& value : values)
      shape.push_back(internal::Finished<Dim>(core, value));
    return shape;
  });
}

absl::StatusOr<Expr> Solver::ParseExpr(std::string_view text) {
  Core& core = *root_->core;
  return internal::WithStackRoom([&]() -> absl::StatusOr<Expr> {
    DIMSAT_RETURN_IF_ERROR(ParseText(text, Grammar::kEither, core.code, &core.terms));
    DIMSAT_RETURN_IF_ERROR(internal::DeclareSigned(core));
    return internal::TreeOf(core.code, [&](std::string_view name) {
      return core.terms.symbol(internal::ParsedSymbol(core, name)).domain;
    });
  });
}

bool Solver::Assume(const Predicate& fact) {
  if (fact.IsTrue()) return true;
  Core& core = *root_->core;
  const internal::Fault fault = Access::FaultIn(core, fact);
  const bool usable = fault == internal::Fault::kNone;
  core.prover.Assume(usable ? Access::Read(core, fact) : internal::UnusableFact(fault));
  return usable;
}

std::vector<Predicate> Solver::Conflict() {
  Core& core = *root_->core;
  std::vector<Predicate> conflict;
  for (const internal::Partial& fact :
       Query(core, [&] { return ConflictingAssumptions(core.prover); })) {
    conflict.push_back(Access::Wrap<Predicate>(core, fact));
  }
  return conflict;
}

Verdict Solver::Prove(const Predicate& claim, Witnesses witnesses) {
  Core& core = *root_->core;
  const internal::Fault fault = Access::FaultIn(core, claim);
  Verdict verdict =
      fault == internal::Fault::kNone
          ? Query(core, [&] { return core.prover.Prove(Access::Read(core, claim), witnesses); })
          : Verdict{.reason = std::string(Describe(fault))};
  ++(verdict.outcome == Outcome::kUnknown
         ? core.statistics.undecided
         : core.statistics.decided_by[static_cast<size_t>(verdict.by)]);
  return verdict;
}

bool Solver::Proves(const Predicate& claim) {
  Core& core = *root_->core;
  return internal::IsUsable(core, claim) &&
         Query(core, [&] { return core.prover.Proves(Access::Read(core, claim)); });
}

Explanation Solver::Explain(const Predicate& claim, Witnesses witnesses) {
  Core& core = *root_->core;
  if (!internal::IsUsable(core, claim)) return {Prove(claim)};
  return Query(core,
               [&] { return ExplainVerdict(core.prover, Access::Read(core, claim), witnesses); });
}

Dim Solver::Simplify(const Dim& dim) { return internal::Simplified(*root_->core, dim); }
Predicate Solver::Simplify(const Predicate& predicate) {
  return internal::Simplified(*root_->core, predicate);
}

bool Solver::ProvesWithSmt(const Predicate& claim, SmtAllowance& allowance) {
  Core& core = *root_->core;
  return internal::IsUsable(core, claim) &&
         Query(core, [&] { return core.prover.Proves(Access::Read(core, claim), &allowance); });
}

Dim Solver::SimplifyWithSmt(const Dim& dim, SmtAllowance& allowance) {
  return internal::Simplified(*root_->core, dim, &allowance);
}

Range Solver::Bounds(const Dim& dim) {
  if (const std::optional<int64_t> constant = dim.AsConstant()) return {constant, constant};
  Core& core = *root_->core;
  if (!internal::IsUsable(core, dim)) return {};
  const internal::ValueSet values =
      Query(core, [&] { return core.prover.Bounds(Access::Unpack(dim).term); });
  const auto end = [](internal::Int value) {
    return internal::Fits64(value) ? std::optional(static_cast<int64_t>(value)) : std::nullopt;
  };
  return {end(values.low), end(values.high)};
}

Range Solver::TightBounds(const Dim& dim) {
  if (dim.AsConstant() || Proves(false)) return Bounds(dim);
  const std::optional<int64_t> low = internal::GreatestLowerBound(*this, dim, Bounds(dim).min);
  const std::optional<int64_t> high = internal::GreatestLowerBound(*this, -dim, Bounds(-dim).min);
  return {low, high && *high != INT64_MIN ? std::optional(-*high) : std::nullopt};
}

absl::StatusOr<int64_t> Solver::Evaluate(const Dim& dim, const Binding& binding) {
  if (const std::optional<int64_t> constant = dim.AsConstant()) return *constant;
  return internal::ValueAt(dim, binding);
}

absl::StatusOr<bool> Solver::Evaluate(const Predicate& predicate, const Binding& binding) {
  if (predicate.IsTrue() || predicate.IsFalse()) return predicate.IsTrue();
  DIMSAT_ASSIGN_OR_RETURN(const int64_t value, internal::ValueAt(predicate, binding));
  return value != 0;
}

std::string Solver::ToDot(const Dim& dim) { return internal::Drawn(*root_->core, dim); }
std::string Solver::ToDot(const Predicate& predicate) {
  return internal::Drawn(*root_->core, predicate);
}

Statistics Solver::statistics() const {
  const Core& core = *root_->core;
  Statistics statistics = core.statistics;
  for (size_t i = 0; i < core.rules.size(); ++i) {
    if (core.rules.is_on(i))
      statistics.rule_firings[core.rules[i].text.name] = core.prover.FiringsOf(i);
  }
  statistics.terms = static_cast<int64_t>(core.terms.size());
  return statistics;
}

}  // namespace dimsat
