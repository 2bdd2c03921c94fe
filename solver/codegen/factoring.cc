// A sum P is split as f * Q + R, and Q and R are split in turn, which is Horner's scheme with a
// choice at each step. For i + 8*j + 8*n*k + 16*n*m, f = 8 gives i + 8 * (j + n*k + 2*n*m), and
// then f = n gives i + 8 * (j + n * (k + 2*m)): six operations for eight. Parts are terms, so a
// part that two splits share is one class, and is split once.
#include "codegen/factoring.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "terms/normal_form.h"
#include "text/expr_node.h"

namespace dimsat::internal {
namespace {

constexpr size_t kMaxMembersWritten = 6;
constexpr size_t kMaxSummandsFactored = 48;
// Each sum is split in several ways until there are this many forms, after that in one, and at last
// only in halves.
constexpr size_t kFormsBeforeHaste = 6000;
constexpr size_t kFormsBeforeHalving = 20000;
constexpr size_t kWaysToSplit = 4;
// Each is tried on every sum, so a long input offers only those nearest its root.
constexpr size_t kMaxKnown = 128;

class Factoring {
 public:
  Factoring(const EGraph& graph, std::span<const Id> known, FormGraph& forms)
      : graph_(graph), terms_(graph.terms()), forms_(forms) {
    absl::flat_hash_set<Id> distinct;
    for (auto id = known.rbegin(); id != known.rend() && known_.size() < kMaxKnown; ++id) {
      if (distinct.insert(*id).second) known_.push_back(Expand(terms_, *id));
    }
    std::ranges::reverse(known_);
  }

  // Breadth first, so that haste sets in only far from the root.
  void Run() {
    for (size_t i = forms_.size(); i > 0; --i) Need(forms_[i - 1].owner);
    for (size_t next = 0; next < needed_.size(); ++next) {
      terms_.interruption().Poll();
      for (const Id member : MembersOf(needed_[next])) AddFormsOf(terms_[member]);
    }
  }

 private:
  struct Split {
    Polynomial factor;
    LongDivision division;
    Int promise;
  };

  void Need(Id term) {
    if (seen_.insert(forms_.ClassOf(term)).second) needed_.push_back(forms_.ClassOf(term));
  }

  Ids MembersOf(Id root) const {
    if (terms_[root].is_constant()) return {root};
    Ids members = {root};
    for (Id id = graph_.NextMember(root); id != root; id = graph_.NextMember(id))
      members.push_back(id);
    std::stable_sort(members.begin() + 1, members.end(),
                     [&](Id a, Id b) { return terms_[a].size < terms_[b].size; });
    members.resize(std::min(members.size(), kMaxMembersWritten));
    return members;
  }

  void Add(Id owner, Op op, const Ids& operands, std::optional<Expr> written = std::nullopt) {
    for (const Id operand : operands) Need(operand);
    forms_.Add({owner, op, operands, std::move(written)});
  }

  void Add(Id owner, Op op, const Polynomial& a, const Polynomial& b) {
    Add(owner, op, {Intern(terms_, a), Intern(terms_, b)});
  }

  void AddFormsOf(const Term& term) {
    const KindInfo& kind = InfoOf(term.kind);
    const std::span<const Id> operands = term.operands();
    // Conditions have only the forms that they were given in, and printed in.
    if (term.is_predicate() || InfoOf(kind.op).conditions > 0) return;
    if (term.is_number()) return Add(term.id, Op::kNumber, {}, ExprNode::Number(term.constant));
    if (term.kind == Kind::kSymbol) {
      const Symbol& symbol = terms_.symbol(term.id);
      if (symbol.origin != Origin::kAuxiliary)
        Add(term.id, Op::kName, {}, Expr::Symbol(symbol.name, symbol.domain));
    } else if (term.kind == Kind::kCall) {
      Add(term.id, Op::kCall, {operands.begin() + 1, operands.end()},
          ExprNode::Make(Op::kCall, {}, 0, terms_.function_of(term).name));
    } else if (term.kind <= Kind::kProduct) {
      AddFormsOfSum(term.id, Expand(terms_, term.id));
    } else if (kind.arity == kAnyArity) {
      Add(term.id, kind.op,
          {operands.size() == 2 ? operands[1] : Make(terms_, term.kind, operands.subspan(1)),
           operands[0]});
    } else {
      Add(term.id, kind.op, {operands.begin(), operands.end()});
    }
    if (term.kind > Kind::kSymbol) AddShifts(term.id, Polynomial::Single(term.id));
  }

  void AddFormsOfSum(Id id, const Polynomial& sum) {
    if (sum.length() == 1) return AddFormsOfMonomial(id, sum.summands[0]);
    if (sum.summands.size() > (forms_.size() < kFormsBeforeHalving ? kMaxSummandsFactored : 2)) {
      Polynomial half = sum;
      half.summands.resize(sum.summands.size() / 2, sum.summands[0]);
      return AddSum(id, half, sum - half);
    }
    const size_t ways = forms_.size() < kFormsBeforeHaste ? kWaysToSplit : 1;
    std::vector<Split> splits = SplitsOf(sum);
    std::stable_sort(splits.begin(), splits.end(),
                     [](const Split& a, const Split& b) { return a.promise > b.promise; });
    for (size_t i = 0; i < splits.size(); ++i) {
      const auto& [factor, division, promise] = splits[i];
      if (division.remainder.is_zero()) {
        AddProduct(id, factor, division.quotient);
      } else if (i < ways) {
        AddSum(id, sum - division.remainder, division.remainder);
      }
    }
    // Which summand is added last decides what the partial sums are.
    if (sum.constant != 0) AddSum(id, sum - sum.constant, Polynomial::Number(sum.constant));
    const size_t peeled = sum.length() <= 3 && ways > 1 ? sum.summands.size()
                          : splits.empty()              ? 1
                                                        : 0;
    for (size_t i = 1; i <= peeled; ++i) {
      const auto [monomial, coefficient] = sum.summands[sum.summands.size() - i];
      const Polynomial last = Polynomial::Single(monomial, coefficient);
      AddSum(id, sum - last, last);
    }
    if (ways > 1) AddKnownParts(id, sum);
    AddShifts(id, sum);
  }

  // Which factor is multiplied last decides what the partial products are.
  void AddFormsOfMonomial(Id id, const Summand& only) {
    constexpr size_t kMaxPermuted = 6;
    const Polynomial whole = Polynomial::Single(only.monomial, only.coefficient);
    if (only.coefficient == -1) {
      Add(id, Op::kNegate, {only.monomial});
    } else if (only.coefficient != 1) {
      AddProduct(id, Polynomial::Number(only.coefficient), Polynomial::Single(only.monomial));
    }
    const std::span<const Id> atoms = AtomsOf(terms_, only.monomial);
    for (const Id atom : atoms.last(atoms.size() == 1              ? 0
                                    : atoms.size() <= kMaxPermuted ? atoms.size()
                                                                   : 1)) {
      AddProduct(id, Polynomial::Single(atom),
                 Divide(terms_, whole, Polynomial::Single(atom)).quotient);
    }
    AddShifts(id, whole);
  }

  // The normal form moves constants out of quotients, min and max, and may so make x + 3 of x - 1.
  // These forms move them back.
  void AddShifts(Id id, const Polynomial& sum) {
    size_t shifts = 0;
    for (const Polynomial& known : known_) {
      if (known.summands != sum.summands || known.constant == sum.constant) continue;
      if (++shifts > kWaysToSplit) break;
      AddSum(id, known, sum - known);
    }
    if (sum.summands.size() != 1 || sum.summands[0].coefficient != 1) return;
    const Term& atom = terms_[sum.summands[0].monomial];
    if (const std::optional<Int> divisor = ConstantDivisor(terms_, atom.id)) {
      const Polynomial dividend = Expand(terms_, atom.operand(0)) + Times(sum.constant, *divisor);
      if (sum.constant != 0) Add(id, Op::kFloorDiv, dividend, Polynomial::Number(*divisor));
      if (sum.constant == 0 && dividend.constant > 0) AddSum(id, sum - 1, Polynomial::Number(1));
    } else if ((atom.kind == Kind::kMin || atom.kind == Kind::kMax) && atom.operand_count == 2 &&
               sum.constant != 0) {
      Add(id, InfoOf(atom.kind).op, Expand(terms_, atom.operand(1)) + sum.constant,
          Expand(terms_, atom.operand(0)) + sum.constant);
    }
  }

  // The longest sums that have a form and lie within this one.
  void AddKnownParts(Id id, const Polynomial& sum) {
    size_t found = 0;
    for (auto known = known_.rbegin(); known != known_.rend() && found < 2; ++known) {
      if (known->length() < 2 || known->summands.size() >= sum.summands.size()) continue;
      for (const Int sign : {1, -1}) {
        const auto is_there = [&](const Summand& part) {
          return sum.CoefficientOf(part.monomial) == sign * part.coefficient;
        };
        if (!std::ranges::all_of(known->summands, is_there)) continue;
        const Polynomial rest = sum - *known * sign;
        if (sign > 0) AddSum(id, *known, rest);
        if (sign < 0) Add(id, Op::kSubtract, rest, *known);
        ++found;
      }
    }
  }

  void AddProduct(Id id, const Polynomial& factor, const Polynomial& rest) {
    const bool factor_leads = factor.is_number();
    Add(id, Op::kMultiply, factor_leads ? factor : rest, factor_leads ? rest : factor);
  }

  void AddSum(Id id, const Polynomial& a, const Polynomial& b) {
    const auto is_negative = [](const Summand& summand) { return summand.coefficient < 0; };
    const auto subtracts = [&](const Polynomial& part) {
      return part.is_number() ? part.constant < 0 : std::ranges::any_of(part.summands, is_negative);
    };
    if (subtracts(b)) Add(id, Op::kSubtract, a, -b);
    if (subtracts(a)) Add(id, Op::kSubtract, b, -a);
    const auto is_all_negative = [&](const Polynomial& part) {
      return part.constant <= 0 && std::ranges::all_of(part.summands, is_negative);
    };
    if (!is_all_negative(a) && !is_all_negative(b)) Add(id, Op::kAdd, a, b);
  }

  std::vector<Split> SplitsOf(const Polynomial& sum) {
    std::vector<Split> splits;
    std::vector<Polynomial> tried;
    const auto attempt = [&](const Polynomial& factor, const auto& divide) {
      if (factor == sum || factor == Polynomial::Number(1) || std::ranges::count(tried, factor) > 0)
        return;
      tried.push_back(factor);
      LongDivision division = divide();
      const auto shorter =
          static_cast<Int>(sum.length()) - division.quotient.length() - division.remainder.length();
      if (shorter < 0 || (shorter == 0 && division.quotient.length() < 2) ||
          division.quotient.is_zero())
        return;
      // Roughly the operations saved.
      Int promise = 3 * shorter + 2 * (static_cast<Int>(division.quotient.length()) - 1);
      if (factor.is_number()) {
        promise +=
            std::ranges::count_if(division.quotient.summands,
                                  [](const Summand& s) { return Magnitude(s.coefficient) != 1; }) *
                -2 +
            1;
      }
      splits.push_back({factor, std::move(division), promise});
    };
    const auto by_division = [&](const Polynomial& factor) {
      attempt(factor, [&] { return Divide(terms_, sum, factor); });
    };
    by_division(Polynomial::Number(Gcd(sum.Content(), sum.constant)));
    for (const Summand& summand : sum.summands) {
      by_division(Polynomial::Number(Magnitude(summand.coefficient)));
      for (const Id atom : AtomsOf(terms_, summand.monomial)) {
        const Polynomial factor = Polynomial::Single(atom);
        if (std::ranges::count(tried, factor) > 0) continue;
        by_division(factor);
        if (const Int offset = OffsetFor(sum, factor); offset != 0) by_division(factor + offset);
      }
    }
    if (terms_[Intern(terms_, sum)].is_nonlinear) {
      for (const Polynomial& factor : Factorize(terms_, sum).factors) by_division(factor);
    }
    for (const Polynomial& known : known_) {
      if (known.length() >= 2 && known.length() <= 4 && known.length() <= sum.length())
        by_division(known);
    }
    return splits;
  }

  // The t for which `atom + t` is likely to be a factor of much of `sum`, or 0.
  Int OffsetFor(const Polynomial& sum, const Polynomial& atom) {
    const auto [quotient, remainder] = Divide(terms_, sum, atom);
    for (const auto& [monomial, coefficient] : quotient.summands) {
      const Int alone = remainder.CoefficientOf(monomial);
      if (alone != 0 && Divides(coefficient, alone)) return alone / coefficient;
    }
    return 0;
  }

  const EGraph& graph_;
  TermStore& terms_;
  FormGraph& forms_;
  std::vector<Polynomial> known_;
  std::vector<Id> needed_;
  absl::flat_hash_set<Id> seen_;
};

}  // namespace

void AddForms(const EGraph& graph, std::span<const Id> known, FormGraph& forms) {
  Factoring(graph, known, forms).Run();
}

}  // namespace dimsat::internal
