#include "terms/user_function.h"

#include "absl/container/inlined_vector.h"

namespace dimsat::internal {

ValueSet UserFunction::values() const {
  return {range.min ? Int{*range.min} : -kIntLimit, range.max ? Int{*range.max} : kIntLimit};
}

Int UserFunction::ValueAt(std::span<const Int> arguments) const {
  if (is_open()) return kOverflowed;
  absl::InlinedVector<int64_t, 4> narrowed;
  for (const Int argument : arguments) {
    if (!Fits64(argument)) return kOverflowed;
    narrowed.push_back(static_cast<int64_t>(argument));
  }
  const std::optional<int64_t> value = evaluate(narrowed);
  return value && values().Contains(*value) ? *value : kOverflowed;
}

std::string UserFunction::KeyOf(std::span<const Int> arguments) const {
  std::string key = name + "(";
  for (const Int argument : arguments) key.append(ToDecimal(argument)).append(", ");
  return key.replace(key.size() - 2, 2, ")");
}

}  // namespace dimsat::internal
