// The cheapest form of an expression, in four steps.
//
// 1. Each part of the input enters the e-graph, operands first, and is saturated with the rules for
//    indices. Its own form stays in its class, so the input is always one of the answers.
// 2. The readable form enters too.
// 3. Each class gets more forms by factoring.
// 4. The cheapest choice is extracted, and checked. What is not proved safe is banned, and the
//    choice is made again.
#include "codegen/cheapest.h"

#include <unordered_map>

#include "codegen/factoring.h"
#include "codegen/safety.h"
#include "text/expr_node.h"
#include "text/printer.h"
#include "text/syntax.h"

namespace dimsat::internal {
namespace {

bool IsLazy(Op op) { return op == Op::kSelect || op == Op::kAnd || op == Op::kOr; }

class FormSearch {
 public:
  FormSearch(Prover& prover, const Costs& costs)
      : prover_(prover), graph_(prover.facts().graph()), terms_(graph_.terms()), costs_(costs) {}

  Expr Run(const Expr& expr) {
    const std::optional<Expr> readable = Readable(expr);
    const Prover::Supposing defined(prover_, whole_(expr).defined, /*always=*/true);
    const Id root = Enter(expr, /*is_given=*/true);
    if (readable) {
      graph_.Merge(Enter(*readable, /*is_given=*/false), root, kByCongruence);
      prover_.facts().Settle();
    }
    if (graph_.contradictory()) return expr;

    // Classes are settled only now.
    FormGraph forms(graph_, costs_);
    std::vector<Id> sums;
    for (Form& form : entered_) {
      if (!terms_[form.owner].is_predicate() && !terms_[forms.ClassOf(form.owner)].is_constant()) {
        sums.push_back(forms.ClassOf(form.owner));
      }
      forms.Add(std::move(form));
    }
    const Id owner = forms.ClassOf(root);
    AddForms(graph_, sums, forms);
    Safety safety(prover_, forms);
    for (int attempt = 0; attempt < 2; ++attempt) {
      for (int64_t steps = 0; steps < kStepsPerAttempt;) {
        steps += forms.Choose() + static_cast<int64_t>(forms.size());
        if (!forms.ChoiceOf({owner})) return expr;
        if (safety.Check(owner)) return forms.Write({owner});
      }
      safety.BanUntried();
    }
    return expr;
  }

 private:
  static constexpr int64_t kStepsPerAttempt = 10'000'000;

  // What Simplify makes of it, unless that is far longer.
  std::optional<Expr> Readable(const Expr& expr) try {
    Expr readable = PrintedForm(terms_, prover_.Simplify(Lower(terms_, expr)).term);
    const bool is_short =
        readable.ok() && ExprNode::Of(readable).size <= 2 * ExprNode::Of(expr).size;
    return is_short ? std::optional(readable) : std::nullopt;
  } catch (const LimitExceeded&) {
    return std::nullopt;
  }

  Id Enter(const Expr& expr, bool is_given) {
    if (const auto found = terms_of_.find(expr); found != terms_of_.end()) return found->second;
    // What a lazy operator may skip is no measure of what is safe, so it stays as it is.
    const bool is_whole = expr.operands().empty() || (is_given && IsLazy(expr.op()));
    Form form{.op = expr.op(), .written = expr, .is_given = is_given};
    if (is_whole) {
      form.owner = whole_(expr).Finish(terms_).term;
    } else {
      for (const Expr& operand : expr.operands()) form.operands.push_back(Enter(operand, is_given));
      std::vector<Operand> operands;
      for (const Id id : form.operands) operands.emplace_back(terms_, Partial{graph_.Find(id)});
      form.owner =
          LowerPart(terms_, expr, std::move(operands), Remainders::kWhole).Finish(terms_).term;
    }
    prover_.SaturateIndex(form.owner);
    entered_.push_back(form);
    return terms_of_[expr] = form.owner;
  }

  Prover& prover_;
  EGraph& graph_;
  TermStore& terms_;
  const Costs& costs_;
  Fold<Operand> whole_{[this](const Expr& part, const std::vector<Operand>& operands) {
    return LowerPart(terms_, part, operands, Remainders::kWhole);
  }};
  std::unordered_map<Expr, Id, Expr::Hasher, Expr::Same> terms_of_;
  std::vector<Form> entered_;
};

// The operands of a lazy operator are searched apart, each as if it were the whole input.
class Cheapener {
 public:
  Cheapener(Prover& prover, const Costs& costs) : prover_(prover), costs_(costs) {}

  Expr Run(const Expr& expr) { return Search(lazy_parts_done_(expr)); }

 private:
  Expr Search(const Expr& expr) try {
    if (!expr.ok() || ExprNode::Of(expr).depth > kMaxWrittenDepth) return expr;
    const Prover::Aside aside(prover_);
    const Expr found = FormSearch(prover_, costs_).Run(expr);
    return found.ok() && Cost(found, costs_) <= Cost(expr, costs_) ? found : expr;
  } catch (const LimitExceeded&) {
    return expr;
  }

  Expr WithLazyPartsDone(const Expr& part, std::vector<Expr> operands) {
    if (!IsLazy(part.op())) return part.With(operands);
    operands[0] = Search(operands[0]);
    if (operands[0].op() == Op::kBoolean) {
      const bool holds = operands[0].AsConstant() == 1;
      if (part.op() == Op::kSelect) return operands[holds ? 1 : 2];
      return operands[holds == (part.op() == Op::kAnd) ? 1 : 0];
    }
    for (Expr& operand : std::span(operands).subspan(1)) operand = Search(operand);
    return part.With(operands);
  }

  Prover& prover_;
  const Costs& costs_;
  Fold<Expr> lazy_parts_done_{[this](const Expr& part, const std::vector<Expr>& operands) {
    return WithLazyPartsDone(part, operands);
  }};
};

}  // namespace

Expr FindCheapest(Prover& prover, const Expr& expr, const Costs& costs) {
  return Cheapener(prover, costs).Run(expr);
}

}  // namespace dimsat::internal
