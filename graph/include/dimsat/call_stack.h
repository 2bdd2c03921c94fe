// The calls of local functions that are under way, for whatever walks a graph. It gives a node in a
// function the attributes and regions that the node takes from the caller.
#pragma once

#include <span>
#include <vector>

#include "dimsat/graph.h"

namespace dimsat {

class CallStack {
 public:
  struct Call {
    const Node* node;  // Resolved itself.
    const Function* function;
  };

  // A node with no references. One that the caller and the defaults leave open is dropped.
  class Resolved {
   public:
    Resolved(const CallStack& stack, const Node& written);
    Resolved(const Resolved&) = delete;
    Resolved& operator=(const Resolved&) = delete;

    const Node& node() const { return node_; }

   private:
    Node node_;
    std::vector<Attribute> attributes_;
    std::vector<Region> regions_;
  };

  // Outermost first.
  std::span<const Call> calls() const { return calls_; }
  // A region that was passed to a function may call it again. Both calls would share its values.
  bool IsRunning(const Function& function) const;

  void Push(const Node& node, const Function& function) { calls_.push_back({&node, &function}); }
  void Pop() { calls_.pop_back(); }

 private:
  // The call of the function in whose text `node` stands.
  const Call* Around(const Node& node) const;

  std::vector<Call> calls_;
};

}  // namespace dimsat
