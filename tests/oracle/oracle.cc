#include "oracle/oracle.h"

#include <z3++.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace dimsat::oracle {
namespace {

using Wide = __int128;

bool IsNumeral(const std::string& head) { return std::isdigit(head[0]) != 0; }
bool IsTruthValue(const std::string& head) { return head == "True" || head == "False"; }

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) { Advance(); }

  Expression All() {
    Expression whole = Level(0);
    Expect("");
    return whole;
  }

 private:
  std::string Advance() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    size_t length = 0;
    while (length < rest_.size() &&
           (std::isalnum(rest_[length]) != 0 || rest_[length] == '_' || rest_[length] == '.')) {
      ++length;
    }
    if (length == 0 && !rest_.empty())
      length = rest_.starts_with("//") || rest_.substr(1).starts_with('=') ? 2 : 1;
    std::string next(rest_.substr(0, length));
    rest_.remove_prefix(length);
    return std::exchange(token_, std::move(next));
  }

  void Expect(std::string_view token) {
    if (Advance() != token) throw std::invalid_argument("expected " + std::string(token));
  }

  Expression Level(size_t level) {
    static const std::vector<std::set<std::string>> kLevels = {
        {"or"},     {"and"},          {"not"}, {"==", "!=", "<", "<=", ">", ">="},
        {"+", "-"}, {"*", "//", "%"}, {"-"}};
    if (level == kLevels.size()) return Atom();
    const auto is_here = [&] { return kLevels[level].contains(token_); };
    if (level == 2 || level == 6) {
      if (!is_here()) return Level(level + 1);
      return {Advance(), {Level(level)}};
    }
    Expression left = Level(level + 1);
    std::optional<Expression> middle;
    while (is_here()) {
      std::string head = Advance();
      Expression right = Level(level + 1);
      if (middle) {
        left = {"and", {left, {head, {*middle, right}}}};
      } else {
        left = {head, {left, right}};
      }
      if (level == 3) middle = right;
    }
    return left;
  }

  Expression Atom() {
    if (token_.empty()) throw std::invalid_argument("unexpected end");
    Expression atom{Advance()};
    if (atom.head == "(") {
      atom = Level(0);
      Expect(")");
    } else if (token_ == "(") {
      do {
        Advance();
        atom.operands.push_back(Level(0));
      } while (token_ == ",");
      Expect(")");
    }
    return atom;
  }

  std::string_view rest_;
  std::string token_;
};

Wide Floored(Wide a, Wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

std::optional<Wide> Binary(std::string_view head, Wide a, Wide b) {
  if (head == "+") return a + b;
  if (head == "-") return a - b;
  if (head == "*") return a * b;
  if (head == "min") return std::min(a, b);
  if (head == "max") return std::max(a, b);
  if (head == "broadcast") return a == 1 || b == 1 ? a * b : std::max(a, b);
  if (head == "==") return a == b;
  if (head == "!=") return a != b;
  if (head == "<") return a < b;
  if (head == "<=") return a <= b;
  if (head == ">") return a > b;
  if (head == ">=") return a >= b;
  if (b == 0) return std::nullopt;
  if (head == "//") return Floored(a, b);
  if (head == "%") return a - b * Floored(a, b);
  if (head == "ceildiv") return -Floored(-a, b);
  if (head == "truncdiv") return a / b;
  throw std::invalid_argument("unknown operator " + std::string(head));
}

// A literal, or in a rewrite rule the quotient of two integers.
float FactorOf(const Expression& call, const Values& values) {
  if (call.operands.size() == 3) {
    return static_cast<float>(static_cast<double>(Evaluate(call.operands[1], values).value_or(0)) /
                              static_cast<double>(Evaluate(call.operands[2], values).value_or(1)));
  }
  const Expression& factor = call.operands[1];
  return static_cast<float>(factor.head == "-" ? -std::stod(factor.operands[0].head)
                                               : std::stod(factor.head));
}

Wide FunctionValue(Wide argument, const Values& values) {
  const auto given = values.find("f(" + std::to_string(static_cast<int64_t>(argument)) + ")");
  if (given != values.end()) return given->second;
  const Wide choice = values.contains("f") ? values.at("f") : 0;
  return (argument % 11 * (argument % 11 + choice) + choice) % 5;
}

// Every expression is an integer, with the condition under which it is defined.
struct Encoded {
  z3::expr value;
  z3::expr defined;
};

z3::expr FlooredBy(const z3::expr& a, const z3::expr& b) { return z3::ite(b > 0, a / b, -a / -b); }

Encoded EncodeBinary(const std::string& head, const Encoded& left, const Encoded& right) {
  const z3::expr& a = left.value;
  const z3::expr& b = right.value;
  const z3::expr both = left.defined && right.defined;
  const auto count = [&](const z3::expr& test) {
    return z3::ite(test, a.ctx().int_val(1), a.ctx().int_val(0));
  };
  if (head == "and") return {count(a != 0 && b != 0), left.defined && (a == 0 || right.defined)};
  if (head == "or") return {count(a != 0 || b != 0), left.defined && (a != 0 || right.defined)};
  if (head == "+") return {a + b, both};
  if (head == "-") return {a - b, both};
  if (head == "*") return {a * b, both};
  if (head == "min") return {z3::ite(a < b, a, b), both};
  if (head == "max") return {z3::ite(a > b, a, b), both};
  if (head == "broadcast") return {z3::ite(a == 1 || (b != 1 && b > a), b, a), both};
  if (head == "==") return {count(a == b), both};
  if (head == "!=") return {count(a != b), both};
  if (head == "<") return {count(a < b), both};
  if (head == "<=") return {count(a <= b), both};
  if (head == ">") return {count(a > b), both};
  if (head == ">=") return {count(a >= b), both};
  if (head == "//") return {FlooredBy(a, b), both && b != 0};
  if (head == "%") return {z3::ite(b > 0, z3::mod(a, b), -z3::mod(-a, -b)), both && b != 0};
  if (head == "ceildiv") return {-FlooredBy(-a, b), both && b != 0};
  if (head == "truncdiv") return {z3::ite(a >= 0, a / b, -(-a / b)), both && b != 0};
  throw z3::exception("no encoding");
}

Encoded Encode(z3::context& context, const Expression& expression) {
  const std::string& head = expression.head;
  const z3::expr always = context.bool_val(true);
  if (IsTruthValue(head)) return {context.int_val(head == "True" ? 1 : 0), always};
  if (head == "scale32") throw z3::exception("no encoding");
  if (expression.operands.empty()) {
    return {IsNumeral(head) ? context.int_val(head.c_str()) : context.int_const(head.c_str()),
            always};
  }
  std::vector<Encoded> parts;
  for (const Expression& operand : expression.operands) parts.push_back(Encode(context, operand));
  const z3::expr first = parts[0].value;
  if (head == "select") {
    return {z3::ite(first != 0, parts[1].value, parts[2].value),
            parts[0].defined && z3::ite(first != 0, parts[1].defined, parts[2].defined)};
  }
  if (head == "f") {
    return {context.function("f", context.int_sort(), context.int_sort())(first), parts[0].defined};
  }
  if (head == "not") return {1 - first, parts[0].defined};
  if (head == "abs") return {z3::ite(first < 0, -first, first), parts[0].defined};
  if (parts.size() == 1) return {-first, parts[0].defined};
  std::vector<Encoded> folded = {parts[0]};
  for (size_t i = 1; i < parts.size(); ++i)
    folded.push_back(EncodeBinary(head, folded.back(), parts[i]));
  return folded.back();
}

}  // namespace

Expression Parse(std::string_view text) { return Reader(text).All(); }

std::optional<Wide> Evaluate(const Expression& expression, const Values& values) {
  const std::string_view head = expression.head;
  const std::vector<Expression>& operands = expression.operands;
  if (operands.empty()) {
    if (!IsNumeral(expression.head)) {
      return IsTruthValue(expression.head) ? static_cast<int64_t>(head == "True")
                                           : values.at(expression.head);
    }
    Wide number = 0;
    for (const char digit : head) number = number * 10 + (digit - '0');
    return number;
  }
  std::optional<Wide> value = Evaluate(operands[0], values);
  if (!value) return std::nullopt;
  if (head == "select") return Evaluate(operands[*value != 0 ? 1 : 2], values);
  if (head == "and") return *value == 0 ? value : Evaluate(operands[1], values);
  if (head == "or") return *value != 0 ? value : Evaluate(operands[1], values);
  if (head == "f") return FunctionValue(*value, values);
  if (head == "not") return *value == 0;
  if (head == "abs") return std::max(*value, -*value);
  if (head == "scale32")
    return static_cast<Wide>(std::floor(static_cast<float>(*value) * FactorOf(expression, values)));
  if (operands.size() == 1) return -*value;
  for (size_t i = 1; i < operands.size() && value; ++i) {
    const std::optional<Wide> next = Evaluate(operands[i], values);
    value = next ? Binary(head, *value, *next) : std::nullopt;
  }
  return value;
}

void CollectNames(const Expression& expression, std::set<std::string>& names) {
  if (expression.operands.empty() && !IsNumeral(expression.head) &&
      !IsTruthValue(expression.head)) {
    names.insert(expression.head);
  }
  if (expression.head == "f") names.insert("f");
  for (const Expression& operand : expression.operands) CollectNames(operand, names);
}

struct Z3::State {
  z3::context context;
  z3::solver solver{context, z3::solver::simple()};
};

Z3::Z3(unsigned timeout_ms, Engine engine) : state_(std::make_unique<State>()) {
  state_->solver.set("timeout", timeout_ms);
  if (engine == Engine::kBounded) {
    state_->solver.set("arith.solver", 2U);
    state_->solver.set("arith.nl.rounds", 16U);
  }
}
Z3::~Z3() = default;

Z3::Answer Z3::Check(const std::vector<Expression>& conditions) {
  z3::solver& solver = state_->solver;
  z3::check_result result = z3::unknown;
  try {
    std::vector<Encoded> encoded;
    encoded.reserve(conditions.size());
    for (const Expression& condition : conditions)
      encoded.push_back(Encode(state_->context, condition));
    solver.push();
    for (const auto& [value, defined] : encoded) solver.add(defined && value != 0);
    result = solver.check();
    solver.pop();
  } catch (const z3::exception&) {
    solver.reset();
  }
  if (result == z3::unknown) return Answer::kUnknown;
  return result == z3::sat ? Answer::kSatisfiable : Answer::kUnsatisfiable;
}

}  // namespace dimsat::oracle
