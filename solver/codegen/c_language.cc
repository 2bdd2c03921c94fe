#include "codegen/c_language.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace dimsat::internal {
namespace {

struct CArithmetic {
  Op op;
  std::string_view fails;
  std::string_view body;
};

constexpr std::string_view kQuotientFails = "b == 0 || (b == -1 && a == INT64_MIN)";

constexpr CArithmetic kCArithmetic[] = {
    {Op::kNegate, "a == INT64_MIN", "return -a;"},
    {Op::kAbs, "a == INT64_MIN", "return a < 0 ? -a : a;"},
    {Op::kAdd, "b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b", "return a + b;"},
    {Op::kSubtract, "b > 0 ? a < INT64_MIN + b : a > INT64_MAX + b", "return a - b;"},
    {Op::kMultiply,
     "a > 0 ? (b > 0 ? a > INT64_MAX / b : b < INT64_MIN / a)\n"
     "            : (b > 0 ? a < INT64_MIN / b : a != 0 && b < INT64_MAX / a)",
     "return a * b;"},
    {Op::kFloorDiv, kQuotientFails, "return a / b - (a % b != 0 && (a < 0) != (b < 0));"},
    {Op::kCeilDiv, kQuotientFails, "return a / b + (a % b != 0 && (a < 0) == (b < 0));"},
    {Op::kTruncDiv, kQuotientFails, "return a / b;"},
    {Op::kMod, "b == 0",
     "int64_t r = b == -1 ? 0 : a % b; return r != 0 && (r < 0) != (b < 0) ? r + b : r;"},
};

CArithmetic ArithmeticOf(Op op) {
  const auto* found = std::ranges::find(kCArithmetic, op, &CArithmetic::op);
  if (found != std::end(kCArithmetic)) return *found;
  const KindInfo* kind = InfoOf(op).kind;
  return kind != nullptr ? CArithmetic{op, kind->c_fails, kind->c_body} : CArithmetic{op, "", ""};
}

}  // namespace

bool IsReservedInC(std::string_view name) {
  constexpr std::string_view kWords =
      " alignas alignof and_eq asm auto bitand bitor bool case catch char co_await co_return"
      " co_yield compl concept const const_cast consteval constexpr constinit decltype default"
      " delete do double dynamic_cast enum explicit export extern false float friend goto inline"
      " int linux long mutable namespace new noexcept not_eq NULL nullptr operator or_eq private"
      " protected public register reinterpret_cast requires restrict short signed sizeof static"
      " static_assert static_cast struct switch template this thread_local throw true typedef"
      " typeid typename typeof typeof_unqual union unix unsigned using virtual void volatile xor"
      " xor_eq ";
  const auto starts_with_any = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
  };
  if (name.ends_with("_MIN") || name.ends_with("_MAX") || name.ends_with("_WIDTH")) {
    if (starts_with_any({"INT", "UINT", "SIZE_", "PTRDIFF_", "WCHAR_", "WINT_", "SIG_ATOMIC_"}))
      return true;
  }
  return kWords.find(" " + std::string(name) + " ") != kWords.npos ||
         starts_with_any({"__", "dimsat_", "DIMSAT_"}) ||
         (name.size() > 1 && name[0] == '_' && absl::ascii_isupper(name[1])) ||
         (name.ends_with("_t") && starts_with_any({"int", "uint", "char", "wchar"}));
}

bool CanFailInC(Op op) { return !ArithmeticOf(op).fails.empty(); }

CHelper HelperFor(Op op, bool is_checked) {
  const OperatorInfo& info = InfoOf(op);
  const CArithmetic arithmetic = ArithmeticOf(op);
  const bool has_factor = info.kind != nullptr && info.kind->has_factor;
  std::string parameters = "int64_t a";
  for (size_t i = 1; i < info.arity - (has_factor ? 2 : 0); ++i) {
    absl::StrAppendFormat(&parameters, ", int64_t %c", 'a' + static_cast<int>(i));
  }
  absl::StrAppend(&parameters, has_factor ? ", float factor" : "",
                  is_checked ? ", int *failed" : "");
  const std::string name = absl::StrFormat("dimsat_%s%s", is_checked ? "checked_" : "", info.name);
  const std::string check =
      is_checked ? absl::StrFormat("  if (%s) { *failed = 1; return 0; }\n", arithmetic.fails) : "";
  return {name,
          absl::StrFormat("#ifndef %1$s_DEFINED\n#define %1$s_DEFINED\n"
                          "static inline int64_t %2$s(%3$s) {\n%4$s  %5$s\n}\n#endif\n",
                          absl::AsciiStrToUpper(name), name, parameters, check, arithmetic.body)};
}

}  // namespace dimsat::internal
