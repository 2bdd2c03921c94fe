#include "dimsat/formulas.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "api/core.h"
#include "dimsat/status_macros.h"
#include "terms/tape.h"

namespace dimsat {

struct Formulas::Program {
  // Absent if every formula is a constant. Each other formula has two roots: its value, and
  // whether it is defined.
  std::optional<internal::Tape> tape;
  std::vector<std::optional<int64_t>> constants;
  std::vector<size_t> sources;  // For each symbol of the tape, its place among the values.
  std::vector<internal::Int> inputs;
  size_t symbol_count = 0;

  struct Computed {
    std::vector<Computation::Instruction> code;
    Formulas integers;
    std::vector<int64_t> results;
  };
  std::vector<Computed> computed;
  std::vector<int64_t> values;  // Of the symbols and then of those.
};

absl::StatusOr<Formulas> Formulas::Compile(const std::vector<Dim>& symbols,
                                           const std::vector<Dim>& formulas,
                                           const std::vector<ComputedSymbol>& computed) {
  std::vector<Dim> all = symbols;
  std::vector<Program::Computed> steps;
  for (const auto& [symbol, value] : computed) {
    DIMSAT_ASSIGN_OR_RETURN(Formulas integers, Compile(all, value.integers()));
    steps.push_back({{value.code().begin(), value.code().end()},
                     std::move(integers),
                     std::vector<int64_t>(value.integers().size())});
    all.push_back(symbol);
  }
  DIMSAT_ASSIGN_OR_RETURN(Formulas result, Compile(all, formulas));
  result.program_->symbol_count = symbols.size();
  result.program_->computed = std::move(steps);
  result.program_->values.resize(all.size());
  return result;
}

absl::StatusOr<Formulas> Formulas::Compile(const std::vector<Dim>& symbols,
                                           const std::vector<Dim>& formulas) {
  using internal::Access;
  auto program = std::make_unique<Program>();
  program->symbol_count = symbols.size();
  internal::Core* core = nullptr;
  std::vector<internal::Id> roots;
  for (const Dim& formula : formulas) {
    if (core == nullptr) core = Access::CoreOf(formula);
    const internal::Fault fault =
        core != nullptr ? Access::FaultIn(*core, formula) : Access::FaultOf(formula);
    if (fault != internal::Fault::kNone)
      return absl::InvalidArgumentError(std::string(Describe(fault)));
    if (program->constants.emplace_back(formula.AsConstant())) continue;
    roots.push_back(Access::Unpack(formula).term);
    roots.push_back(Access::Unpack(formula).defined);
  }
  if (core == nullptr) return Formulas(std::move(program));

  absl::flat_hash_map<internal::Id, size_t> places;
  for (size_t i = 0; i < symbols.size(); ++i) {
    if (Access::CoreOf(symbols[i]) == core) places.emplace(Access::Unpack(symbols[i]).term, i);
  }
  internal::WithStackRoom([&] { program->tape.emplace(core->terms, roots); });
  for (const internal::Id symbol : program->tape->unknowns()) {
    if (core->terms[symbol].kind == internal::Kind::kCall) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the function '%s' has no evaluator", core->terms.function_of(core->terms[symbol]).name));
    }
    const auto found = places.find(symbol);
    if (found == places.end()) {
      return absl::InvalidArgumentError(
          absl::StrFormat("'%s' has no value", core->terms.symbol(symbol).name));
    }
    program->sources.push_back(found->second);
  }
  program->inputs.resize(program->sources.size());
  return Formulas(std::move(program));
}

Formulas::Formulas(std::unique_ptr<Program> program) : program_(std::move(program)) {}
Formulas::Formulas(const Formulas& other) : program_(std::make_unique<Program>(*other.program_)) {}
Formulas::Formulas(Formulas&& other) noexcept = default;
Formulas::~Formulas() = default;

Formulas& Formulas::operator=(Formulas other) noexcept {
  program_.swap(other.program_);
  return *this;
}

size_t Formulas::symbol_count() const { return program_->symbol_count; }
size_t Formulas::size() const { return program_->constants.size(); }

bool Formulas::Evaluate(std::span<const int64_t> values, std::span<int64_t> results) {
  if (values.size() != symbol_count() || results.size() != size()) return false;
  auto& [tape, constants, sources, inputs, unused, computed, all] = *program_;
  if (!computed.empty()) std::ranges::copy(values, all.begin());
  for (auto& [code, integers, operands] : computed) {
    const bool is_defined = integers.Evaluate(values, operands);
    all[values.size()] = is_defined ? Computation::Evaluate(code, operands).value_or(0) : 0;
    values = std::span(all).first(values.size() + 1);
  }
  for (size_t i = 0; i < sources.size(); ++i) inputs[i] = values[sources[i]];
  if (tape) tape->Run(inputs);
  size_t root = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = constants[i].value_or(kUndefined);
    if (constants[i] || !tape) continue;
    const internal::Int value = tape->result(root++);
    if (tape->result(root++) == 1 && internal::Fits64(value))
      results[i] = static_cast<int64_t>(value);
  }
  return std::find(results.begin(), results.end(), kUndefined) == results.end();
}

}  // namespace dimsat
