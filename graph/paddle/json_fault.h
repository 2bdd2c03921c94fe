// simdjson says what is wrong with a document, but not where.
#pragma once

#include <string>
#include <string_view>

namespace dimsat::paddle {

// "line 3, column 14: expected ':'", for a text that simdjson has refused.
std::string DescribeJsonFault(std::string_view text);

}  // namespace dimsat::paddle
