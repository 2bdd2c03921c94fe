#include "infer/walk.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "dimsat/shapes/elementwise.h"

namespace dimsat::internal {

Walker::Walker(const Graph& graph, const Recipe& recipe, Solver& solver,
               const std::map<const Node*, bool>& branches)
    : recipe_(recipe),
      dialect_(recipe.options.dialect != nullptr ? *recipe.options.dialect
                                                 : BuiltInDialect(graph.dialect)),
      context_{graph,
               {recipe.options.runtime, recipe.unconditional, !recipe.sizes.empty(),
                dialect_.indexes_empty_axes, branches},
               solver,
               *this} {}

void Walker::Run(const Region& region) {
  for (const ValueId id : region.constants) {
    const Value& value = graph_.values[static_cast<size_t>(id)];
    std::string problem;
    if (value.constant != nullptr) values_.Define(id, FromConstant(*value.constant, &problem));
    if (!problem.empty()) {
      ledger_.findings().warnings.push_back(
          absl::StrFormat("%s is not read: %s", value.name, problem));
    }
  }
  for (const Node& node : region.nodes) {
    if (!ledger_.running()) return;
    if (position_.calls.calls().empty()) {
      Visit(node);
    } else {
      Visit(CallStack::Resolved(position_.calls, node).node());
    }
  }
}

std::vector<Symbolic> Walker::Enter(const Node& owner, const Region& region,
                                    const std::vector<Symbolic>& arguments) {
  std::vector<Symbolic> results(region.results.size());
  if (const absl::Status allowed = context_.budget.MayEnterRegion(); !allowed.ok()) {
    ledger_.findings().status.Update(allowed);
    return results;
  }
  ++position_.depth;
  for (size_t i = 0; i < region.arguments.size(); ++i) {
    values_.Define(region.arguments[i], i < arguments.size() ? arguments[i] : Symbolic::Absent());
    if (owner.function >= 0) {
      context_.provenance.NoteCallArgument(region.arguments[i], owner.input(i));
    } else {
      context_.provenance.NoteRegionArgument(region.arguments[i], owner);
    }
  }
  Run(region);
  for (size_t i = 0; i < results.size() && ledger_.running(); ++i)
    results[i] = values_.Read(region.results[i]);
  --position_.depth;
  return results;
}

void Walker::ForgetPassedRegions(const Region& region) {
  for (const Node& node : region.nodes) {
    for (const Region& inner : node.regions) {
      node.function >= 0 ? values_.Forget(inner) : ForgetPassedRegions(inner);
    }
  }
}

std::vector<Symbolic> Walker::TakeValues() {
  // They describe the last use only.
  for (const Function& function : graph_.functions) {
    values_.Forget(function.body);
    for (const Region& region : function.default_regions) values_.Forget(region);
  }
  if (!graph_.functions.empty()) ForgetPassedRegions(graph_.main);
  return std::move(values_.defined());
}

void Walker::Visit(const Node& node) {
  absl::Status& status = ledger_.findings().status;
  if (recipe_.options.interrupt && recipe_.options.interrupt()) {
    status.Update(absl::CancelledError("inference was interrupted"));
  }
  status.Update(context_.budget.CountVisit(node));
  if (!status.ok()) return;
  if (position_.depth > 0) {
    // The region may have been inferred before.
    for (const ValueId id : node.outputs) values_.Define(id, {});
  }
  Op op(context_, node);
  const bool has_rule = Dispatch(op);
  if (!has_rule) unsupported_.insert(RuleName(node));
  Conclude(op, has_rule);
  const ContentsFrom source =
      dialect_.contents_from != nullptr ? dialect_.contents_from(node.op) : ContentsFrom::kOperands;
  context_.provenance.NoteResults(node, source);
  if (!dialect_.IsInPlace(node.op)) return;
  dialect_.apply_in_place(op, has_rule);
  for (const ValueId id : node.inputs) {
    if (values_.IsOverwritten(id)) context_.provenance.NoteOverwrite(id, node, source);
  }
}

bool Walker::Dispatch(Op& op) {
  const Node& node = op.node();
  if (const OpRule* rule = recipe_.rules.empty() ? nullptr : recipe_.rules.Find(RuleName(node))) {
    (*rule)(op);
  } else if (node.function >= 0) {
    CallFunction(op);
  } else if (const RuleTable::Rule* own = dialect_.Find(node.domain, node.op)) {
    if (position_.depth > 0) {
      (*own)(op);
    } else if (const Node* twin = twins_.EarlierTwinOf(node)) {
      for (int i = 0; i < op.output_count(); ++i) op.Set(i, values_.Read(twin->output(i)));
    } else {
      const size_t symbols = context_.symbols.size();
      (*own)(op);
      if (context_.symbols.size() > symbols && op.ok()) twins_.NoteSourceOfSymbols(node);
    }
  } else {
    return false;
  }
  return true;
}

void Walker::CallFunction(Op& op) {
  const Node& node = op.node();
  const Function& function = graph_.functions[static_cast<size_t>(node.function)];
  if (!op.Check(node.inputs.size() <= function.body.arguments.size() &&
                    node.outputs.size() <= function.body.results.size(),
                "it has no more operands and results than its function")) {
    return;
  }
  if (!context_.budget.MayExpandCall()) return op.GiveUp("too many function calls to follow");
  if (position_.calls.IsRunning(function)) return op.GiveUp("its function is running already");
  std::vector<Symbolic> arguments;
  arguments.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) arguments.push_back(values_.Read(id));
  position_.calls.Push(node, function);
  std::vector<Symbolic> results = Enter(node, function.body, arguments);
  position_.calls.Pop();
  op.SetAll(std::move(results));
}

void Walker::Conclude(const Op& op, bool has_rule) {
  const Node& node = op.node();
  if (op.state_ == Op::State::kMalformed) {
    ledger_.findings().status.Update(absl::InvalidArgumentError(absl::StrFormat(
        "node %s (%s) is malformed: %s", position_.NameOf(node), node.op, op.problem_)));
  }
  if (!has_rule || op.state_ == Op::State::kGaveUp) ledger_.NoteGap();
  for (const ValueId id : node.outputs) {
    if (id == kAbsent) continue;
    if (position_.depth == 0) context_.magnitudes.NoteValue(id);
    const Symbolic& value = values_.defined()[id];
    if (!ledger_.running()) {
      values_.Define(id, {});
      continue;
    }
    if (value.is_list() ? value.typical() != nullptr : !value.ranked()) ledger_.NoteGap();
    if (value.is_list() || (value.ranked() && value.dtype() != DType::kUnknown)) continue;
    const Type& declared = graph_.values[static_cast<size_t>(id)].declared;
    const DType dtype = value.dtype() != DType::kUnknown ? value.dtype() : declared.dtype;
    if (value.ranked()) {
      values_.Define(id, Symbolic::Tensor(dtype, value.shape(), value.elements()));
    } else if (value.kind() != Symbolic::Kind::kAbsent) {
      // A rule that finds the rank unknown knows better than a declaration.
      const bool left_open = !has_rule || (op.ok() && !value.is_tensor());
      values_.Define(
          id, value.is_tensor() ? Symbolic::Unranked(dtype) : Fallback(node, declared, left_open));
    }
  }
}

bool Walker::OperandsAreAsDeclared(const Node& node) {
  const auto agrees = [this](const auto& self, const Type& declared,
                             const Symbolic& value) -> bool {
    if (declared.kind == Type::Kind::kTuple) {
      return std::ranges::equal(declared.members, value.items(),
                                [&](const Type& a, const Symbolic& b) { return self(self, a, b); });
    }
    return !declared.ranked ||
           std::ranges::equal(declared.dims, value.shape(), [this](const Extent& a, const Dim& b) {
             return a.size < 0 || context_.simplifier.Simplify(b).SameAs(a.size);
           });
  };
  return std::ranges::all_of(node.inputs, [&](ValueId id) {
    return id == kAbsent || agrees(agrees, graph_.values[id].declared, values_.Read(id));
  });
}

Symbolic Walker::Fallback(const Node& node, const Type& declared, bool trust_rank) {
  const DType item_type = declared.members.empty() ? DType::kUnknown : declared.members[0].dtype;
  switch (declared.kind) {
    case Type::Kind::kTensor: {
      const bool ranked =
          trust_rank && (dialect_.declarations == DialectRules::Declarations::kComputed ||
                         !declared.dims.empty());
      if (!declared.ranked || !ranked || std::ssize(declared.dims) > kMaxRank) {
        return Symbolic::Unranked(declared.dtype);
      }
      // In a loop, what is declared is the first iteration.
      const bool trust_sizes =
          trust_declared_ && !position_.in_loop() && OperandsAreAsDeclared(node);
      Shape shape;
      for (const Extent& extent : declared.dims) {
        const bool known = trust_sizes && extent.size >= 0;
        shape.Append(known ? extent.size : context_.NewSymbol(node, Origin::kUnknown, 0, NoDim()));
      }
      return Symbolic::Tensor(declared.dtype, std::move(shape));
    }
    case Type::Kind::kTuple: {
      std::vector<Symbolic> items;
      for (const Type& member : declared.members)
        items.push_back(Fallback(node, member, trust_rank));
      return Symbolic::List(std::move(items));
    }
    case Type::Kind::kSequence:
      return Symbolic::Repeated(NoDim(), Symbolic::Unranked(item_type));
    default:
      return {};
  }
}

}  // namespace dimsat::internal
