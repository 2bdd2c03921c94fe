// The results of optimize, check, cost and why, for programs and for people. Each JSON is one
// object on one line.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "dimsat/check.h"
#include "dimsat/cost.h"
#include "dimsat/optimize.h"
#include "dimsat/why.h"

namespace dimsat::report {

std::string OptimizationText(const Optimization& result);
std::string OptimizationJson(const Optimization& result);

std::string JudgementsText(std::span<const Judgement> judgements);
std::string JudgementsJson(std::span<const Judgement> judgements);

std::string CostText(Inference& inference, const ModelCost& cost, const std::optional<Fit>& fit);
std::string CostJson(Inference& inference, const ModelCost& cost, const std::optional<Fit>& fit);

std::string TraceText(const Trace& trace);
std::string TraceJson(const Trace& trace);
// For Graphviz.
std::string TraceDot(const Trace& trace);

}  // namespace dimsat::report
