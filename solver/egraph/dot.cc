#include "egraph/dot.h"

#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "text/printer.h"

namespace dimsat::internal {
namespace {

std::string Describe(const ValueSet& values) {
  if (values.is_point()) return "";
  std::string text = absl::StrFormat("[%s, %s]", values.has_low() ? ToDecimal(values.low) : "-inf",
                                     values.has_high() ? ToDecimal(values.high) : "inf");
  if (values.modulus > 1) absl::StrAppend(&text, ", ", values.remainder, " mod ", values.modulus);
  return text;
}

}  // namespace

std::string DrawGraph(const EGraph& graph, std::span<const Id> roots) {
  TermStore& terms = graph.terms();
  std::string boxes = "digraph egraph {\n  compound=true;\n  node [shape=box, style=rounded];\n";
  std::string edges;
  std::set<Id> drawn;
  std::vector<Id> pending(roots.rbegin(), roots.rend());
  while (!pending.empty()) {
    const Id root = graph.Find(pending.back());
    pending.pop_back();
    if (!drawn.insert(root).second) continue;
    absl::StrAppendFormat(&boxes, "  subgraph cluster_%d {\n    style=dashed;\n    label=\"%s\";\n",
                          root, terms[root].is_predicate() ? "" : Describe(graph.ValuesOf(root)));
    Id member = root;
    do {
      // Expressions hold no character that DOT would need escaped.
      absl::StrAppendFormat(&boxes, "    n%d [label=\"%s\"%s];\n", member, Print(terms, member),
                            member == root ? ", penwidth=2" : "");
      for (const Id operand : terms[member].operands()) {
        const Id target = graph.Find(operand);
        if (terms[operand].is_constant()) continue;
        absl::StrAppendFormat(&edges, "  n%d -> n%d%s;\n", member, target,
                              target == root ? "" : absl::StrCat(" [lhead=cluster_", target, "]"));
        pending.push_back(target);
      }
      member = graph.NextMember(member);
    } while (member != root);
    boxes += "  }\n";
  }
  return absl::StrCat(boxes, edges, "}\n");
}

}  // namespace dimsat::internal
