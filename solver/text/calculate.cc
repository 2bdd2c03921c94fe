// What the operators of the grammar mean, on the public handles.
#include "dimsat/notation.h"

namespace dimsat::notation {

Dim Calculate(Operator op, std::span<const Dim> operands) {
  const Dim& a = operands.front();
  const Dim& b = operands.back();
  switch (op) {
    case Operator::kNegate:
      return -a;
    case Operator::kAdd:
      return a + b;
    case Operator::kSubtract:
      return a - b;
    case Operator::kMultiply:
      return a * b;
    case Operator::kFloorDiv:
      return FloorDiv(a, b);
    case Operator::kCeilDiv:
      return CeilDiv(a, b);
    case Operator::kTruncDiv:
      return TruncDiv(a, b);
    case Operator::kMod:
      return Mod(a, b);
    case Operator::kMin:
      return Min(a, b);
    case Operator::kMax:
      return Max(a, b);
    case Operator::kAbs:
      return Abs(a);
    case Operator::kBroadcast:
      return Broadcast(a, b);
    case Operator::kScale32:
      // The fraction was made from a float, so this is exact.
      return Scale32(a, static_cast<float>(operands[1].AsConstant().value_or(0)) /
                            static_cast<float>(b.AsConstant().value_or(1)));
    default:
      return Dim::Unknown();
  }
}

Predicate Compare(Operator op, const Dim& a, const Dim& b) {
  switch (op) {
    case Operator::kEqual:
      return a == b;
    case Operator::kNotEqual:
      return a != b;
    case Operator::kLess:
      return a < b;
    case Operator::kLessEqual:
      return a <= b;
    case Operator::kGreater:
      return a > b;
    case Operator::kGreaterEqual:
      return a >= b;
    default:
      return Predicate::Unknown();
  }
}

}  // namespace dimsat::notation
