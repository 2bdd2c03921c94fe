#include "signature/environment.h"

#include <algorithm>
#include <array>
#include <utility>

#include "shapes/elementwise.h"

namespace dimsat::internal {
namespace {

constexpr std::array<std::pair<std::string_view, BinaryOp>, 14> kOperators = {{
    {"+", BinaryOp::kAdd},
    {"-", BinaryOp::kSub},
    {"*", BinaryOp::kMul},
    {"//", BinaryOp::kFloorDiv},
    {"%", BinaryOp::kMod},
    {"truncdiv", BinaryOp::kDiv},
    {"min", BinaryOp::kMin},
    {"max", BinaryOp::kMax},
    {"==", BinaryOp::kEqual},
    {"!=", BinaryOp::kNotEqual},
    {"<", BinaryOp::kLess},
    {"<=", BinaryOp::kLessEqual},
    {">", BinaryOp::kGreater},
    {">=", BinaryOp::kGreaterEqual},
}};

Element ApplyOperator(std::string_view name, const Dim& a, const Dim& b) {
  if (name == "broadcast") return Broadcast(a, b);
  if (name == "ceildiv") return CeilDiv(a, b);
  const auto found = std::find_if(kOperators.begin(), kOperators.end(),
                                  [&](const auto& entry) { return entry.first == name; });
  return found != kOperators.end() ? IntegerBinary(found->second, a, b) : Element();
}

bool IsLogical(const Expression& e) {
  return e.Is("compare") || e.Is("and") || e.Is("or") || e.Is("not");
}

}  // namespace

Dim Environment::Integer(const Expression& e) {
  const int operand = static_cast<int>(e.number);
  switch (e.kind) {
    case Expression::Kind::kNumber:
      return e.number;
    case Expression::Kind::kName:
      return List(e).value_or(Shape())[0];
    case Expression::Kind::kAttribute:
      if (!e.arguments.empty() && !op_.node().Int(e.text)) return Integer(e.arguments[0]);
      return op_.Int(e.text);
    case Expression::Kind::kOperand:
      if (!e.arguments.empty() && !op_.Has(operand)) return Integer(e.arguments[0]);
      return op_.Integer(operand);
    case Expression::Kind::kCall:
      return Call(e);
    default:
      return NoDim();
  }
}

std::optional<Shape> Environment::List(const Expression& e) {
  if (e.kind == Expression::Kind::kAttribute) return Shape(op_.Ints(e.text));
  if (e.kind == Expression::Kind::kOperand) return op_.Integers(static_cast<int>(e.number));
  const auto found = names_.find(e.text);
  return found != names_.end() ? std::optional(found->second) : std::nullopt;
}

Dim Environment::Index(const Expression& list, const Expression& index) {
  const bool absent = list.kind == Expression::Kind::kAttribute
                          ? op_.Ints(list.text).empty()
                          : !op_.Has(static_cast<int>(list.number));
  if (absent && !list.arguments.empty()) return Integer(list.arguments[0]);
  const std::optional<Shape> all = List(list);
  const std::optional<int64_t> place = op_.Simplify(Integer(index)).AsConstant();
  return all && place ? (*all)[op_.Axis(*place, all->rank())] : NoDim();
}

Dim Environment::Call(const Expression& e) {
  const std::vector<Expression>& arguments = e.arguments;
  if (IsLogical(e)) return Select(Truth(e), 1, 0);
  if (e.Is("opset")) return op_.opset();
  if (e.Is("abs")) return Abs(Integer(arguments[0]));
  if (e.Is("[]")) return Index(arguments[0], arguments[1]);
  if (e.Is("has")) {
    const Expression& what = arguments[0];
    const bool has = what.kind == Expression::Kind::kAttribute
                         ? op_.node().Find(what.text) != nullptr
                         : op_.Has(static_cast<int>(std::min(what.number, kMaxOperands)));
    return has ? 1 : 0;
  }
  if (e.Is("numel") || e.Is("rank")) {
    const std::optional<Shape> list = List(arguments[0]);
    return !list ? NoDim() : e.Is("rank") ? list->rank() : list->Product();
  }
  if (e.Is("select")) {
    const Predicate condition = Truth(arguments[0]);
    if (const std::optional<bool> known = op_.Decide(condition)) {
      return Integer(arguments[*known ? 1 : 2]);
    }
    const Dim if_true = Integer(arguments[1]);
    return Select(condition, if_true, Integer(arguments[2]));
  }
  Dim result = Integer(arguments[0]);
  for (size_t i = 1; i < arguments.size(); ++i) {
    result = ApplyOperator(e.text, result, Integer(arguments[i])).dim().value_or(NoDim());
  }
  return result;
}

std::string_view Environment::Text(const Expression& e) const {
  if (e.kind != Expression::Kind::kAttribute) return e.text;
  return op_.String(e.text, e.arguments.empty() ? "" : Text(e.arguments[0]));
}

Predicate Environment::Compare(const Expression& left, std::string_view relation,
                               const Expression& right) {
  const bool text =
      left.kind == Expression::Kind::kString || right.kind == Expression::Kind::kString;
  const Dim a = text ? Text(left).compare(Text(right)) : Integer(left);
  return ApplyOperator(relation, a, text ? 0 : Integer(right)).truth().value_or(NoDim() == 0);
}

Predicate Environment::Truth(const Expression& e) {
  if (!IsLogical(e)) return Integer(e) != 0;
  const std::vector<Expression>& arguments = e.arguments;
  if (e.Is("compare")) {
    Predicate all = true;
    for (size_t i = 1; i + 1 < arguments.size(); i += 2) {
      all = all && Compare(arguments[i - 1], arguments[i].text, arguments[i + 1]);
    }
    return all;
  }
  Predicate first = Truth(arguments[0]);
  if (e.Is("not")) return !first;
  // The second half may read an operand or an attribute that the first has found missing.
  if (e.Is("and") ? first.IsFalse() : first.IsTrue()) return first;
  return e.Is("and") ? first && Truth(arguments[1]) : first || Truth(arguments[1]);
}

DType Environment::Type(const std::vector<Expression>& sources, DType fallback) {
  for (const Expression& source : sources) {
    if (source.kind == Expression::Kind::kOperand) {
      if (op_.Has(static_cast<int>(source.number)))
        return op_.Type(static_cast<int>(source.number));
      continue;
    }
    const DType dtype = source.kind == Expression::Kind::kAttribute
                            ? op_.TypeAttribute(source.text)
                            : DTypeNamed(source.text).value_or(DType::kUnknown);
    if (dtype != DType::kUnknown) return dtype;
  }
  return sources.empty() ? fallback : DType::kUnknown;
}

}  // namespace dimsat::internal
