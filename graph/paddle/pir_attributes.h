// The types and attributes of PIR JSON. Errors say what is wrong; the caller adds where.
#pragma once

#include <simdjson.h>

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "arena.h"
#include "dimsat/graph.h"

namespace dimsat::paddle {

using Json = simdjson::dom::element;
using JsonList = simdjson::dom::array;

// `object[key]`, as an integer, a string, a JsonList or any Json.
template <typename T>
absl::StatusOr<T> Member(Json object, std::string_view key) {
  T member;
  const simdjson::error_code error = object[key].get(member);
  if (error == simdjson::SUCCESS) return member;
  const bool present = object[key].error() == simdjson::SUCCESS;
  return absl::InvalidArgumentError(
      absl::StrFormat("\"%s\" %s", key, present ? "has the wrong type" : "is missing"));
}

absl::StatusOr<Type> ReadPirType(internal::Arena& arena, Json json, int depth = 0);

// From {"N": name, "AT": value}.
absl::StatusOr<Attribute> ReadPirAttribute(internal::Arena& arena, Json json);

}  // namespace dimsat::paddle
