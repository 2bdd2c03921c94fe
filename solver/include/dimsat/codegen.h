// What a code generator asks for: what a form costs, and C text. See Solver::Cheapest and ToC.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "dimsat/expr.h"

namespace dimsat {

// What each operation costs. Numbers and symbols are free, and a negative cost counts as 0. The
// default counts operations.
struct Costs {
  int add = 1;  // Also a subtraction, a negation and abs.
  int multiply = 1;
  int divide = 1;  // Any division, or a remainder.
  int divide_by_constant = 1;
  // In place of `multiply` and `divide_by_constant`, for a power of two.
  int shift = 1;
  int compare = 1;  // Also min, max, broadcast, select, and, or and not.
  int call = 1;     // A user's function, or scale32.
};

// Of `expr` as it is written: a part that occurs twice counts twice.
int64_t Cost(const Expr& expr, const Costs& costs = {});

// C text for symbols and functions, by their names, such as {"n", "dims[0]"}.
using CNames = std::map<std::string, std::string, std::less<>>;

struct COptions {
  CNames names = {};
  // If not empty, the name of an `int` that the code sets to 1 where it would have left 64 bits or
  // divided by zero. Its value is then arbitrary, and so are the arguments of any call after that.
  // Operations that are proved safe get no check.
  std::string failure_flag = {};
};

struct CCode {
  // C99 or C++. Its symbols are int64_t, or int32_t if Solver::FitsInt32 allows, and the user's
  // functions return a signed type.
  std::string expression;
  // The definitions of the `static inline` functions that it calls, such as dimsat_floordiv, by
  // name. They need <stdint.h>, and may be repeated in a file.
  std::map<std::string, std::string> helpers;
  // Whether it uses the failure flag.
  bool may_fail = false;
};

}  // namespace dimsat
