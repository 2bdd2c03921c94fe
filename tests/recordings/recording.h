// Reads what scripts/runtime/record.py wrote. docs/calls.md has the format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "calls/calls.h"
#include "dimsat/executor.h"
#include "dimsat/verdict.h"

namespace dimsat::recordings {

// A value as the framework gave it. It is absent if the kernel did not write it.
struct Seen {
  Data data;                  // With its elements only if all were recorded.
  std::vector<double> shown;  // Evenly spaced elements.
  std::optional<double> checksum;
  std::vector<Seen> members;
};

struct RecordedRun {
  std::string text;  // Its sizes, as they are written.
  Binding sizes;
  bool refused = false;
  std::vector<Seen> results;
};

// By OpCall::ToString.
using Recordings = std::map<std::string, std::vector<RecordedRun>>;

// Both throw on a version that they do not know, and on what is malformed or missing.
Recordings ParseRecordings(const std::string& text);
Recordings ReadRecordings(const std::string& family);

// What the recorder fed the framework.
std::vector<Data> InputsOf(const runtime::OpCall& call, const Binding& sizes);

}  // namespace dimsat::recordings
