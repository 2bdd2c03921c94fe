#include "oracle/random_queries.h"

namespace dimsat::oracle {
namespace {

using Texts = std::vector<std::string>;

// True of all integers, or nearly. X, Y and Z are terms; K and L small positive constants.
const Texts& Identities() {
  static const Texts kIdentities = {
      "X // K * K + X % K == X",
      "X // Y * Y <= X",
      "X // K // L == X // (K * L)",
      "X // Y // Z == X // (Y * Z)",
      "(X * Y + Z) // Y == X + Z // Y",
      "(X * Y) % Y == 0",
      "X % (K * L) % K == X % K",
      "X % Y < Y",
      "ceildiv(X, Y) == (X + Y - 1) // Y",
      "X - X // 2 == ceildiv(X, 2)",
      "truncdiv(X, Y) == X // Y",
      "truncdiv(X * Z, Y * Z) == truncdiv(X, Y)",
      "X * Z // (Y * Z) == X // Y",
      "X // K + Y // K <= (X + Y) // K",
      "min(X, Y) + max(X, Y) == X + Y",
      "min(X, Y) * max(X, Y) == X * Y",
      "min(X, Y) // K == min(X // K, Y // K)",
      "max(max(X // K, 1) // L, 1) == max(X // (K * L), 1)",
      "min(min(X, Y) + Z, Y) == min(X + Z, Y)",
      "X - min(X, Y) == max(X - Y, 0)",
      "min(X, Y) * Z <= X * Z",
      "max(min(X, K) - min(Y, K), 0) <= abs(X - Y)",
      "select(X < Y, X, Y) == min(X, Y)",
      "X * X + Y * Y >= 2 * X * Y",
      "broadcast(X, Y) == max(X, Y)",
      "broadcast(X, Y, Z) >= min(X, Y)",
      "X * Y != X * Z or Y == Z",
      "select(Y == 0, X, X % Y) + select(Y == 0, 0, X // Y * Y) == X",
      "scale32(X, 0.5) == X // 2",
      "scale32(X, 0.7) <= X",
      "(X + K - 1) // K * K == X + -X % K",
      "X // K * K == X",
      "X * Y >= X",
  };
  return kIdentities;
}

}  // namespace

std::string RandomQueries::Fill(const std::string& schema, const Texts& terms) {
  const Texts constants = {Pick({"2", "2", "3", "4", "5", "8"}), Pick({"1", "2", "3", "4", "7"})};
  std::string text;
  for (const char c : schema) {
    if (c >= 'X' && c <= 'Z') {
      text += "(" + terms[static_cast<size_t>(c - 'X')] + ")";
    } else {
      text += c == 'K' || c == 'L' ? constants[static_cast<size_t>(c - 'K')] : std::string(1, c);
    }
  }
  return text;
}

std::string RandomQueries::Term(int depth) {
  if (depth == 0 || Below(6) == 0) {
    return Below(4) == 0 ? Pick({"0", "1", "1", "2", "3", "4", "6", "-1", "-2", "16"})
                         : Pick({"a", "a", "b", "b", "c"});
  }
  static const Texts kForms = {
      "X + Y",           "X + Y",           "X - Y",          "X + L",
      "X - L",           "K * X",           "X * Y",          "-X",
      "X // K",          "(X + L) // K",    "X // -K",        "X % K",
      "X // Y",          "X % Y",           "min(X, Y)",      "max(X, Y)",
      "min(X, K)",       "max(X - L, 0)",   "abs(X)",         "ceildiv(X, K)",
      "ceildiv(X, Y)",   "truncdiv(X, K)",  "truncdiv(X, Y)", "broadcast(X, Y)",
      "select(Z, X, Y)", "select(Z, X, Y)", "scale32(X, 1.5)"};
  const std::string form = Pick(kForms);
  return Fill(form, {Term(depth - 1), Term(depth - 1),
                     form.starts_with("select") ? Condition(depth - 1) : ""});
}

std::string RandomQueries::Condition(int depth) {
  if (depth > 0 && Below(4) == 0) {
    const std::string form = Pick({"X and Y", "X or Y", "not X or Y"});
    return Fill(form, {Condition(depth - 1), Condition(depth - 1)});
  }
  const std::string form =
      Pick({"X == Y", "X != Y", "X < Y", "X <= Y", "X >= Y", "X > Y", "X >= 0"});
  return Fill(form, {Term(depth), Term(depth)});
}

std::string RandomQueries::Assumption() {
  if (Below(4) == 0) return Condition(1);
  const std::string form =
      Pick({"X >= L", "X >= 1", "X <= K", "X != 0", "X % K == 0", "X % K == 1", "X % Y == 0",
            "X == K * Y", "X == Y + Z", "X <= Y", "X == Y or X == 1 or Y == 1", "X * Y == X * Z"});
  return Fill(form, {Term(Below(4) == 0 ? 1 : 0), Term(0), Term(0)});
}

Query RandomQueries::Arbitrary() {
  Query query;
  for (const char* name : {"a", "b", "c"}) {
    if (Below(2) == 0) query.signed_names.emplace_back(name);
  }
  for (size_t count = Below(4); count > 0; --count) query.assumptions.push_back(Assumption());
  const int depth = static_cast<int>(Below(3));
  if (Below(3) == 0) {
    query.claim = Condition(depth + 1);
  } else {
    const std::string identity = Pick(Identities());
    query.claim = Fill(identity, {Term(depth), Term(depth / 2), Term(depth / 2)});
  }
  query.expression = Below(4) == 0 ? query.claim : Term(depth + 1);
  return query;
}

Query RandomQueries::AboutShapes() {
  // Assumptions, a claim, and an expression. X is a spatial extent and Y a length.
  static const std::vector<Texts> kFamilies = {
      {"h >= 1", "(X - 1) // K // L + 1 == ceildiv(X, K * L)", "((X - 1) // K + 1 - 1) // L + 1"},
      {"h % (K * L) == 0", "h // K // L * L * K == h", "ceildiv(h, K) * K"},
      {"h >= 1", "X + (K - X % K) % K == ceildiv(X, K) * K", "X + (K - X % K) % K"},
      {"h >= 1 and s >= 1", "(X + s - 1) // s == ceildiv(X, s)", "ceildiv(X, s) - (X - 1) // s"},
      {"s >= 1", "X // s // K == X // (s * K)", "X // s // K"},
      {"s >= 1 and h % s == 0", "n * (h // s) * s == n * h", "n * (h // s) * s"},
      {"s >= 1 and (h * n) % s == 0", "h * n // s * s == h * n", "h * n // s * s"},
      {"n >= 1", "(X + X % 2) // 2 * n == ceildiv(X, 2) * n", "(X + X % 2) // 2"},
      {"n >= 1", "X // 2 + (X + 1) // 2 == X", "X // 2 + (X + 1) // 2"},
      {"n >= 1", "max(min(Y, 64) - min(Y, L), 0) == max(min(Y, 64) - L, 0)",
       "max(min(Y, 64) - min(Y, L), 0)"},
      {"n >= 1", "Y - min(Y, K) == max(Y - K, 0)", "Y - min(Y, K)"},
      {"n >= 1", "Y - max(Y, K) <= 0", "Y - max(Y, K)"},
      {"n >= 1", "min(min(Y, 64) + s, 64) == min(Y + s, 64)", "min(min(Y, 64) + s, 64)"},
      {"n >= 1", "max(max(Y - K, 0) - s, 0) == max(Y - K - s, 0)", "max(max(Y - K, 0) - s, 0)"},
      {"n >= 1", "min(X, Y) * max(X, Y) == X * Y", "min(X, Y) + max(X, Y)"},
      {"n <= h and s <= K", "n * s * min(Y, 8) <= h * K * Y", "min(n, h) * max(s, K)"},
      {"n > 1 and (n == s or n == 1 or s == 1)", "broadcast(n, s) == n", "broadcast(n, s)"},
      {"n >= 1 and s >= 1", "broadcast(n + s, n) == n + s", "broadcast(n + s, n)"},
      {"n >= 1 and n * h == n * s", "h == s", "n * Y == n * X"},
      {"n >= 1", "select(Y < K, Y, K) == min(Y, K)", "select(Y < K, Y, K)"},
      {"n >= 1", "select(Y < K, K, Y) >= K", "select(Y < K, K, Y)"},
      {"n >= 1", "select(Y == 0, 0, Y) == Y", "select(Y == L, L, Y) + select(Y >= 0, 1, s)"},
      {"n >= 1", "select(h > 9, select(h > L, n, s), 0) <= n",
       "select(h > 9, select(h > L, n, s), select(h > 12, s, 3))"},
      {"n >= 1", "select(h > 9, 0, select(h < 12, n, s)) <= n",
       "select(h > 9, select(h == L, n, s), select(h != 12, s, 3))"},
      {"h <= 4096", "scale32(h, 0.5) == h // 2", "scale32(h, 1.5)"},
      {"h <= 16777216", "scale32(h, 2.0) == 2 * h", "scale32(h, 4.0)"},
      {"ceildiv(X, 2) == X // 2", "X % 2 == 0", "ceildiv(n, 2) - n // 2"},
      {"s < K", "(K * n + s) // (K * 2) == n // 2", "(K * n + s) // (K * 2)"},
      {"s < n", "(h * n + s) // n == h", "(h * n + s) // n"},
      {"n >= 1", "min(Y, 64) != Y or Y <= 64", "min(Y, 64) == Y and max(X, 4) == X"},
      {"n >= 1", "min(Y, 64) < K or Y >= K", "min(Y, 64) >= K and max(X, 1) >= 3 and Y >= 1"},
      {"n >= 1", "h * s == 0 or h >= 1", "h * s >= 1 or n * (h - s) >= 0"},
  };
  const Texts& family = kFamilies[Below(kFamilies.size())];
  const std::string filled =
      Fill(family[0] + ";" + family[1] + ";" + family[2],
           {Pick({"h", "h + 2", "(h + 1) // 2", "2 * h"}), Pick({"n", "n + s", "h * n"})});
  const size_t first = filled.find(';');
  const size_t second = filled.rfind(';');
  Query query{{},
              {filled.substr(0, first)},
              filled.substr(first + 1, second - first - 1),
              filled.substr(second + 1)};
  if (Below(4) == 0) query.claim += " + 1";
  return query;
}

Query RandomQueries::AboutIndices() {
  const std::string low = Pick({"n", "n", "n + 2", "4", "(n + 1) // 2"});
  const std::string middle = Pick({"m", "m", "8", "3", "2 * m"});
  Query query;
  // Each is sometimes missing, so that what is tempting is sometimes false.
  for (const char* fact : {"Y >= 1", "Z >= 1", "c < Y", "b < Z"}) {
    if (Below(8) != 0) query.assumptions.push_back(Fill(fact, {"", low, middle}));
  }
  if (Below(8) == 0) query.signed_names.push_back(Pick({"a", "b", "c", "n"}));
  static const Texts kSteps = {"X % Y",
                               "X // Y",
                               "X // Y % Z",
                               "X % (Y * Z)",
                               "X // (Y * Z)",
                               "X % (Y * Z) // Y",
                               "X % (Y * Z) % Y",
                               "(X % (Y * Z) + b) % Y",
                               "X // Y * Y + X % Y",
                               "X // Y % Z * Y + X % Y",
                               "X // (Y * Z) * Z + X // Y % Z",
                               "X // (Y * Z) % K * Z + X // Y % Z",
                               "X - X // Y * Y",
                               "X * Y % Y",
                               "K * X * Y + K * c + b * Y",
                               "X * Y - X - L",
                               "(X - L) // K + L"};
  query.expression = Pick({"a", "a * n + b", "(a * Z + b) * Y + c", "a * Z * Y + b * Y + c"});
  query.expression = Fill(query.expression, {"", low, middle});
  for (size_t count = 1 + Below(2); count > 0; --count) {
    const std::string step = Pick(kSteps);
    query.expression = Fill(step, {query.expression, low, middle});
  }
  return query;
}

}  // namespace dimsat::oracle
