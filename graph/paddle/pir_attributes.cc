#include "paddle/pir_attributes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "dimsat/status_macros.h"
#include "graph_limits.h"

namespace dimsat::paddle {
namespace {

using Payload = decltype(Attribute::value);

constexpr auto kElementTypes = std::to_array<std::pair<std::string_view, DType>>({
    {"0.t_f32", DType::kFloat32},
    {"0.t_i64", DType::kInt64},
    {"0.t_i32", DType::kInt32},
    {"0.t_bool", DType::kBool},
    {"0.t_i8", DType::kInt8},
    {"0.t_ui8", DType::kUint8},
    {"0.t_i16", DType::kInt16},
    {"0.t_index", DType::kInt64},
    {"0.t_f16", DType::kFloat16},
    {"0.t_bf16", DType::kBfloat16},
    {"0.t_f64", DType::kFloat64},
    {"0.t_c64", DType::kComplex64},
    {"0.t_c128", DType::kComplex128},
    {"0.t_f8e4m3fn", DType::kFloat8E4M3Fn},
    {"0.t_f8e5m2", DType::kFloat8E5M2},
});

// From [element type, dims, ...].
absl::StatusOr<Type> ReadTensorType(internal::Arena& arena, JsonList parts) {
  const auto malformed = [] {
    return absl::InvalidArgumentError("a tensor type needs an element type and a list of integers");
  };
  std::string_view element;
  JsonList dims;
  if (parts.at(0)["#"].get(element) != simdjson::SUCCESS ||
      parts.at(1).get(dims) != simdjson::SUCCESS || dims.size() > UINT16_MAX) {
    return malformed();
  }
  const std::span<Extent> extents = arena.Array<Extent>(dims.size());
  for (size_t i = 0; const Json dim : dims) {
    int64_t size = 0;
    if (dim.get(size) != simdjson::SUCCESS) return malformed();
    extents[i++].size = std::max<int64_t>(size, -1);
  }
  Type type{.kind = Type::Kind::kTensor, .ranked = true, .dims = extents};
  for (const auto& [name, dtype] : kElementTypes) {
    if (name == element) type.dtype = dtype;
  }
  return type;
}

Payload PlainScalar(internal::Arena& arena, Json json) {
  if (json.is_bool()) return int64_t{json.get_bool().value_unsafe() ? 1 : 0};
  if (json.is_int64()) return json.get_int64().value_unsafe();
  if (json.is_number()) return json.get_double().value_unsafe();
  if (json.is_string()) return arena.Text(json.get_string().value_unsafe());
  return {};
}

// A list of integers, of numbers or of strings. Any other mixture is monostate.
Payload Gather(internal::Arena& arena, const std::vector<Payload>& items) {
  std::vector<int64_t> integers;
  std::vector<double> numbers;
  std::vector<std::string_view> strings;
  for (const Payload& item : items) {
    if (const auto* integer = std::get_if<int64_t>(&item)) {
      integers.push_back(*integer);
      numbers.push_back(static_cast<double>(*integer));
    }
    if (const auto* number = std::get_if<double>(&item)) numbers.push_back(*number);
    if (const auto* text = std::get_if<std::string_view>(&item)) strings.push_back(*text);
  }
  if (integers.size() == items.size()) return arena.Copy(integers);
  if (numbers.size() == items.size()) return arena.Copy(numbers);
  if (strings.size() == items.size()) return arena.Copy(strings);
  return {};
}

// From {"#": kind, "D": payload}. simdjson bounds the depth of the recursion.
absl::StatusOr<Payload> ReadPayload(internal::Arena& arena, Json json) {
  DIMSAT_ASSIGN_OR_RETURN(const auto kind, Member<std::string_view>(json, "#"));
  if (kind == "0.a_i32" || kind == "0.a_i64" || kind == "0.a_index") {
    return Member<int64_t>(json, "D");
  }
  if (kind == "0.a_f32" || kind == "0.a_f64") {
    std::string_view special;
    if (json["VD"].get(special) != simdjson::SUCCESS) return Member<double>(json, "D");
    if (special == "INF" || special == "-INF") return special == "INF" ? HUGE_VAL : -HUGE_VAL;
    return std::nan("");
  }
  Json data;
  if (json["D"].get(data) != simdjson::SUCCESS) return Payload();
  if (kind == "0.a_type") {
    DIMSAT_ASSIGN_OR_RETURN(const Type type, ReadPirType(arena, data));
    return arena.New(type);
  }
  JsonList list;
  if (data.get(list) != simdjson::SUCCESS) return PlainScalar(arena, data);
  std::vector<Payload> items;
  for (const Json item : list) {
    DIMSAT_ASSIGN_OR_RETURN(items.emplace_back(), kind == "0.a_array" ? ReadPayload(arena, item)
                                                                      : PlainScalar(arena, item));
  }
  // [dtype, value], with one more item if it is complex.
  if (kind == "1.a_scalar") return items.size() == 2 ? items[1] : Payload();
  return Gather(arena, items);
}

}  // namespace

absl::StatusOr<Type> ReadPirType(internal::Arena& arena, Json json, int depth) {
  DIMSAT_RETURN_IF_ERROR(internal::CheckNesting(depth, "types"));
  DIMSAT_ASSIGN_OR_RETURN(const auto kind, Member<std::string_view>(json, "#"));
  if (kind == "NULL") return Type{};
  const bool is_array = kind == "1.t_dense_tensor_array";
  if (kind != "0.t_dtensor" && kind != "0.t_vec" && !is_array) {
    return Type{.kind = Type::Kind::kOpaque};
  }
  DIMSAT_ASSIGN_OR_RETURN(const auto parts, Member<JsonList>(json, "D"));
  if (kind == "0.t_dtensor") return ReadTensorType(arena, parts);
  std::vector<Type> members;
  if (is_array) {
    // The dims of a tensor array are a hint that its members need not follow, even in rank.
    DIMSAT_ASSIGN_OR_RETURN(const Type hint, ReadTensorType(arena, parts));
    members.push_back({.kind = hint.kind, .dtype = hint.dtype});
    return Type{.kind = Type::Kind::kSequence, .members = arena.Copy(members)};
  }
  for (const Json part : parts) {
    DIMSAT_ASSIGN_OR_RETURN(members.emplace_back(), ReadPirType(arena, part, depth + 1));
  }
  return Type{.kind = Type::Kind::kTuple, .members = arena.Copy(members)};
}

absl::StatusOr<Attribute> ReadPirAttribute(internal::Arena& arena, Json json) {
  DIMSAT_ASSIGN_OR_RETURN(const auto name, Member<std::string_view>(json, "N"));
  DIMSAT_ASSIGN_OR_RETURN(const auto value, Member<Json>(json, "AT"));
  const absl::StatusOr<Payload> payload = ReadPayload(arena, value);
  if (payload.ok()) return Attribute{arena.Text(name), *payload};
  return absl::Status(payload.status().code(),
                      absl::StrFormat("attribute '%s': %s", name, payload.status().message()));
}

}  // namespace dimsat::paddle
