#include "terms/tape.h"

#include <algorithm>

#include "terms/kind_info.h"

namespace dimsat::internal {

Int Compute(Kind kind, std::span<const Int> operands) {
  const KindInfo& info = InfoOf(kind);
  for (const Int operand : operands) {
    if (operand == kOverflowed && !info.is_lazy) return kOverflowed;
  }
  return info.evaluate(operands);
}

Int EvaluateTerm(const TermStore& terms, Id term, absl::FunctionRef<Int(Id)> value_of_unknown,
                 Binding* calls) {
  Tape tape(terms, {&term, 1});
  absl::InlinedVector<Int, 8> values;
  for (const Id unknown : tape.unknowns()) values.push_back(value_of_unknown(unknown));
  tape.Run(values, calls);
  return tape.result(0);
}

Int EvaluateAt(const TermStore& terms, Id term, const Binding& binding) {
  const auto value_of = [&](Id unknown) -> Int {
    if (terms[unknown].kind == Kind::kCall) return kOverflowed;
    const auto found = binding.find(terms.symbol(unknown).name);
    return found == binding.end() ? kOverflowed : found->second;
  };
  Binding calls = terms.functions().empty() ? Binding() : binding;
  return EvaluateTerm(terms, term, value_of, &calls);
}

Tape::Tape(const TermStore& terms, std::span<const Id> roots) {
  constexpr size_t kUsualSize = 48;
  absl::flat_hash_map<Id, uint32_t> compiled(kUsualSize);
  steps_.reserve(kUsualSize);
  inputs_.reserve(kUsualSize);
  values_.reserve(kUsualSize);
  for (const Id root : roots) roots_.push_back(Compile(terms, root, compiled));
}

uint32_t Tape::Compile(const TermStore& terms, Id id, absl::flat_hash_map<Id, uint32_t>& compiled) {
  const Term& term = terms[id];
  const auto [entry, is_new] = compiled.try_emplace(id, static_cast<uint32_t>(values_.size()));
  const uint32_t output = entry->second;
  if (!is_new) return output;
  values_.push_back(term.constant);
  absl::InlinedVector<uint32_t, 8> operands;
  for (const Id operand : term.operands()) operands.push_back(Compile(terms, operand, compiled));
  if (term.kind == Kind::kSum && Magnitude(term.constant) > 1)
    constants_.push_back(Magnitude(term.constant));
  if (term.is_number()) return output;

  const KindInfo& info = InfoOf(term.kind);
  Step step{.constant = term.constant,
            .evaluate = info.evaluate,
            .first_input = static_cast<uint32_t>(inputs_.size()),
            .input_count = term.operand_count,
            .output = output,
            .kind = term.kind,
            .is_lazy = info.is_lazy};
  for (size_t i = 0; i < operands.size(); ++i) {
    inputs_.push_back({term.kind == Kind::kSum ? term.coefficients[i] : 1, operands[i]});
  }
  const bool is_call = term.kind == Kind::kCall;
  if (is_call && functions_.empty())
    functions_.assign(terms.functions().begin(), terms.functions().end());
  if (term.kind == Kind::kSymbol || (is_call && terms.function_of(term).is_open())) {
    step.constant = static_cast<Int>(unknowns_.size());
    unknowns_.push_back(id);
  }
  if (operands.size() > gathered_.size()) gathered_.resize(std::max<size_t>(operands.size(), 8));
  steps_.push_back(step);
  return output;
}

inline Int Tape::SumAt(const Step& step) const {
  Int sum = step.constant;
  for (const Input& input : std::span(inputs_).subspan(step.first_input, step.input_count)) {
    int64_t small = 0;
    if (MultiplyIn64(input.coefficient, values_[input.value], small)) {
      sum += small;
      continue;
    }
    const Int product = SaturatingProductOfWide(input.coefficient, values_[input.value]);
    sum += product;
    if (!InLimit(product) || !InLimit(sum)) return kOverflowed;
  }
  return OrOverflowed(sum);
}

// The operands are in gathered_.
Int Tape::CallValue(const Step& step, std::span<const Int> values, Binding& calls) {
  const UserFunction& function = *functions_[static_cast<size_t>(gathered_[0])];
  const std::span<const Int> arguments(gathered_.data() + 1, step.input_count - 1);
  if (!std::all_of(arguments.begin(), arguments.end(), InLimit)) return kOverflowed;
  Int value = function.ValueAt(arguments);
  if (value != kOverflowed) return value;
  std::string key = function.KeyOf(arguments);
  if (function.is_open()) {
    const auto found = calls.find(key);
    value = found != calls.end() ? found->second : values[static_cast<size_t>(step.constant)];
  }
  if (!Fits64(value) || !function.values().Contains(value)) {
    lacked_ = std::move(key);
    return kOverflowed;
  }
  calls.emplace(std::move(key), static_cast<int64_t>(value));
  return value;
}

void Tape::Run(std::span<const Int> values, Binding* calls) {
  if (!own_calls_.empty()) own_calls_.clear();
  Int* const gathered = gathered_.data();
  for (const Step& step : steps_) {
    Int& value = values_[step.output];
    if (step.kind == Kind::kSymbol) {
      value = values[static_cast<size_t>(step.constant)];
    } else if (step.kind == Kind::kSum) {
      value = SumAt(step);
    } else {
      bool overflowed = false;
      for (size_t i = 0; i < step.input_count; ++i) {
        gathered[i] = values_[inputs_[step.first_input + i].value];
        overflowed |= gathered[i] == kOverflowed;
      }
      if (step.kind == Kind::kCall) {
        value = CallValue(step, values, calls != nullptr ? *calls : own_calls_);
      } else {
        value =
            overflowed && !step.is_lazy ? kOverflowed : step.evaluate({gathered, step.input_count});
      }
    }
  }
}

}  // namespace dimsat::internal
