#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "dimsat/report/analyses.h"
#include "dimsat/report/json_writer.h"
#include "dimsat/report/table.h"
#include "dimsat/report/text.h"

namespace dimsat::report {
namespace {

std::string MakerText(const Trace::Step& step) {
  if (step.node.empty()) return step.note;
  return absl::StrFormat("%s (%s)%s%s", step.node, step.op, step.note.empty() ? "" : ": ",
                         step.note);
}

// For the inside of a quoted label.
std::string DotText(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

}  // namespace

std::string TraceText(const Trace& trace) {
  std::string text = trace.heading.empty() ? "" : Folded(Printable(trace.heading)) + ".\n";
  for (const Trace::End& end : trace.ends) {
    std::vector<Row> rows;
    for (const size_t i : trace.PathTo(end)) {
      const Trace::Step& step = trace.steps[i];
      rows.push_back({step.formula, step.place, MakerText(step)});
    }
    text += Table(Folded(Printable(end.title)), std::move(rows));
  }
  return text.empty() ? "It is a scalar, and so has no extents.\n" : text;
}

std::string TraceJson(const Trace& trace) {
  std::string out;
  JsonWriter json(out);
  json.BeginObject().Key("heading").String(trace.heading).Key("steps").BeginArray();
  for (const Trace::Step& step : trace.steps) {
    json.BeginObject().Key("place").String(step.place).Key("formula").String(step.formula);
    json.Key("node").String(step.node).Key("op").String(step.op).Key("note").String(step.note);
    json.Key("sources").BeginArray();
    for (const size_t source : step.sources) json.Int(static_cast<int64_t>(source));
    json.EndArray().EndObject();
  }
  json.EndArray().Key("ends").BeginArray();
  for (const Trace::End& end : trace.ends) {
    json.BeginObject()
        .Key("title")
        .String(end.title)
        .Key("step")
        .Int(static_cast<int64_t>(end.step))
        .EndObject();
  }
  json.EndArray().EndObject();
  return out + "\n";
}

std::string TraceDot(const Trace& trace) {
  std::string dot = "digraph why {\n  node [shape=box];\n";
  for (size_t i = 0; i < trace.steps.size(); ++i) {
    const Trace::Step& step = trace.steps[i];
    absl::StrAppendFormat(&dot, "  s%d [label=\"%s = %s\\n%s\"];\n", i, DotText(step.place),
                          DotText(step.formula), DotText(MakerText(step)));
    for (const size_t source : step.sources)
      absl::StrAppendFormat(&dot, "  s%d -> s%d;\n", source, i);
  }
  if (!trace.heading.empty())
    absl::StrAppendFormat(&dot, "  need [shape=plaintext, label=\"%s\"];\n",
                          DotText(trace.heading));
  for (size_t i = 0; i < trace.ends.size(); ++i) {
    absl::StrAppendFormat(&dot, "  e%1$d [shape=oval, label=\"%2$s\"];\n  s%3$d -> e%1$d;\n", i,
                          DotText(trace.ends[i].title), trace.ends[i].step);
    if (!trace.heading.empty()) absl::StrAppendFormat(&dot, "  e%d -> need;\n", i);
  }
  return dot + "}\n";
}

}  // namespace dimsat::report
