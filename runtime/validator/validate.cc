#include "dimsat/validate.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "dimsat/executor.h"
#include "dimsat/infer.h"
#include "dimsat/status_macros.h"
#include "validator/inputs.h"
#include "validator/sizes.h"
#include "validator/trial.h"

namespace dimsat {
namespace validator {
namespace {

// A size outside a requirement is not tried beyond this, or twice the largest accepted one.
constexpr int64_t kLargestOutside = 8192;

int64_t Largest(const Binding& sizes) {
  int64_t largest = 0;
  for (const auto& entry : sizes) largest = std::max(largest, entry.second);
  return largest;
}

class Campaign {
 public:
  Campaign(const Graph& graph, const Inference& inference, const ValidateOptions& options,
           Executor executor)
      : graph_(graph),
        inference_(inference),
        options_(options),
        executor_(std::move(executor)),
        random_(options.seed),
        result_{.device = options.device} {}

  absl::StatusOr<Validation> Run(SizePicker& picker) && {
    const std::vector<Binding> accepted = picker.Accepted(options_.runs, random_);
    const std::vector<Breach> breaches = FindBreaches(picker, accepted);
    total_runs_ = static_cast<int>(accepted.size() + breaches.size());
    for (const Binding& sizes : accepted) DIMSAT_RETURN_IF_ERROR(RunAccepted(sizes));
    if (result_.runs.empty()) return first_obstacle_;
    // Whether a model runs says nothing while part of it is skipped.
    if (result_.ops_skipped > 0) return std::move(result_);
    for (const Breach& breach : breaches) DIMSAT_RETURN_IF_ERROR(RunOutside(breach));
    return std::move(result_);
  }

 private:
  struct Breach {
    const Requirement* requirement;
    Binding sizes;
  };

  std::vector<Breach> FindBreaches(SizePicker& picker, const std::vector<Binding>& accepted) {
    int64_t limit = kLargestOutside;
    for (const Binding& sizes : accepted) limit = std::max(limit, 2 * Largest(sizes));
    std::vector<Breach> breaches;
    for (size_t i = 0; i < inference_.requirements.size(); ++i) {
      const Requirement& requirement = inference_.requirements[i];
      const size_t before = breaches.size();
      for (Binding& sizes : picker.Outside(i, accepted)) {
        if (Largest(sizes) <= limit) breaches.push_back({&requirement, std::move(sizes)});
      }
      if (breaches.size() == before && options_.bind.empty()) {
        result_.notes.push_back(absl::StrFormat("found no sizes small enough to run that break %s",
                                                requirement.claim.ToString()));
      }
    }
    return breaches;
  }

  Trial StartTrial(const Binding& sizes) const {
    return {graph_, inference_, sizes, [this, text = ToString(sizes)](int64_t done) {
              return !options_.progress || options_.progress({run_, total_runs_, done,
                                                              std::ssize(graph_.main.nodes), text});
            }};
  }

  absl::Status Execute(const Binding& sizes, Filling filling, Trial& trial) {
    DIMSAT_ASSIGN_OR_RETURN(
        const std::vector<Data> inputs,
        MakeInputs(graph_, inference_, sizes, filling, options_.memory_limit, random_));
    return executor_.Run(inputs, &trial).status();
  }

  absl::Status RunAccepted(const Binding& sizes) {
    constexpr std::array kFillings = {Filling::kMixed, Filling::kOnes, Filling::kZeros};
    const size_t first = run_++;
    absl::Status status;
    // Contents that the model cannot take get two more chances.
    for (size_t attempt = 0; attempt < kFillings.size(); ++attempt) {
      Trial trial = StartTrial(sizes);
      status = Execute(sizes, kFillings[(first + attempt) % kFillings.size()], trial);
      if (status.ok()) trial.CheckDemands();
      if (IsRefusal(status) && !trial.BlameRules(status)) continue;
      if (!status.ok() && !IsRefusal(status) && !absl::IsUnimplemented(status)) break;
      trial.AddTo(result_);
      result_.runs.push_back(sizes);
      return absl::OkStatus();
    }
    return Note(sizes, status);
  }

  absl::Status RunOutside(const Breach& breach) {
    ++run_;
    Trial trial = StartTrial(breach.sizes);
    const absl::Status status = Execute(breach.sizes, Filling::kMixed, trial);
    if (IsRefusal(status)) {
      ++result_.refusals;
    } else if (status.ok()) {
      AddMismatch(result_, {.kind = Mismatch::Kind::kAccepted,
                            .node = breach.requirement->node,
                            .op = breach.requirement->op,
                            .formula = breach.requirement->claim.ToString(),
                            .binding = breach.sizes});
    } else {
      return Note(breach.sizes, status);
    }
    return absl::OkStatus();
  }

  // Goes on after what concerns only these sizes.
  absl::Status Note(const Binding& sizes, const absl::Status& status) {
    if (!IsRefusal(status) && !absl::IsResourceExhausted(status) &&
        !absl::IsUnimplemented(status)) {
      return status;
    }
    result_.notes.push_back(
        absl::StrFormat("could not run %s%s: %s", sizes.empty() ? "the model" : ToString(sizes),
                        IsRefusal(status) ? " on made-up contents" : "", status.message()));
    if (absl::IsNotFound(first_obstacle_)) first_obstacle_ = {status.code(), result_.notes.back()};
    return absl::OkStatus();
  }

  const Graph& graph_;
  const Inference& inference_;
  const ValidateOptions& options_;
  Executor executor_;
  Random random_;
  Validation result_;
  int run_ = 0;
  int total_runs_ = 0;
  absl::Status first_obstacle_ = absl::NotFoundError("found no sizes that meet the requirements");
};

}  // namespace
}  // namespace validator

std::string_view Name(Mismatch::Kind kind) {
  constexpr std::array<std::string_view, 6> kNames = {"shape", "type",    "element",
                                                      "bound", "refused", "accepted"};
  return kNames[static_cast<size_t>(kind)];
}

std::string Mismatch::ToString() const {
  const std::string at = binding.empty() ? "" : absl::StrCat(" at ", validator::ToString(binding));
  if (kind == Kind::kRefused) {
    return absl::StrFormat("every requirement holds%s, but the executor refuses %s", at, actual);
  }
  if (kind == Kind::kAccepted) {
    return absl::StrFormat("node '%s' (%s) is said to require %s, but it runs%s", node, op, formula,
                           at);
  }
  return absl::StrFormat("node '%s' (%s): for '%s' the rule says %s, which is %s%s, but it is %s",
                         node, op, value, formula, expected, at, actual);
}

absl::StatusOr<Validation> Validate(const Graph& graph, const Inference& inference,
                                    const ValidateOptions& options) {
  if (options.runs < 1) return absl::InvalidArgumentError("the number of runs must be at least 1");
  if (inference.values.size() != graph.values.size()) {
    return absl::InvalidArgumentError("the inference is not of this graph");
  }
  if (inference.conflict) {
    return absl::FailedPreconditionError(
        absl::StrCat("no input size can work: ", inference.conflict->message));
  }
  const auto make_weight = [seed = options.seed](ValueId id, const Constant& constant) {
    validator::Random random(seed ^ (static_cast<uint64_t>(id) << 32));
    return validator::MakeWeight(constant, random);
  };
  DIMSAT_ASSIGN_OR_RETURN(Executor executor,
                          Executor::Create(graph, {.device = options.device,
                                                   .memory_limit = options.memory_limit,
                                                   .missing_constant = make_weight,
                                                   .runtime = inference.runtime}));
  DIMSAT_ASSIGN_OR_RETURN(auto picker,
                          validator::SizePicker::Create(graph, inference, options.bind));
  return validator::Campaign(graph, inference, options, std::move(executor)).Run(picker);
}

}  // namespace dimsat
