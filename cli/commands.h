// The commands, and what each is told by the command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/emit_c.h"
#include "dimsat/validate.h"
#include "dimsat/verdict.h"

namespace dimsat::cli {

enum class ExitCode : uint8_t {
  kDone = 0,       // Proved, or done.
  kFalse = 1,      // Refuted, a shape conflict or a validation mismatch.
  kBadInput = 2,   // Bad input or usage.
  kUndecided = 3,  // Unknown, or inconsistent assumptions.
};

// What `prove` and `simplify` have in common.
struct SolverArguments {
  std::string expression;
  std::vector<std::string> assumptions;
  std::vector<std::string> signed_symbols;
  std::vector<std::string> rule_files;
  Budgets budgets;
  bool json = false;
  bool dot = false;
};

struct ProveArguments : SolverArguments {
  std::optional<std::string> batch;
  bool explain = false;
};

struct SimplifyArguments : SolverArguments {
  bool paddle = false;
  bool cheapest = false;
};

// What the commands on a model have in common.
struct ModelArguments {
  std::string path;
  std::vector<std::string> assumptions;
  std::vector<std::string> allow_empty;
  std::vector<std::string> inputs;    // NAME=[DIM, ...]
  std::vector<std::string> values;    // NAME=[ELEMENT, ...]
  std::vector<std::string> bindings;  // SYMBOL=N
  std::vector<std::string> op_files;
  Runtime runtime = Runtime::kOnnxRuntime;
  bool freeze_defaults = false;
  bool no_smt = false;
  bool all = false;
  bool json = false;
  bool report_aside = false;  // To standard error, since standard output takes a model.
};

struct InferArguments : ModelArguments {
  std::optional<std::string> output;
  std::optional<std::string> c_file;
  std::string c_name{kDefaultCName};
};

struct OptimizeArguments : ModelArguments {
  std::string output;
  bool explain = false;
};

struct CheckArguments : ModelArguments {
  std::vector<std::string> ranges;
  std::string min_shapes;
  std::string max_shapes;
  std::optional<std::string> opt_shapes;  // It lies between those, and so adds nothing.
  std::vector<std::string> expectations;
  std::optional<std::string> like;
};

struct CostArguments : ModelArguments {
  std::optional<std::string> fit;
};

struct WhyArguments : ModelArguments {
  std::string subject;
  bool dot = false;
};

// What `validate` and `coverage` have in common.
struct RunArguments {
  Device device = Device::kCpu;
  int64_t runs = ValidateOptions().runs;
  int64_t seed = 0;
  int64_t memory_limit_mib = ValidateOptions().memory_limit >> 20;
};

struct ValidateArguments : ModelArguments, RunArguments {
  bool strict = false;
};

struct CoverageArguments : RunArguments {
  bool all = false;
  bool json = false;
};

// Each writes its result to standard output. An error is bad input.
absl::StatusOr<ExitCode> Run(const ProveArguments& arguments);
absl::StatusOr<ExitCode> Run(const SimplifyArguments& arguments);
absl::StatusOr<ExitCode> Run(const InferArguments& arguments);
absl::StatusOr<ExitCode> Run(const OptimizeArguments& arguments);
absl::StatusOr<ExitCode> Run(const CheckArguments& arguments);
absl::StatusOr<ExitCode> Run(const CostArguments& arguments);
absl::StatusOr<ExitCode> Run(const WhyArguments& arguments);
absl::StatusOr<ExitCode> Run(const ValidateArguments& arguments);
absl::StatusOr<ExitCode> Run(const CoverageArguments& arguments);

// An ExitCode means that nothing is left to do: help was asked for, or the usage was wrong.
using Command =
    std::variant<ExitCode, ProveArguments, SimplifyArguments, InferArguments, OptimizeArguments,
                 CheckArguments, CostArguments, WhyArguments, ValidateArguments, CoverageArguments>;
Command ParseCommandLine(std::vector<std::string> words);

}  // namespace dimsat::cli
