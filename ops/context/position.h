// Where in the graph inference is at present.
#pragma once

#include <string>
#include <vector>

#include "dimsat/call_stack.h"
#include "dimsat/dim.h"

namespace dimsat::internal {

struct Position {
  bool in_loop() const { return loops > 0; }
  // Whether what is assumed now will hold from here on.
  bool lasting() const { return trials == 0; }

  // That of `node`, after those of the calls that led to it.
  std::string NameOf(const Node& node) const {
    std::string name;
    for (const CallStack::Call& call : calls.calls()) {
      if (call.node == &node) break;
      name.append(graph.NameOf(*call.node)).push_back('/');
    }
    return name += graph.NameOf(node);
  }

  const Graph& graph;
  CallStack calls;
  int depth = 0;   // Of regions and calls.
  int trials = 0;  // See trial.h.
  int loops = 0;
  // Differences whose change of sign may end a loop, such as those of the elements that it
  // compares.
  std::vector<Dim> comparisons;
};

}  // namespace dimsat::internal
