// The solver's answers, for programs and for people.
#pragma once

#include <string>

#include "dimsat/report/json_writer.h"
#include "dimsat/verdict.h"

namespace dimsat::report {

void WriteBinding(JsonWriter& json, const Binding& binding);

// Adds "verdict" to the open object, and whichever of "by", "witness", "reason", "assumptions",
// "steps" and "values" the answer has.
void WriteAnswer(JsonWriter& json, const Explanation& answer);

// Such as `h = 2, w = 0`.
std::string BindingText(const Binding& binding);
std::string WitnessText(const Verdict& verdict);

// The outcome on a line of its own, then the counterexample, the reason or the conflict.
std::string AnswerText(const Explanation& answer);

}  // namespace dimsat::report
