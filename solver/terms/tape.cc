#include "terms/tape.h"

#include <algorithm>

namespace dimsat::internal {
namespace {

Int OrOverflowed(Int value) { return InLimit(value) ? value : kOverflowed; }

bool Has(std::span<const Int> values, Int value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

}  // namespace

Int Compute(Kind kind, std::span<const Int> operands) {
  // These three can have a value although an operand has none.
  if (kind == Kind::kSelect && operands[0] != kOverflowed)
    return operands[operands[0] != 0 ? 1 : 2];
  if (kind == Kind::kAnd && Has(operands, 0)) return 0;
  if (kind == Kind::kOr && Has(operands, 1)) return 1;
  if (Has(operands, kOverflowed)) return kOverflowed;

  Int result = 1;
  switch (kind) {
    case Kind::kProduct:
      for (const Int operand : operands) result = SaturatingProduct(result, operand);
      return OrOverflowed(result);
    case Kind::kDiv:
      return operands[1] == 0 ? 0 : FloorQuotient(operands[0], operands[1]);
    case Kind::kMin:
      return *std::min_element(operands.begin(), operands.end());
    case Kind::kMax:
      return *std::max_element(operands.begin(), operands.end());
    case Kind::kBroadcast:
      for (const Int operand : operands) {
        if (operand != 1 && (result == 1 || operand > result)) result = operand;
      }
      return result;
    case Kind::kScale32:
      return OrOverflowed(Scale32Value(operands[0], operands[1], operands[2]));
    case Kind::kNonNegative:
      return operands[0] >= 0 ? 1 : 0;
    case Kind::kZero:
      return operands[0] == 0 ? 1 : 0;
    case Kind::kNonZero:
      return operands[0] != 0 ? 1 : 0;
    default:
      return kind == Kind::kAnd ? 1 : 0;
  }
}

Int EvaluateTerm(const TermStore& terms, Id term, absl::FunctionRef<Int(Id)> value_of_symbol) {
  Tape tape(terms, {&term, 1});
  absl::InlinedVector<Int, 8> values;
  for (const Id symbol : tape.symbols()) values.push_back(value_of_symbol(symbol));
  tape.Run(values);
  return tape.result(0);
}

Tape::Tape(const TermStore& terms, std::span<const Id> roots) {
  constexpr size_t kUsualSize = 48;
  absl::flat_hash_map<Id, uint32_t> compiled(kUsualSize);
  steps_.reserve(kUsualSize);
  inputs_.reserve(kUsualSize);
  roots_.reserve(roots.size());
  for (const Id root : roots) roots_.push_back(Compile(terms, root, compiled));
  values_.resize(steps_.size());
}

uint32_t Tape::Compile(const TermStore& terms, Id id, absl::flat_hash_map<Id, uint32_t>& compiled) {
  if (const auto found = compiled.find(id); found != compiled.end()) return found->second;
  const Term& term = terms[id];
  absl::InlinedVector<uint32_t, 8> operands;
  for (const Id operand : term.operands()) operands.push_back(Compile(terms, operand, compiled));

  Step step{term.constant, static_cast<uint32_t>(inputs_.size()), term.operand_count, term.kind};
  for (size_t i = 0; i < operands.size(); ++i) {
    inputs_.push_back({term.kind == Kind::kSum ? term.coefficients[i] : 1, operands[i]});
  }
  if (term.kind == Kind::kSymbol) {
    step.constant = static_cast<Int>(symbols_.size());
    symbols_.push_back(id);
  }
  if (operands.size() > gathered_.size()) gathered_.resize(std::max<size_t>(operands.size(), 8));
  steps_.push_back(step);
  return compiled[id] = static_cast<uint32_t>(steps_.size() - 1);
}

std::vector<Int> Tape::Constants() const {
  std::vector<Int> constants;
  for (const Step& step : steps_) {
    if (step.kind == Kind::kSum && Magnitude(step.constant) > 1) {
      constants.push_back(Magnitude(step.constant));
    }
  }
  return constants;
}

void Tape::Run(std::span<const Int> symbol_values) {
  for (size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    const std::span<const Input> inputs(inputs_.data() + step.first_input, step.input_count);
    Int value = step.constant;
    if (step.kind == Kind::kSymbol) {
      value = symbol_values[static_cast<size_t>(step.constant)];
    } else if (step.kind == Kind::kSum) {
      for (const Input& input : inputs) {
        const Int product = SaturatingProduct(input.coefficient, values_[input.step]);
        value += product;
        if (!InLimit(product) || !InLimit(value)) {
          value = kOverflowed;
          break;
        }
      }
    } else {
      for (size_t i = 0; i < inputs.size(); ++i) gathered_[i] = values_[inputs[i].step];
      value = Compute(step.kind, {gathered_.data(), inputs.size()});
    }
    values_[index] = value;
  }
}

}  // namespace dimsat::internal
