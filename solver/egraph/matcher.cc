#include "egraph/matcher.h"

#include <algorithm>

#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

constexpr int kMaxMembersMatched = 8;

bool IsVariadic(Kind kind) { return InfoOf(kind).arity == kAnyArity; }

Ids Without(std::span<const Id> operands, Id first, Id second = kNoTerm) {
  Ids rest;
  for (const Id operand : operands) {
    if (operand != first && operand != second) rest.push_back(operand);
  }
  return rest;
}

// Every divisor of `product` but 1 and itself, as far as cheap factoring finds them.
std::vector<Polynomial> ProperDivisors(TermStore& terms, const Polynomial& product) {
  constexpr size_t kMaxDivisors = 256;
  constexpr Int kMaxTrial = 256;
  const Factors factors = Factorize(terms, product);
  const Int content = Magnitude(factors.coefficient);
  std::vector<Polynomial> divisors;
  for (Int trial = 1; trial <= kMaxTrial && trial * trial <= content; ++trial) {
    if (!Divides(trial, content)) continue;
    divisors.push_back(Polynomial::Number(trial));
    if (trial * trial != content) divisors.push_back(Polynomial::Number(content / trial));
  }
  for (const Polynomial& factor : factors.factors) {
    for (size_t i = 0, count = divisors.size(); i < count && divisors.size() < kMaxDivisors; ++i) {
      Polynomial multiple = Multiply(terms, divisors[i], factor);
      if (std::ranges::count(divisors, multiple) == 0) divisors.push_back(std::move(multiple));
    }
  }
  std::erase_if(divisors,
                [&](const Polynomial& d) { return d == Polynomial::Number(1) || d == product; });
  std::reverse(divisors.begin(), divisors.end());
  return divisors;
}

// Backtracks through continuations, each of which returns true to stop the search.
class Matcher {
 public:
  using Next = absl::FunctionRef<bool()>;

  using Found = absl::FunctionRef<bool(const Match&, const Site&)>;

  Matcher(const EGraph& graph, const CompiledRule& rule, Remainders remainders)
      : graph_(graph), terms_(graph.terms()), rule_(rule), remainders_(remainders) {}

  bool Root(const Term& subject, const Partners& partners, Found found) {
    const Pattern& pattern = rule_.pattern;
    if (subject.kind <= Kind::kProduct || pattern.op == Op::kCeilDiv)
      return HasAnchors(subject) && Anchored(0, subject, {}, found);
    if (!IsVariadic(subject.kind)) return Node(pattern, subject, [&] { return found(match_, {}); });
    const std::span<const Id> operands = subject.operands();
    for (size_t place = 0; place < operands.size(); ++place) {
      const Id first = operands[place];
      const bool stop = Any(pattern.operands[0], first, [&] {
        return std::ranges::any_of(
            rule_.origin == RuleOrigin::kUser ? operands : partners.Of(place), [&](Id second) {
              return second != first && Any(pattern.operands[1], second, [&] {
                       return found(match_, {Without(operands, first, second)});
                     });
            });
      });
      if (stop) return true;
    }
    return false;
  }

 private:
  Kind KindOf(const Pattern& anchor) const {
    return IsExpanded(anchor) ? Kind::kDiv : KindMatchedBy(anchor.op);
  }

  // Spares a long sum the search for a second anchor at each match of the first.
  bool HasAnchors(const Term& subject) const {
    constexpr uint32_t kShortSum = 8;
    if (subject.kind != Kind::kSum || subject.operand_count <= kShortSum) return true;
    return std::ranges::all_of(rule_.anchors, [&](const Pattern* anchor) {
      const Kind kind = KindOf(*anchor);
      return std::ranges::any_of(subject.operands(), [&](Id monomial) {
        return std::ranges::any_of(AtomsOf(terms_, monomial),
                                   [&](Id atom) { return terms_[atom].kind == kind; });
      });
    });
  }

  // Matches the anchors from `index` on with atoms of the sum. They need only bind the variables,
  // since the caller looks for the whole left side in the sum.
  bool Anchored(size_t index, const Term& subject, const Site& site, Found found) {
    if (index == rule_.anchors.size()) return found(match_, site);
    const Pattern& anchor = *rule_.anchors[index];
    const Kind kind = KindOf(anchor);
    for (size_t i = 0; i < (subject.kind == Kind::kSum ? subject.operand_count : 1); ++i) {
      const Summand summand = subject.kind == Kind::kSum
                                  ? Summand{subject.operand(i), subject.coefficients[i]}
                                  : Summand{subject.id, 1};
      for (const Id atom : AtomsOf(terms_, summand.monomial)) {
        if (terms_[atom].kind != kind) continue;
        only_binding_ = index > 0;
        const auto next = [&] {
          const bool stop =
              Anchored(index + 1, subject, index == 0 ? Site{{}, summand, atom} : site, found);
          only_binding_ = index > 0;
          return stop;
        };
        if (Node(anchor, terms_[atom], next)) return true;
      }
    }
    return false;
  }

  bool IsExpanded(const Pattern& pattern) const {
    return pattern.op == Op::kCeilDiv ||
           (pattern.op == Op::kMod && remainders_ == Remainders::kExpanded);
  }

  bool IsBound(const Pattern& pattern) const {
    if (pattern.op == Op::kName) return match_[pattern.variable] != kNoTerm;
    return std::ranges::all_of(pattern.operands,
                               [&](const Pattern& operand) { return IsBound(operand); });
  }

  bool Any(const Pattern& pattern, Id subject, Next next) {
    if (pattern.op == Op::kName) return Variable(pattern, subject, next);
    if (pattern.op == Op::kNumber) {
      return terms_[subject].is_number() && terms_[subject].constant == pattern.value && next();
    }
    if (only_binding_ && pattern.is_arithmetic() && IsBound(pattern)) return next();
    if (terms_[subject].is_constant() && !(rule_.is_thorough() && pattern.is_arithmetic()))
      return false;
    const bool is_sum = pattern.is_arithmetic() || IsExpanded(pattern);
    if (is_sum && !rule_.is_thorough()) return Arithmetic(pattern, Expand(terms_, subject), next);
    // The ring of members may grow while `next` runs, so it is read first. A user's sum may match
    // a form that the built-in rules have since replaced.
    const Kind kind = KindMatchedBy(pattern.op);
    const bool takes_any = is_sum && rule_.origin == RuleOrigin::kUser;
    Ids members;
    Id member = subject;
    for (int seen = 0; seen < kMaxMembersMatched && (seen == 0 || member != subject); ++seen) {
      const bool fits = is_sum
                            ? seen == 0
                            : terms_[member].kind == kind && (seen == 0 || !graph_.IsStale(member));
      if (fits || takes_any) members.push_back(member);
      member = graph_.NextMember(member);
    }
    return std::any_of(members.begin(), members.end(), [&](Id id) {
      if (!is_sum) return Node(pattern, terms_[id], next);
      const Polynomial sum = Expand(terms_, id);
      return IsExpanded(pattern) ? AroundQuotient(pattern, sum, {Op::kNumber}, next)
                                 : Arithmetic(pattern, sum, next);
    });
  }

  bool Variable(const Pattern& pattern, Id subject, Next next) {
    if (pattern.is_constant_variable() && !terms_[subject].is_number()) return false;
    Id& bound = match_[pattern.variable];
    if (bound != kNoTerm) return graph_.Find(bound) == graph_.Find(subject) && next();
    bound = subject;
    const bool stop = next();
    bound = kNoTerm;
    return stop;
  }

  bool Node(const Pattern& pattern, const Term& subject, Next next) {
    if (IsVariadic(subject.kind)) return OneAndRest(pattern, subject, next);
    if (IsDivision(pattern.op)) {
      // The divisor first, since the dividend may be split by it.
      return Any(pattern.operands[1], subject.operand(1),
                 [&] { return Any(pattern.operands[0], DividendOf(pattern, subject), next); });
    }
    if (!subject.is_predicate()) return InOrder(pattern.operands, subject.operands(), next);
    const Polynomial value = Expand(terms_, subject.operand(0));
    const auto compared = [&](const Polynomial& side) {
      const Pattern& operand = pattern.operands[0];
      return operand.is_arithmetic() ? Arithmetic(operand, side, next)
                                     : Any(operand, Intern(terms_, side), next);
    };
    return compared(value) || (subject.kind != Kind::kNonNegative && compared(-value));
  }

  // The normal form of ceildiv(x, d) is (x + d - 1) // d for a constant d, and else -(-x // d).
  Id DividendOf(const Pattern& pattern, const Term& division) {
    if (pattern.op != Op::kCeilDiv) return division.operand(0);
    const Polynomial dividend = Expand(terms_, division.operand(0));
    const std::optional<Int> divisor = ConstantDivisor(terms_, division.id);
    return Intern(terms_, divisor ? dividend - (*divisor - 1) : -dividend);
  }

  // `part` is a remainder or a ceildiv that has been multiplied out, and `rest` takes what is left.
  bool AroundQuotient(const Pattern& part, const Polynomial& subject, const Pattern& rest,
                      Next next) {
    for (const Summand& summand : subject.summands) {
      for (const Id atom : AtomsOf(terms_, summand.monomial)) {
        const Term& quotient = terms_[atom];
        if (quotient.kind != Kind::kDiv) continue;
        std::array operands = {Operand(terms_, {DividendOf(part, quotient)}),
                               Operand(terms_, {quotient.operand(1)})};
        Apply(terms_, part.op, operands);
        const Id left_over = Intern(terms_, subject - operands[0].number);
        if (terms_.Contains(left_over, atom)) continue;
        if (Node(part, quotient, [&] { return Any(rest, left_over, next); })) return true;
      }
    }
    return false;
  }

  bool InOrder(std::span<const Pattern> patterns, std::span<const Id> subjects, Next next) {
    if (patterns.empty()) return next();
    return Any(patterns[0], subjects[0],
               [&] { return InOrder(patterns.subspan(1), subjects.subspan(1), next); });
  }

  // Inside a pattern, min(x, y) takes one operand as y and all the others as x.
  bool OneAndRest(const Pattern& pattern, const Term& subject, Next next) {
    const std::span<const Id> operands = subject.operands();
    return std::any_of(operands.begin(), operands.end(), [&](Id one) {
      return Any(pattern.operands[1], one, [&] {
        const Ids rest = Without(operands, one);
        return Any(pattern.operands[0],
                   rest.size() == 1 ? rest[0] : Make(terms_, subject.kind, rest), next);
      });
    });
  }

  bool Pair(const Pattern& first, const Polynomial& part, const Pattern& second,
            const Polynomial& rest, Next next) {
    return Any(first, Intern(terms_, part),
               [&] { return Any(second, Intern(terms_, rest), next); });
  }

  bool Arithmetic(const Pattern& pattern, const Polynomial& subject, Next next) {
    const Pattern& left = pattern.operands[0];
    const Pattern& right = pattern.operands.back();
    if (rule_.is_thorough()) {
      if (const std::optional<bool> stop = Solved(pattern, subject, next)) return *stop;
    }
    if (pattern.op == Op::kNegate) {
      return subject.leads_negative() && Any(left, Intern(terms_, -subject), next);
    }
    if (pattern.op == Op::kMultiply) return Product(left, right, subject, next);
    if (pattern.op == Op::kSubtract) return OneSummand(right, -1, left, subject, next);
    if (right.is_constant_variable()) {
      return subject.constant != 0 && Pair(left, subject - subject.constant, right,
                                           Polynomial::Number(subject.constant), next);
    }
    return OneSummand(left, 1, right, subject, next);
  }

  // A number, or a variable that is bound.
  std::optional<Polynomial> Known(const Pattern& pattern) const {
    if (pattern.op == Op::kNumber) return Polynomial::Number(pattern.value);
    if (pattern.op != Op::kName || !IsBound(pattern)) return std::nullopt;
    return Expand(terms_, match_[pattern.variable]);
  }

  // If `product` has a known factor: its other factor, and `subject` divided by the known one.
  std::optional<std::pair<const Pattern*, LongDivision>> DivideByKnown(const Pattern& product,
                                                                       const Polynomial& subject) {
    for (size_t i = 0; i < 2 && product.op == Op::kMultiply; ++i) {
      const std::optional<Polynomial> factor = Known(product.operands[i]);
      if (factor && !factor->is_zero())
        return std::pair(&product.operands[1 - i], Divide(terms_, subject, *factor));
    }
    return std::nullopt;
  }

  // The further ways in which a thorough rule matches a sum or product: by solving for the part
  // that is not known. Empty if none applies.
  std::optional<bool> Solved(const Pattern& pattern, const Polynomial& subject, Next next) {
    if (pattern.op == Op::kNegate) return std::nullopt;
    const Pattern& left = pattern.operands[0];
    const Pattern& right = pattern.operands[1];
    if (pattern.op == Op::kMultiply) {
      if (const auto known = DivideByKnown(pattern, subject)) {
        return known->second.remainder.is_zero() &&
               Any(*known->first, Intern(terms_, known->second.quotient), next);
      }
      return !subject.is_zero() &&
             std::ranges::any_of(ProperDivisors(terms_, subject), [&](const Polynomial& divisor) {
               return Pair(left, divisor, right, Divide(terms_, subject, divisor).quotient, next);
             });
    }
    const Int sign = pattern.op == Op::kAdd ? 1 : -1;
    if (const std::optional<Polynomial> known = Known(right))
      return Offset(left, subject, *known * sign, 1, next);
    if (const std::optional<Polynomial> known = Known(left))
      return Offset(right, subject, *known, sign, next);
    if (sign < 0) return std::nullopt;
    for (const auto& [part, rest] : {std::pair(&left, &right), std::pair(&right, &left)}) {
      if (IsExpanded(*part)) return AroundQuotient(*part, subject, *rest, next);
      if (const auto known = DivideByKnown(*part, subject)) {
        const auto& [quotient, remainder] = known->second;
        return !quotient.is_zero() && Pair(*known->first, quotient, *rest, remainder, next);
      }
    }
    return std::nullopt;
  }

  // subject == sign * part + offset. So that a rule on `f(i + 1)` does not go on to f(j - 1),
  // f(j - 2) and so on, a variable matches only if that leaves less to write.
  bool Offset(const Pattern& part, const Polynomial& subject, const Polynomial& offset, Int sign,
              Next next) {
    const Polynomial rest = subject - offset;
    if (part.op == Op::kName && !IsBound(part) &&
        (rest.summands.size() > subject.summands.size() ||
         Magnitude(rest.constant) > Magnitude(subject.constant))) {
      return false;
    }
    return Any(part, Intern(terms_, rest * sign), next);
  }

  // `part`, with its sign, takes one summand, and `rest` the others.
  bool OneSummand(const Pattern& part, Int sign, const Pattern& rest, const Polynomial& subject,
                  Next next) {
    const bool is_variable = part.op == Op::kName;
    if (is_variable && subject.length() < 2) return false;
    for (const auto& [monomial, coefficient] : subject.summands) {
      if (!is_variable && coefficient != sign && !(rule_.is_thorough() && part.is_arithmetic()))
        continue;
      const Id taken = Intern(terms_, Polynomial::Single(monomial, coefficient * sign));
      const auto match_rest = [&] {
        return Any(rest, Intern(terms_, subject - Expand(terms_, taken) * sign), next);
      };
      if (Any(part, taken, match_rest)) return true;
    }
    return is_variable && subject.constant != 0 &&
           Pair(part, Polynomial::Number(subject.constant * sign), rest, subject - subject.constant,
                next);
  }

  bool Product(const Pattern& left, const Pattern& right, const Polynomial& subject, Next next) {
    const auto is_product = [&](const Summand& summand) {
      return terms_[summand.monomial].kind == Kind::kProduct;
    };
    if (std::none_of(subject.summands.begin(), subject.summands.end(), is_product)) return false;
    const std::vector<Polynomial> factors = Factorize(terms_, subject).factors;
    return factors.size() > 1 &&
           std::any_of(factors.begin(), factors.end(), [&](const Polynomial& factor) {
             return Pair(left, factor, right, Divide(terms_, subject, factor).quotient, next);
           });
  }

  const EGraph& graph_;
  TermStore& terms_;
  const CompiledRule& rule_;
  Remainders remainders_;
  Match match_;
  bool only_binding_ = false;
};

}  // namespace

bool ForEachMatch(const EGraph& graph, const CompiledRule& rule, Id subject, Remainders remainders,
                  const Partners& partners,
                  absl::FunctionRef<bool(const Match&, const Site&)> found) {
  return Matcher(graph, rule, remainders).Root(graph.terms()[subject], partners, found);
}

}  // namespace dimsat::internal
