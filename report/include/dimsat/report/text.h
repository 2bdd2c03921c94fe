// Keeps names from a model or a query as text, wherever they are written.
#pragma once

#include <string>
#include <string_view>

namespace dimsat::report {

// `text` itself if it is UTF-8, or else with each byte above 127 written as \xNN.
std::string AsUtf8(std::string_view text);

// AsUtf8, with control characters as \xNN too, so that a terminal shows them and obeys none.
std::string Printable(std::string_view text);

}  // namespace dimsat::report
