#include "ladder/definedness.h"

#include "terms/term_map.h"
#include "text/printer.h"

namespace dimsat::internal {

Id DefinedAsPrinted(TermStore& terms, Id term) {
  const Term& node = terms[term];
  if (!node.may_be_undefined) return kTrue;
  const bool is_junction = node.kind == Kind::kAnd || node.kind == Kind::kOr;
  const Ids operands =
      is_junction ? PrintedOrder(terms, term) : Ids(node.operands().begin(), node.operands().end());
  Id defined = kTrue;
  Id skipped = kFalse;  // Where Python never reaches the operand.
  for (size_t i = 0; i < operands.size(); ++i) {
    if (node.kind == Kind::kSelect && i > 0)
      skipped = i == 1 ? MakeNot(terms, operands[0]) : operands[0];
    defined = MakeAnd(terms, defined, MakeOr(terms, skipped, DefinedAsPrinted(terms, operands[i])));
    if (is_junction) {
      skipped = MakeOr(terms, skipped,
                       node.kind == Kind::kOr ? operands[i] : MakeNot(terms, operands[i]));
    }
  }
  if (node.kind != Kind::kDiv) return defined;
  return MakeAnd(terms, defined, MakeNonZero(terms, Expand(terms, node.operand(1))));
}

Id GuardDivisions(TermStore& terms, Id term) {
  TermMap memo;
  return MapTerm(
      terms, term, memo, [](const Term& part) { return part.may_be_undefined; },
      [&](Id id, const Ids& operands) {
        const Id remade = Remake(terms, id, operands);
        if (terms[id].kind != Kind::kDiv) return remade;
        return MakeSelect(terms, MakeZero(terms, Expand(terms, operands[1])), kZeroTerm, remade);
      });
}

}  // namespace dimsat::internal
