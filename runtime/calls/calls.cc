#include "calls/calls.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "dimsat/executor.h"
#include "dimsat/status_macros.h"

namespace dimsat::runtime {
namespace {

struct CallFile {
  const char* family;
  const char* text;
};

constexpr CallFile kCallFiles[] = {
#include "calls.inc"
};

constexpr const char* kNoteMark = "  # ";

bool HasKernelsFor(Dialect dialect, const Region& region) {
  return std::ranges::all_of(region.nodes, [dialect](const Node& node) {
    return HasKernel(dialect, node.domain, node.op) &&
           std::ranges::all_of(node.regions, [dialect](const Region& inner) {
             return HasKernelsFor(dialect, inner);
           });
  });
}

// With no `op`, the call is there for its last node.
absl::StatusOr<OpCall> ReadCall(const std::string& family, std::string op,
                                const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, kNoteMark);
  absl::StatusOr<Sketch> sketch = ParseSketchWithContents(
      family.starts_with("onnx/") ? Dialect::kOnnx : Dialect::kPaddle, parts.first);
  if (!sketch.ok() || sketch->graph.main.nodes.empty()) {
    return absl::InternalError(absl::StrFormat(
        "%s: %s: %s", family, text, sketch.ok() ? "it calls no op" : sketch.status().message()));
  }
  if (const Node& last = sketch->graph.main.nodes.back(); op.empty()) {
    const bool plain = last.domain.empty() || last.domain == "pd_op";
    op = plain ? std::string(last.op) : absl::StrFormat("%s.%s", last.domain, last.op);
  }
  return OpCall{.family = family,
                .op = std::move(op),
                .sketch = parts.first,
                .notes = absl::StrSplit(parts.second, ", ", absl::SkipEmpty()),
                .graph = std::move(sketch->graph),
                .contents = std::move(sketch->contents)};
}

// Takes `OP OP ...: ` from the start of `line`. Gives one empty name if that is not there.
std::vector<std::string> TakeOps(std::string& line) {
  const size_t colon = line.find(": ");
  if (colon == std::string::npos || line.find_first_of("=(") < colon) return {""};
  const std::string names = line.substr(0, colon);
  line.erase(0, colon + 2);
  return absl::StrSplit(names, ' ');
}

}  // namespace

bool OpCall::Noted(std::string_view note) const {
  return std::ranges::find(notes, note) != notes.end();
}

std::string OpCall::ToString() const {
  return absl::StrCat(sketch, notes.empty() ? "" : kNoteMark, absl::StrJoin(notes, ", "));
}

bool OpCall::HasKernels() const { return HasKernelsFor(graph.dialect, graph.main); }

bool OpCall::CanBeValidated() const {
  return HasKernels() && !Noted("unsupported") &&
         std::ranges::all_of(contents, [](const Contents& fed) { return fed.holding.empty(); });
}

absl::StatusOr<std::vector<OpCall>> BuiltInCalls() {
  std::vector<OpCall> calls;
  for (const CallFile& file : kCallFiles) {
    std::vector<std::string> lines = absl::StrSplit(absl::StrReplaceAll(file.text, {{"\n   ", ""}}),
                                                    '\n', absl::SkipWhitespace());
    for (std::string& line : lines) {
      if (line.starts_with('#')) continue;
      for (const std::string& op : TakeOps(line)) {
        DIMSAT_ASSIGN_OR_RETURN(calls.emplace_back(),
                                ReadCall(file.family, op, absl::StrReplaceAll(line, {{"$", op}})));
      }
    }
  }
  return calls;
}

std::vector<std::string> InputShapes(const Graph& graph) {
  const auto append = [](std::string* out, const Extent& extent) {
    *out += extent.size >= 0 ? std::to_string(extent.size) : std::string(extent.label);
  };
  std::vector<std::string> shapes;
  for (const ValueId id : graph.main.arguments) {
    const Value& input = graph.values[id];
    const auto is_open = [](const Extent& e) { return e.size < 0 && e.label.empty(); };
    if (!input.declared.ranked || std::ranges::any_of(input.declared.dims, is_open)) continue;
    shapes.push_back(
        absl::StrFormat("%s=[%s]", input.name, absl::StrJoin(input.declared.dims, ", ", append)));
  }
  return shapes;
}

}  // namespace dimsat::runtime
