#include "text/printer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// How tightly a piece of text holds together.
enum class Binds : uint8_t { kOr, kAnd, kComparison, kSum, kQuotient, kProduct, kAtom };

struct Text {
  std::string text;
  Binds binds = Binds::kAtom;

  std::string AtLeast(Binds needed) const {
    return binds < needed ? absl::StrCat("(", text, ")") : text;
  }
};

// One summand as it is written. `body` has no sign or coefficient.
struct Piece {
  Int coefficient;
  Text body;
};

// What a sum is written as: itself, or the two sides of a comparison with 0.
enum class Use : uint8_t { kValue, kBound, kEquation };

struct Pieces {
  std::vector<Piece> list;
  Int constant = 0;
  Use use = Use::kValue;
};

struct Sides {
  std::string left;
  const char* sign;
  std::string right;
};

Text NumberText(Int value) { return {ToDecimal(value), value < 0 ? Binds::kSum : Binds::kAtom}; }

Text Scaled(Int magnitude, const Text& body) {
  if (magnitude == 1) return body;
  return {absl::StrCat(ToDecimal(magnitude), " * ", body.AtLeast(Binds::kProduct)),
          Binds::kProduct};
}

Text Infix(const Text& left, const char* sign, const Text& right) {
  return {absl::StrCat(left.AtLeast(Binds::kQuotient), sign, right.AtLeast(Binds::kAtom)),
          Binds::kQuotient};
}

Text Product(std::vector<Text> factors) {
  if (factors.size() == 1) return factors[0];
  std::sort(factors.begin(), factors.end(), [](const Text& a, const Text& b) {
    return std::tie(b.binds, a.text) < std::tie(a.binds, b.text);
  });
  return {absl::StrJoin(factors, " * ",
                        [](std::string* out, const Text& factor) {
                          out->append(factor.AtLeast(Binds::kProduct));
                        }),
          Binds::kProduct};
}

Text Sum(Pieces pieces) {
  auto& [list, constant, use] = pieces;
  if (list.empty()) return NumberText(constant);
  if (list.size() == 1 && constant == 0 && list[0].coefficient > 0) {
    return Scaled(list[0].coefficient, list[0].body);
  }
  std::sort(list.begin(), list.end(), [](const Piece& a, const Piece& b) {
    const auto key = [](const Piece& piece) {
      const std::string_view text = piece.body.text;
      return std::tuple(piece.coefficient < 0, piece.body.binds < Binds::kProduct,
                        -std::count(text.begin(), text.end(), '*'), text);
    };
    return key(a) < key(b);
  });
  std::string text;
  if (list[0].coefficient < 0 && constant > 0) text = ToDecimal(std::exchange(constant, 0));
  for (const Piece& piece : list) {
    const Text scaled = Scaled(Magnitude(piece.coefficient), piece.body);
    if (!text.empty()) {
      absl::StrAppend(&text, piece.coefficient < 0 ? " - " : " + ",
                      scaled.AtLeast(Binds::kQuotient));
    } else if (piece.coefficient < 0) {
      text = "-" + scaled.AtLeast(Binds::kProduct);
    } else {
      text = scaled.text;
    }
  }
  if (constant != 0) {
    absl::StrAppend(&text, constant < 0 ? " - " : " + ", ToDecimal(Magnitude(constant)));
  }
  return {std::move(text), Binds::kSum};
}

class Printer {
 public:
  // A plain printer does no arithmetic, so it cannot overflow.
  Printer(TermStore& terms, bool plain) : terms_(terms), plain_(plain) {}

  Printer& With(Spelling spelling) {
    spelling_ = spelling;
    return *this;
  }

  std::string Name(const Symbol& symbol) const {
    const bool marked = spelling_ == Spelling::kPortable && symbol.domain == Domain::kSigned;
    return marked ? "signed(" + symbol.name + ")" : symbol.name;
  }

  Text Write(Id id) {
    const Term& term = terms_[id];
    switch (term.kind) {
      case Kind::kSum:
        return Write(Expand(terms_, id));
      case Kind::kSymbol:
        return {Name(terms_.symbol(id))};
      case Kind::kProduct:
        return Product(WriteEach(term.operands()));
      case Kind::kDiv:
        return Infix(Write(term.operand(0)), " // ", Write(term.operand(1)));
      case Kind::kMin:
      case Kind::kMax:
        return Extremum(term, 0);
      case Kind::kBroadcast:
        return Call("broadcast", Sorted(WriteEach(term.operands())));
      case Kind::kSelect:
        return Call("select", WriteEach(term.operands()));
      case Kind::kScale32:
        return Call("scale32", {Write(term.operand(0)), FactorOf(term)});
      case Kind::kAnd:
      case Kind::kOr:
        return Junction(term);
      default: {
        const Sides sides = Comparison(term);
        return {absl::StrCat(sides.left, sides.sign, sides.right), Binds::kComparison};
      }
    }
  }

  Sides Comparison(const Term& term) {
    const bool ordered = term.kind == Kind::kNonNegative;
    Pieces pieces = Split(Expand(terms_, term.operand(0)), ordered ? Use::kBound : Use::kEquation);
    Pieces high;
    Pieces low;
    for (Piece& piece : pieces.list) {
      (piece.coefficient > 0 ? high : low)
          .list.push_back({Magnitude(piece.coefficient), std::move(piece.body)});
    }
    const bool strict = ordered && pieces.constant == -1 && !high.list.empty() && !low.list.empty();
    const bool flip = high.list.size() < low.list.size();
    if (low.list.empty() || (!high.list.empty() && pieces.constant < 0)) {
      low.constant = strict ? 0 : -pieces.constant;
    } else {
      high.constant = pieces.constant;
    }
    Sides sides{Sum(std::move(high)).text,
                term.kind == Kind::kZero ? " == " : " != ", Sum(std::move(low)).text};
    if (ordered && flip) sides.sign = strict ? " < " : " <= ";
    if (ordered && !flip) sides.sign = strict ? " > " : " >= ";
    if (flip) std::swap(sides.left, sides.right);
    return sides;
  }

 private:
  std::vector<Text> WriteEach(std::span<const Id> ids) {
    std::vector<Text> texts;
    for (const Id id : ids) texts.push_back(Write(id));
    return texts;
  }

  // Numbers last.
  static std::vector<Text> Sorted(std::vector<Text> texts) {
    const auto key = [](const Text& text) {
      return std::pair(text.text.find_first_not_of("-0123456789") == std::string::npos,
                       std::string_view(text.text));
    };
    std::sort(texts.begin(), texts.end(),
              [&](const Text& a, const Text& b) { return key(a) < key(b); });
    return texts;
  }

  static Text Call(const char* function, const std::vector<Text>& arguments) {
    const auto append = [](std::string* out, const Text& text) { out->append(text.text); };
    return {absl::StrCat(function, "(", absl::StrJoin(arguments, ", ", append), ")")};
  }

  Text FactorOf(const Term& scale) const {
    std::array<char, 32> digits{};
    const float factor =
        Float32Factor(terms_[scale.operand(1)].constant, terms_[scale.operand(2)].constant);
    return {{digits.data(), std::to_chars(digits.begin(), digits.end(), factor).ptr}};
  }

  Text Junction(const Term& term) {
    if (term.is_constant()) return {term.id == kTrue ? "True" : "False"};
    const bool is_and = term.kind == Kind::kAnd;
    const auto append = [&](std::string* out, Id id) {
      out->append(Write(id).AtLeast(Binds::kComparison));
    };
    return {absl::StrJoin(PrintedOrder(terms_, term.id), is_and ? " and " : " or ", append),
            is_and ? Binds::kAnd : Binds::kOr};
  }

  Text Extremum(const Term& term, Int offset) {
    std::vector<Polynomial> operands;
    for (const Id operand : term.operands()) operands.push_back(Expand(terms_, operand) + offset);
    if (!plain_ && term.kind == Kind::kMax && operands.size() == 2 && operands[0] == -operands[1]) {
      return Call("abs", {Write(operands[operands[0].leads_negative() ? 1 : 0])});
    }
    std::vector<Text> texts;
    texts.reserve(operands.size());
    for (const Polynomial& operand : operands) texts.push_back(Write(operand));
    return Call(term.kind == Kind::kMin ? "min" : "max", Sorted(std::move(texts)));
  }

  Text Write(const Polynomial& polynomial) {
    if (!plain_ && polynomial.length() > 1) {
      if (std::optional<Text> factored = Factored(polynomial)) return *std::move(factored);
    }
    return Sum(Split(polynomial, Use::kValue));
  }

  std::optional<Text> Factored(const Polynomial& polynomial) {
    const auto is_product = [&](const Summand& summand) {
      return terms_[summand.monomial].kind == Kind::kProduct;
    };
    if (std::none_of(polynomial.summands.begin(), polynomial.summands.end(), is_product)) {
      return std::nullopt;
    }
    const Factors factors = Factorize(terms_, polynomial);
    if (factors.factors.size() < 2) return std::nullopt;
    Int coefficient = factors.coefficient;
    std::vector<Text> texts;
    for (const Polynomial& factor : factors.factors) {
      const bool takes_sign = coefficient < 0 && factor.length() > 1;
      if (takes_sign) coefficient = -coefficient;
      texts.push_back(Write(takes_sign ? -factor : factor));
    }
    return Sum({{{coefficient, Product(std::move(texts))}}, 0});
  }

  Pieces Split(Polynomial rest, Use use) {
    Pieces pieces{.use = use};
    while (!plain_ && TakeRemainder(rest, pieces)) {
    }
    pieces.constant = rest.constant;
    for (const Summand& summand : rest.summands) {
      Int kept = 0;
      pieces.list.push_back(plain_ ? Piece{summand.coefficient, Write(summand.monomial)}
                                   : Tidied(summand, use == Use::kValue ? pieces.constant : kept));
    }
    return pieces;
  }

  // Writes a summand, moving `constant` inside it if that reads better.
  Piece Tidied(const Summand& summand, Int& constant) {
    const Term& term = terms_[summand.monomial];
    const bool may_absorb = constant != 0 && Divides(summand.coefficient, constant);
    const Int offset = may_absorb ? constant / summand.coefficient : 0;
    if (const std::optional<Int> divisor = ConstantDivisor(terms_, term.id)) {
      Polynomial dividend = Expand(terms_, term.operand(0));
      Int coefficient = summand.coefficient;
      const bool mirror = coefficient < 0 && (HasNegativeSummand(dividend) || offset < -1) &&
                          (may_absorb || HasNegativeSummand(dividend));
      if (may_absorb && (dividend.constant != 0 || mirror)) {
        dividend.Add(Times(offset, *divisor));
        constant = 0;
      }
      if (mirror) {
        dividend = -dividend + (*divisor - 1);
        coefficient = -coefficient;
      }
      return {coefficient, Infix(Write(dividend), " // ", NumberText(*divisor))};
    }
    if (term.kind == Kind::kDiv && summand.coefficient < 0) {
      const Polynomial dividend = Expand(terms_, term.operand(0));
      if (dividend.leads_negative()) {
        return {-summand.coefficient, Call("ceildiv", {Write(-dividend), Write(term.operand(1))})};
      }
    }
    if (may_absorb && (term.kind == Kind::kMin || term.kind == Kind::kMax) &&
        ShiftTidies(term, offset)) {
      constant = 0;
      return {summand.coefficient, Extremum(term, offset)};
    }
    return {summand.coefficient, Write(term.id)};
  }

  static bool HasNegativeSummand(const Polynomial& polynomial) {
    return std::any_of(polynomial.summands.begin(), polynomial.summands.end(),
                       [](const Summand& summand) { return summand.coefficient < 0; });
  }

  // Whether moving `offset` into min or max leaves no more constants to read.
  bool ShiftTidies(const Term& extremum, Int offset) const {
    int gained = 1;
    for (const Id operand : extremum.operands()) {
      if (terms_[operand].is_number()) continue;
      const Int constant = terms_[operand].kind == Kind::kSum ? terms_[operand].constant : 0;
      gained += (constant != 0 ? 1 : 0) - (constant + offset != 0 ? 1 : 0);
    }
    return gained >= 0;
  }

  // Finds k * (x - d * (x // d)) in `rest`, and writes it as k * (x % d).
  bool TakeRemainder(Polynomial& rest, Pieces& pieces) {
    constexpr size_t kMaxSearched = 32;
    if (rest.summands.size() < 2 || rest.summands.size() > kMaxSearched) return false;
    for (const Summand summand : rest.summands) {
      for (const Id atom : AtomsOf(terms_, summand.monomial)) {
        const Term& quotient = terms_[atom];
        if (quotient.kind != Kind::kDiv) continue;
        const Polynomial dividend = Expand(terms_, quotient.operand(0));
        const Polynomial divisor = Expand(terms_, quotient.operand(1));
        if (TakeRemainder(rest, pieces, atom, dividend, divisor)) return true;
        if (divisor.is_number() && TakeRemainderOfQuotient(rest, pieces, quotient)) return true;
      }
    }
    return false;
  }

  // x // a % b has the quotients x // a and x // (a * b).
  bool TakeRemainderOfQuotient(Polynomial& rest, Pieces& pieces, const Term& outer) {
    const Int outer_divisor = terms_[outer.operand(1)].constant;
    for (const Summand summand : rest.summands) {
      const std::optional<Int> divisor = ConstantDivisor(terms_, summand.monomial);
      if (!divisor || *divisor >= outer_divisor || !Divides(*divisor, outer_divisor)) continue;
      const Polynomial inner =
          MakeDiv(terms_, Expand(terms_, outer.operand(0)), Polynomial::Number(*divisor));
      if (TakeRemainder(rest, pieces, outer.id, inner,
                        Polynomial::Number(outer_divisor / *divisor))) {
        return true;
      }
    }
    return false;
  }

  bool TakeRemainder(Polynomial& rest, Pieces& pieces, Id quotient, Polynomial dividend,
                     const Polynomial& divisor) {
    const Polynomial multiple = Multiply(terms_, divisor, Polynomial::Single(quotient));
    const Summand& first = multiple.summands[0];
    const Int present = rest.CoefficientOf(first.monomial);
    if (present == 0 || !Divides(first.coefficient, present)) return false;
    Int scale = -present / first.coefficient;
    const Polynomial remainder = dividend - multiple;
    Polynomial reduced = rest - remainder * scale;
    if (reduced.summands.size() + remainder.summands.size() != rest.summands.size()) return false;
    const Int compared = Times(-reduced.constant, scale);
    if (pieces.use == Use::kEquation && pieces.list.empty() && reduced.is_number() &&
        divisor.is_number() && Magnitude(scale) == 1 && compared >= 0 &&
        compared < divisor.constant) {
      // (x + 1) % 4 == 1 is x % 4 == 0.
      reduced.constant =
          -FloorRemainder(compared - std::exchange(dividend.constant, 0), divisor.constant);
      scale = 1;
    } else if (pieces.use == Use::kValue && scale < 0 && divisor.is_number() &&
               reduced.constant != 0) {
      // d - 1 - x % d is (-x - 1) % d.
      reduced.Add(Times(scale, divisor.constant - 1));
      dividend = -dividend - 1;
      dividend.constant = FloorRemainder(dividend.constant, divisor.constant);
      scale = -scale;
    }
    pieces.list.push_back({scale, Infix(Write(dividend), " % ", Write(divisor))});
    rest = std::move(reduced);
    return true;
  }

  TermStore& terms_;
  bool plain_;
  Spelling spelling_ = Spelling::kPlain;
};

template <typename Job>
auto WithPrinter(TermStore& terms, const Job& use) {
  const ScratchTerms scratch(terms);
  try {
    return use(Printer(terms, /*plain=*/false));
  } catch (const LimitExceeded&) {
    return use(Printer(terms, /*plain=*/true));
  }
}

}  // namespace

std::string Print(TermStore& terms, Id term, Spelling spelling) {
  return WithPrinter(terms,
                     [&](Printer printer) { return printer.With(spelling).Write(term).text; });
}

std::pair<std::string, std::string> PrintSides(TermStore& terms, Id comparison) {
  Sides sides =
      WithPrinter(terms, [&](Printer printer) { return printer.Comparison(terms[comparison]); });
  return {std::move(sides.left), std::move(sides.right)};
}

Ids PrintedOrder(const TermStore& terms, Id junction) {
  const std::span<const Id> operands = terms[junction].operands();
  Ids ordered(operands.begin(), operands.end());
  std::stable_partition(ordered.begin(), ordered.end(),
                        [&](Id id) { return !terms[id].may_be_undefined; });
  return ordered;
}

}  // namespace dimsat::internal
