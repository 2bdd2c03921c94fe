// What the validator found, for programs and for people.
#pragma once

#include <string>
#include <vector>

#include "dimsat/coverage.h"
#include "dimsat/validate.h"

namespace dimsat::cli {

std::string ValidationJson(const Validation& validation);
std::string ValidationText(const Validation& validation);

std::string CoverageJson(const std::vector<OpCoverage>& ops);
// A summary of each dialect, with the ops that lack a rule; with `all`, a row for every op too.
std::string CoverageText(const std::vector<OpCoverage>& ops, bool all);

}  // namespace dimsat::cli
