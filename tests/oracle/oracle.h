// What expressions mean, written apart from the solver: its own parser, Python's arithmetic, and
// plain Z3.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace dimsat::oracle {

using Values = std::map<std::string, int64_t, std::less<>>;

struct Expression {
  std::string head;  // An operator, a function, a name or a number.
  std::vector<Expression> operands;
};

// Throws std::invalid_argument.
Expression Parse(std::string_view text);

// Conditions are 0 or 1. Empty where Python would divide by zero. `f` is a function of one
// argument, with the values of keys such as `f(3)`; elsewhere the value of the name f chooses among
// some.
std::optional<__int128> Evaluate(const Expression& expression, const Values& values);
inline bool Holds(const Expression& expression, const Values& values) {
  return Evaluate(expression, values) == 1;
}

void CollectNames(const Expression& expression, std::set<std::string>& names);

// Calls `visit` at every binding of `names` to `range`, until it returns false.
template <typename Visit>
bool ForAll(const std::set<std::string>& names, const std::vector<int64_t>& range,
            const Visit& visit) {
  Values values;
  for (const std::string& name : names) values[name] = range[0];
  for (std::vector<size_t> digits(names.size());;) {
    if (!visit(values)) return false;
    auto value = values.begin();
    size_t place = 0;
    for (; place < digits.size(); ++place, ++value) {
      digits[place] = (digits[place] + 1) % range.size();
      value->second = range[digits[place]];
      if (digits[place] != 0) break;
    }
    if (place == digits.size()) return true;
  }
}

class Z3 {
 public:
  enum class Answer : uint8_t { kSatisfiable, kUnsatisfiable, kUnknown };

  // Z3's default engine proves more about products, but on some it never returns.
  enum class Engine : uint8_t { kDefault, kBounded };

  explicit Z3(unsigned timeout_ms, Engine engine = Engine::kBounded);
  ~Z3();

  // Whether some integers make all of `conditions` defined and true. Unknown if there is a scale32.
  Answer Check(const std::vector<Expression>& conditions);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dimsat::oracle
