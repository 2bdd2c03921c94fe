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

const Pattern* FirstAtom(const Pattern& pattern) {
  if (!pattern.is_arithmetic()) return pattern.operands.empty() ? nullptr : &pattern;
  for (const Pattern& operand : pattern.operands) {
    if (const Pattern* atom = FirstAtom(operand)) return atom;
  }
  return nullptr;
}

// Backtracks through continuations, each of which returns true to stop the search.
class Matcher {
 public:
  using Next = absl::FunctionRef<bool()>;

  explicit Matcher(const EGraph& graph) : graph_(graph), terms_(graph.terms()) {}

  bool Root(const Pattern& pattern, const Term& subject,
            absl::FunctionRef<bool(const Match&, const Site&)> found) {
    if (pattern.is_arithmetic()) return Anchored(*FirstAtom(pattern), subject, found);
    if (!IsVariadic(subject.kind)) return Node(pattern, subject, [&] { return found(match_, {}); });
    for (const Id first : subject.operands()) {
      const bool stop = Any(pattern.operands[0], first, [&] {
        const std::span<const Id> operands = subject.operands();
        return std::any_of(operands.begin(), operands.end(), [&](Id second) {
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
  bool Anchored(const Pattern& anchor, const Term& subject,
                absl::FunctionRef<bool(const Match&, const Site&)> found) {
    const Kind kind = KindMatchedBy(anchor.op);
    for (size_t i = 0; i < (subject.kind == Kind::kSum ? subject.operand_count : 1); ++i) {
      const Summand summand = subject.kind == Kind::kSum
                                  ? Summand{subject.operand(i), subject.coefficients[i]}
                                  : Summand{subject.id, 1};
      for (const Id atom : AtomsOf(terms_, summand.monomial)) {
        if (terms_[atom].kind == kind &&
            Node(anchor, terms_[atom], [&] { return found(match_, {{}, summand, atom}); })) {
          return true;
        }
      }
    }
    return false;
  }

  bool Any(const Pattern& pattern, Id subject, Next next) {
    if (pattern.op == Op::kName) return Variable(pattern, subject, next);
    if (pattern.op == Op::kNumber) {
      return terms_[subject].is_number() && terms_[subject].constant == pattern.value && next();
    }
    if (terms_[subject].is_constant()) return false;
    if (pattern.is_arithmetic()) return Arithmetic(pattern, Expand(terms_, subject), next);
    // The ring of members may grow while `next` runs, so it is read first.
    const Kind kind = KindMatchedBy(pattern.op);
    Ids members;
    Id member = subject;
    for (int seen = 0; seen < kMaxMembersMatched && (seen == 0 || member != subject); ++seen) {
      if (terms_[member].kind == kind && (seen == 0 || !graph_.IsStale(member))) {
        members.push_back(member);
      }
      member = graph_.NextMember(member);
    }
    return std::any_of(members.begin(), members.end(),
                       [&](Id id) { return Node(pattern, terms_[id], next); });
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
    if (!subject.is_predicate()) return InOrder(pattern.operands, subject.operands(), next);
    const Polynomial value = Expand(terms_, subject.operand(0));
    return Arithmetic(pattern.operands[0], value, next) ||
           (subject.kind != Kind::kNonNegative && Arithmetic(pattern.operands[0], -value, next));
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

  // `part`, with its sign, takes one summand, and `rest` the others.
  bool OneSummand(const Pattern& part, Int sign, const Pattern& rest, const Polynomial& subject,
                  Next next) {
    const bool is_variable = part.op == Op::kName;
    if (is_variable && subject.length() < 2) return false;
    for (const auto& [monomial, coefficient] : subject.summands) {
      if (!is_variable && coefficient != sign) continue;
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
  Match match_;
};

}  // namespace

bool ForEachMatch(const EGraph& graph, const Pattern& pattern, Id subject,
                  absl::FunctionRef<bool(const Match&, const Site&)> found) {
  return Matcher(graph).Root(pattern, graph.terms()[subject], found);
}

}  // namespace dimsat::internal
