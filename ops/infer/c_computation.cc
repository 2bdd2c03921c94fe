#include "infer/c_computation.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

namespace dimsat::internal {
namespace {

struct FloatHelper {
  std::string_view type;
  std::string_view name;
  std::string_view rest;
};

// Each uses only those before it.
constexpr FloatHelper kFloatHelpers[] = {
    // Results pass through a volatile, or the compiler could fuse a product with the next sum.
    {"double", "f64", "(double x) { volatile double kept = x; return kept; }"},
    {"double", "f32", "(double x) { volatile float kept = (float)x; return kept; }"},
    {"double", "min", "(double a, double b) { return b < a ? b : a; }"},
    {"double", "max", "(double a, double b) { return a < b ? b : a; }"},
    {"double", "divide", "(double a, double b) { return b != 0 ? a / b : 0; }"},
    {"int64_t", "to_int", "(double x) { return x > -9e18 && x < 9e18 ? (int64_t)x : 0; }"},
    {"double", "trunc", "(double x) { return (double)dimsat_float_to_int(x); }"},
    {"double", "floor", "(double x) { double t = dimsat_float_trunc(x); return t - (t > x); }"},
    {"double", "ceil", "(double x) { double t = dimsat_float_trunc(x); return t + (t < x); }"},
    {"double", "round", R"((double x) {
  double t = dimsat_float_floor(x);
  return t + (x - t > 0.5 || (x - t == 0.5 && dimsat_float_to_int(t) % 2 != 0));
})"},
    {"double", "f16", R"((double x) {
  double unit = 1.0 / 16777216;
  while (unit < 64 && (x >= 2048 * unit || x <= -2048 * unit)) unit *= 2;
  return dimsat_float_round(x / unit) * unit;
})"},
    {"double", "sqrt", R"((double x) {
  /* One bit at a time, and one more than a double has, to round by. */
  double scale = 1.0 / 4503599627370496.0;
  uint64_t rest, root = 0, bit;
  if (!(x > 0 && x < 1e308)) return 0;
  for (; x >= 4; x /= 4) scale *= 2;
  for (; x < 1; x *= 4) scale /= 2;
  rest = (uint64_t)(x * 9007199254740992.0);
  for (bit = (uint64_t)1 << 53; bit != 0; bit >>= 1, rest <<= 1) {
    if (2 * root + bit <= rest) { rest -= 2 * root + bit; root += bit; }
  }
  return (double)((root + 1) >> 1) * scale;
})"},
};

// Adds only those that `code` needs, since Clang warns of an unused one.
void AddFloatHelpers(std::string code, std::map<std::string, std::string>& helpers) {
  for (size_t place = std::size(kFloatHelpers); place-- > 0;) {
    const FloatHelper& helper = kFloatHelpers[place];
    const std::string name = absl::StrFormat("dimsat_float_%s", helper.name);
    if (!absl::StrContains(code, name + "(")) continue;
    code += helper.rest;
    // Definitions are written in the order of their keys.
    helpers[absl::StrFormat("dimsat_float_%02d", place)] = absl::StrFormat(
        "#ifndef %1$s_DEFINED\n#define %1$s_DEFINED\nstatic inline %2$s %3$s%4$s\n#endif\n",
        absl::AsciiStrToUpper(name), helper.type, name, helper.rest);
  }
}

}  // namespace

std::string ComputationInC(const Computation& value,
                           absl::FunctionRef<std::string(const Dim&)> integer,
                           std::map<std::string, std::string>& helpers) {
  using Step = Computation::Step;
  const auto apply = [](Step step, std::span<const std::string> x) {
    const std::string_view name = step == Step::kDivide ? "divide" : Computation::NameOf(step);
    if (x.size() == 1) return absl::StrFormat("dimsat_float_%s(%s)", name, x[0]);
    if (step >= Step::kDivide) return absl::StrFormat("dimsat_float_%s(%s, %s)", name, x[0], x[1]);
    return absl::StrFormat("dimsat_float_f64(%s %s %s)", x[0], name, x[1]);
  };
  const auto text = value.Fold<std::string>(
      [&](const Dim& dim) { return "(double)(" + integer(dim) + ")"; },
      [](double number) { return absl::StrFormat("%#.17g", number); }, apply);
  std::string code = "dimsat_float_to_int(" + text + ")";
  AddFloatHelpers(code, helpers);
  return code;
}

}  // namespace dimsat::internal
