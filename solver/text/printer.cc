// Chooses the form in which a term is shown: the one that a person would write.
//
// The normal form has only sums of products of atoms, so what people write with `%`, parentheses
// and ceildiv has been multiplied out. The printer finds it again, sum by sum. It factors the sum
// if it can. If not, it takes out each k * (x - d * (x // d)) as k * (x % d), moves the constant
// inside a quotient, min or max where that saves a number, and sorts what is left by its text, so
// that the result does not depend on the order in which symbols were declared.
//
// The normal form of `n * (h % 4 + 1)` is h*n + n - 4*n*(h // 4). That factors into n and
// h + 1 - 4*(h // 4). The second factor has the quotient h // 4, and taking h - 4*(h // 4) away
// removes two summands and adds none, so it is h % 4 and the constant 1. And the normal form of
// `(h - 1) // 2` is (h + 1) // 2 - 1, whose -1 goes back inside as -2.
#include "text/printer.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "terms/normal_form.h"
#include "text/expr_node.h"

namespace dimsat::internal {
namespace {

// One summand as it is written. `body` has no sign or coefficient.
struct Piece {
  Int coefficient;
  Expr body;
};

// What a sum is written as: itself, or the two sides of a comparison with 0.
enum class Use : uint8_t { kValue, kBound, kEquation };

struct Pieces {
  std::vector<Piece> list;
  Int constant = 0;
  Use use = Use::kValue;
};

// By `rank`, and then by text.
template <typename T, typename Body, typename Rank>
void SortByText(std::vector<T>& items, const Body& body, const Rank& rank) {
  if (items.size() < 2) return;
  std::vector<std::tuple<decltype(rank(items[0], "")), std::string, size_t>> keys;
  keys.reserve(items.size());
  for (const T& item : items) {
    std::string text = std::invoke(body, item).ToString();
    const auto place = rank(item, text);
    keys.emplace_back(place, std::move(text), keys.size());
  }
  std::sort(keys.begin(), keys.end());
  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const auto& key : keys) sorted.push_back(std::move(items[std::get<2>(key)]));
  items = std::move(sorted);
}

Expr Chain(Op op, const std::vector<Expr>& operands) {
  Expr chain = operands[0];
  for (size_t i = 1; i < operands.size(); ++i) chain = Written(op, chain, operands[i]);
  return chain;
}

// `left * right`, without parentheses around a product.
Expr Continued(const Expr& left, const Expr& right) {
  if (BindsOf(right) != Binds::kProduct) return Written(Op::kMultiply, left, right);
  return Written(Op::kMultiply, Continued(left, right.operands()[0]), right.operands()[1]);
}

Expr Scaled(Int coefficient, const Expr& body) {
  if (coefficient == 1) return body;
  if (coefficient != -1) return Continued(ExprNode::Number(coefficient), body);
  if (BindsOf(body) != Binds::kProduct) return Written(Op::kNegate, body);
  return Written(Op::kMultiply, Scaled(-1, body.operands()[0]), body.operands()[1]);
}

Expr Product(std::vector<Expr> factors) {
  SortByText(factors, std::identity(), [](const Expr& factor, std::string_view) {
    return -static_cast<int>(BindsOf(factor));
  });
  Expr product = factors[0];
  for (size_t i = 1; i < factors.size(); ++i) product = Continued(product, factors[i]);
  return product;
}

Expr Sum(Pieces pieces) {
  auto& [list, constant, use] = pieces;
  if (list.empty()) return ExprNode::Number(constant);
  SortByText(list, &Piece::body, [](const Piece& piece, std::string_view text) {
    return std::tuple(piece.coefficient < 0, BindsOf(piece.body) < Binds::kProduct,
                      -std::count(text.begin(), text.end(), '*'));
  });
  const bool constant_leads = list[0].coefficient < 0 && constant > 0;
  Expr sum = constant_leads ? ExprNode::Number(std::exchange(constant, 0))
                            : Scaled(list[0].coefficient, list[0].body);
  const auto add = [&](Int sign, const Expr& summand) {
    sum = Written(sign < 0 ? Op::kSubtract : Op::kAdd, sum, summand);
  };
  for (const Piece& piece : std::span(list).subspan(constant_leads ? 0 : 1)) {
    add(piece.coefficient, Scaled(Magnitude(piece.coefficient), piece.body));
  }
  if (constant != 0) add(constant, ExprNode::Number(Magnitude(constant)));
  return sum;
}

class Printer {
 public:
  // A plain printer does no arithmetic, so it cannot overflow.
  Printer(TermStore& terms, bool plain) : terms_(terms), plain_(plain) {}

  Expr Write(Id id) {
    const Term& term = terms_[id];
    const KindInfo& kind = InfoOf(term.kind);
    if (term.kind == Kind::kSum) return Write(Expand(terms_, id));
    if (term.kind == Kind::kProduct) return Product(WriteEach(term.operands()));
    if (term.kind == Kind::kSymbol) {
      const Symbol& symbol = terms_.symbol(id);
      return ExprNode::Make(Op::kName, {}, symbol.domain == Domain::kSigned ? 1 : 0, symbol.name);
    }
    if (term.kind == Kind::kCall) {
      return ExprNode::Make(Op::kCall, WriteEach(term.operands().subspan(1)), 0,
                            terms_.function_of(term).name);
    }
    if (term.is_constant()) return ExprNode::Make(Op::kBoolean, {}, id == kTrue ? 1 : 0);
    if (term.kind >= Kind::kAnd) return Chain(kind.op, WriteEach(PrintedOrder(terms_, id)));
    if (term.is_predicate()) return Comparison(term);
    if (term.kind == Kind::kMin || term.kind == Kind::kMax) return Extremum(term, 0);
    if (kind.arity == kAnyArity) return Unordered(kind.op, WriteEach(term.operands()));
    return ExprNode::Make(kind.op, WriteEach(term.operands()));
  }

 private:
  Expr Comparison(const Term& term) {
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
    Op op = InfoOf(term.kind).op;
    if (ordered && flip) op = strict ? Op::kLess : Op::kLessEqual;
    if (ordered && !flip && strict) op = Op::kGreater;
    if (flip) std::swap(high, low);
    return Written(op, Sum(std::move(high)), Sum(std::move(low)));
  }

  std::vector<Expr> WriteEach(std::span<const Id> ids) {
    std::vector<Expr> parts;
    for (const Id id : ids) parts.push_back(Write(id));
    return parts;
  }

  // Numbers last.
  static Expr Unordered(Op op, std::vector<Expr> operands) {
    SortByText(operands, std::identity(),
               [](const Expr& operand, std::string_view) { return operand.op() == Op::kNumber; });
    return Chain(op, operands);
  }

  Expr Extremum(const Term& term, Int offset) {
    std::vector<Polynomial> operands;
    for (const Id operand : term.operands()) operands.push_back(Expand(terms_, operand) + offset);
    if (!plain_ && term.kind == Kind::kMax && operands.size() == 2 && operands[0] == -operands[1]) {
      return Written(Op::kAbs, Write(operands[operands[0].leads_negative() ? 1 : 0]));
    }
    std::vector<Expr> parts;
    parts.reserve(operands.size());
    for (const Polynomial& operand : operands) parts.push_back(Write(operand));
    return Unordered(InfoOf(term.kind).op, std::move(parts));
  }

  Expr Write(const Polynomial& polynomial) {
    if (!plain_ && polynomial.length() > 1) {
      if (std::optional<Expr> factored = Factored(polynomial)) return *std::move(factored);
    }
    return Sum(Split(polynomial, Use::kValue));
  }

  std::optional<Expr> Factored(const Polynomial& polynomial) {
    const auto is_product = [&](const Summand& summand) {
      return terms_[summand.monomial].kind == Kind::kProduct;
    };
    if (std::none_of(polynomial.summands.begin(), polynomial.summands.end(), is_product)) {
      return std::nullopt;
    }
    const Factors factors = Factorize(terms_, polynomial);
    if (factors.factors.size() < 2) return std::nullopt;
    Int coefficient = factors.coefficient;
    std::vector<Expr> parts;
    for (const Polynomial& factor : factors.factors) {
      const bool takes_sign = coefficient < 0 && factor.length() > 1;
      if (takes_sign) coefficient = -coefficient;
      parts.push_back(Write(takes_sign ? -factor : factor));
    }
    return Sum({{{coefficient, Product(std::move(parts))}}, 0});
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
      return {coefficient, Written(Op::kFloorDiv, Write(dividend), ExprNode::Number(*divisor))};
    }
    if (term.kind == Kind::kDiv && summand.coefficient < 0) {
      const Polynomial dividend = Expand(terms_, term.operand(0));
      if (dividend.leads_negative()) {
        return {-summand.coefficient,
                Written(Op::kCeilDiv, Write(-dividend), Write(term.operand(1)))};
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
    pieces.list.push_back({scale, Written(Op::kMod, Write(dividend), Write(divisor))});
    rest = std::move(reduced);
    return true;
  }

  TermStore& terms_;
  bool plain_;
};

}  // namespace

Expr PrintedForm(TermStore& terms, Id term) {
  const ScratchTerms scratch(terms);
  try {
    return Printer(terms, /*plain=*/false).Write(term);
  } catch (const LimitExceeded&) {
    return Printer(terms, /*plain=*/true).Write(term);
  }
}

std::string Print(TermStore& terms, Id term) {
  if (terms[term].kind == Kind::kSymbol) return terms.symbol(term).name;
  return PrintedForm(terms, term).ToString();
}

Ids PrintedOrder(const TermStore& terms, Id junction) {
  const std::span<const Id> operands = terms[junction].operands();
  Ids ordered(operands.begin(), operands.end());
  std::stable_partition(ordered.begin(), ordered.end(),
                        [&](Id id) { return !terms[id].may_be_undefined; });
  return ordered;
}

}  // namespace dimsat::internal
