// Reads the files in recordings/, which scripts/paddle/record_ops.py writes and describes.
#pragma once

#include <string>
#include <vector>

#include "dimsat/verdict.h"
#include "ops/paddle/witness.h"

namespace dimsat::paddle {

struct Recording {
  struct Run {
    std::string text;
    Binding binding;
    bool rejected = false;
    // One for each of `results`, with no value set. One that was not written has no type.
    std::vector<SeenTensor> tensors;
  };

  std::string expression;
  std::string program;              // PIR JSON.
  std::vector<std::string> ops;     // As RuleName spells them.
  std::vector<std::string> inputs;  // For InferOptions::inputs.
  std::vector<std::string> results;
  std::vector<Run> runs;
};

// The names of the files, without `.txt`.
std::vector<std::string> RecordedFamilies();
std::vector<Recording> ReadRecordings(const std::string& family);

// The names of the files in `folder`, beside this one, that end in `suffix`; sorted, without it.
std::vector<std::string> DataFiles(const std::string& folder, const std::string& suffix);
std::string DataPath(const std::string& name);

}  // namespace dimsat::paddle
