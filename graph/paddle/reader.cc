// The regions, ops and values of PIR JSON. Its versions differ only in the width and presence of
// attributes, so one reader serves them all.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "constant_source.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"
#include "graph_limits.h"
#include "paddle/json_fault.h"
#include "paddle/pir_attributes.h"

namespace dimsat {
namespace paddle {
namespace {

// "1.conv2d" is pd_op's conv2d.
std::pair<std::string_view, std::string_view> SplitOpName(std::string_view name) {
  constexpr std::array<std::string_view, 5> kDialects = {"builtin", "pd_op", "cf", "custom_op",
                                                         "pd_dist"};
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) return {{}, name};
  const bool numbered = dot == 1 && name[0] >= '0' && name[0] - '0' < std::ssize(kDialects);
  return {numbered ? kDialects[name[0] - '0'] : name.substr(0, dot), name.substr(dot + 1)};
}

// The items of a list that may be left out.
absl::StatusOr<std::vector<Json>> Items(Json object, std::string_view key) {
  std::vector<Json> items;
  if (object[key].error() == simdjson::NO_SUCH_FIELD) return items;
  DIMSAT_ASSIGN_OR_RETURN(const auto list, Member<JsonList>(object, key));
  items.reserve(list.size());
  for (const Json item : list) items.push_back(item);
  return items;
}

class ProgramReader {
 public:
  absl::StatusOr<Graph> Read(Json document) && {
    std::string_view magic;
    if (document["base_code"]["magic"].get(magic) != simdjson::SUCCESS || magic != "pir" ||
        document["base_code"]["version"].get(graph_.version) != simdjson::SUCCESS) {
      return absl::InvalidArgumentError(
          "this JSON is not a Paddle program: it has no base_code with magic \"pir\" and a "
          "version");
    }
    if (const absl::Status status = ReadProgram(document); !status.ok()) {
      return absl::Status(status.code(), absl::StrCat(Describe(place_), ": ", status.message()));
    }
    return std::move(graph_);
  }

 private:
  // What is being read. An error leaves it where that happened.
  struct Place {
    std::string_view block = "program";
    int64_t position = -1;
    Node node;
  };

  struct Block {
    int depth = 0;
    std::vector<ValueId> arguments, constants, results;
    std::vector<Node> nodes;
    std::vector<std::pair<int64_t, ValueId>> fetched;  // By column.
    bool ended = false;
  };

  struct Definition {
    ValueId id = kAbsent;
    bool visible = true;
  };

  static std::string Describe(const Place& place) {
    if (place.position < 0) return std::string(place.block);
    const std::string op = absl::StrFormat("%s, op %d", place.block, place.position);
    if (place.node.op.empty()) return op;
    return absl::StrFormat("%s (%s.%s)", op, place.node.domain, place.node.op);
  }

  absl::Status ReadProgram(Json document) {
    graph_.dialect = Dialect::kPaddle;
    graph_.arena = arena_;
    DIMSAT_ASSIGN_OR_RETURN(const auto program, Member<Json>(document, "program"));
    DIMSAT_ASSIGN_OR_RETURN(const std::vector<Json> regions, Items(program, "regions"));
    if (regions.size() != 1) return absl::InvalidArgumentError("expected exactly one region");
    DIMSAT_ASSIGN_OR_RETURN(graph_.main, ReadRegion(regions[0], 0));
    return absl::OkStatus();
  }

  absl::StatusOr<Region> ReadRegion(Json json, int depth) {
    DIMSAT_RETURN_IF_ERROR(internal::CheckNesting(depth, "regions"));
    DIMSAT_ASSIGN_OR_RETURN(const std::vector<Json> blocks, Items(json, "blocks"));
    if (blocks.empty()) return Region{};
    if (blocks.size() > 1) return absl::InvalidArgumentError("a region has several blocks");
    DIMSAT_ASSIGN_OR_RETURN(const auto name, Member<std::string_view>(blocks[0], "#"));
    const Place outer = std::exchange(place_, {.block = name});
    const size_t first_local = visible_.size();
    Block block{.depth = depth};
    DIMSAT_RETURN_IF_ERROR(ReadBlock(blocks[0], block));
    for (; visible_.size() > first_local; visible_.pop_back()) {
      definitions_[visible_.back()].visible = false;
    }
    place_ = outer;
    std::ranges::sort(block.fetched);
    for (const auto& [column, value] : block.fetched) block.results.push_back(value);
    return Region{.name = arena_->Text(name),
                  .arguments = arena_->Copy(block.arguments),
                  .constants = arena_->Copy(block.constants),
                  .nodes = arena_->Copy(block.nodes),
                  .results = arena_->Copy(block.results)};
  }

  absl::Status ReadBlock(Json json, Block& block) {
    for (const std::string_view key : {"args", "kwargs"}) {
      DIMSAT_ASSIGN_OR_RETURN(const std::vector<Json> arguments, Items(json, key));
      for (const Json argument : arguments) {
        DIMSAT_ASSIGN_OR_RETURN(const ValueId id, Define(argument, "#"));
        if (id == kAbsent) return absl::InvalidArgumentError("a block argument has no type");
        block.arguments.push_back(id);
        std::string_view keyword;
        if (argument["key"].get(keyword) == simdjson::SUCCESS) Alias(id, arena_->Text(keyword));
      }
    }
    DIMSAT_ASSIGN_OR_RETURN(const auto ops, Member<JsonList>(json, "ops"));
    for (const Json op : ops) {
      place_ = {.block = place_.block, .position = place_.position + 1};
      DIMSAT_RETURN_IF_ERROR(internal::CheckCount(++node_count_, "nodes"));
      DIMSAT_ASSIGN_OR_RETURN(const auto name, Member<std::string_view>(op, "#"));
      if (block.ended) return absl::InvalidArgumentError("it follows the block's yield");
      DIMSAT_RETURN_IF_ERROR(name == "p" ? ReadParameter(op, block) : ReadOp(name, op, block));
    }
    return absl::OkStatus();
  }

  // kAbsent for an unused optional result.
  absl::StatusOr<ValueId> Define(Json json, std::string_view key) {
    DIMSAT_ASSIGN_OR_RETURN(const auto number, Member<int64_t>(json, key));
    DIMSAT_ASSIGN_OR_RETURN(const auto type_json, Member<Json>(json, "TT"));
    DIMSAT_ASSIGN_OR_RETURN(const Type type, ReadPirType(*arena_, type_json));
    DIMSAT_RETURN_IF_ERROR(internal::CheckCount(graph_.values.size() + 1, "values"));
    if (number == 0) return kAbsent;
    const bool absent = type.kind == Type::Kind::kUnknown;
    const ValueId id = absent ? kAbsent : static_cast<ValueId>(graph_.values.size());
    if (!definitions_.try_emplace(number, Definition{id}).second) {
      return absl::InvalidArgumentError(absl::StrFormat("%%%d is defined twice", number));
    }
    visible_.push_back(number);
    if (!absent) {
      graph_.values.push_back({.name = arena_->Text(absl::StrCat("%", number)), .declared = type});
    }
    return id;
  }

  absl::StatusOr<ValueId> Use(Json json, size_t position) const {
    DIMSAT_ASSIGN_OR_RETURN(const auto number, Member<int64_t>(json, "%"));
    if (number == 0) return kAbsent;
    const auto found = definitions_.find(number);
    if (found != definitions_.end() && found->second.visible) return found->second.id;
    return absl::InvalidArgumentError(absl::StrFormat(
        "operand %d is %%%d, which %s", position, number,
        found == definitions_.end() ? "no earlier op defines" : "belongs to another block"));
  }

  void Alias(ValueId id, std::string_view alias) {
    if (id != kAbsent && graph_.values[id].alias.empty()) graph_.values[id].alias = alias;
  }

  absl::Status ReadParameter(Json json, Block& block) {
    place_.node = {.domain = "builtin", .op = "parameter"};
    DIMSAT_ASSIGN_OR_RETURN(const auto result, Member<Json>(json, "O"));
    DIMSAT_ASSIGN_OR_RETURN(const ValueId id, Define(result, "%"));
    if (id == kAbsent) return absl::InvalidArgumentError("it has no type");
    std::string_view name;
    if (json["A"].at(3).get(name) == simdjson::SUCCESS) Alias(id, arena_->Text(name));
    Value& value = graph_.values[id];
    std::vector<int64_t> dims;
    for (const Extent& extent : value.declared.dims) dims.push_back(extent.size);
    if (value.declared.ranked && internal::AreConstantDims(dims)) {
      value.constant = arena_->New(Constant{value.declared.dtype, arena_->Copy(dims)});
      block.constants.push_back(id);
    } else if (block.depth == 0) {
      // Only the weights file knows its shape, so it is as free as an input.
      block.arguments.push_back(id);
    } else {
      return absl::InvalidArgumentError("its shape is not static");
    }
    return absl::OkStatus();
  }

  // Reads each item of the list `json[key]` into the arena.
  template <typename T, typename ReadItem>
  absl::Status ReadList(Json json, std::string_view key, std::span<const T>& list, ReadItem read) {
    DIMSAT_ASSIGN_OR_RETURN(const std::vector<Json> items, Items(json, key));
    const std::span<T> filled = arena_->Array<T>(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      DIMSAT_ASSIGN_OR_RETURN(filled[i], read(items[i], i));
    }
    list = filled;
    return absl::OkStatus();
  }

  absl::Status ReadOp(std::string_view name, Json json, Block& block) {
    const auto [domain, op] = SplitOpName(arena_->Text(name));
    Node node =
        place_.node = {.domain = domain, .op = op, .opset = static_cast<int32_t>(graph_.version)};
    DIMSAT_RETURN_IF_ERROR(
        ReadList(json, "I", node.inputs, [&](Json item, size_t i) { return Use(item, i); }));
    DIMSAT_RETURN_IF_ERROR(ReadList(json, "A", node.attributes, [&](Json item, size_t) {
      return ReadPirAttribute(*arena_, item);
    }));
    // Before the results, which the regions must not see.
    DIMSAT_RETURN_IF_ERROR(ReadList(json, "regions", node.regions, [&](Json item, size_t) {
      return ReadRegion(item, block.depth + 1);
    }));
    DIMSAT_RETURN_IF_ERROR(
        ReadList(json, "O", node.outputs, [&](Json item, size_t) { return Define(item, "%"); }));
    return File(node, block);
  }

  // The ops that mark a block's inputs and outputs become its arguments and results.
  absl::Status File(const Node& node, Block& block) {
    const auto is = [&node](std::string_view domain, std::string_view op) {
      return node.op == op && node.domain == domain;
    };
    if (is("cf", "yield")) {
      if (!node.outputs.empty()) return absl::InvalidArgumentError("it takes no results");
      block.results.assign(node.inputs.begin(), node.inputs.end());
      block.ended = true;
      return absl::OkStatus();
    }
    const bool is_input = block.depth == 0 && (is("pd_op", "data") || is("pd_op", "feed"));
    const bool is_output = block.depth == 0 && is("pd_op", "fetch");
    if (is_input || is_output) {
      const size_t operands = is_input ? 0 : 1;
      if (node.inputs.size() != operands || node.outputs.size() != 1 || node.output(0) == kAbsent) {
        return absl::InvalidArgumentError(absl::StrFormat(
            "expected %s and one result, but it has %d and %d",
            is_input ? "no operands" : "one operand", node.inputs.size(), node.outputs.size()));
      }
      Alias(node.output(0), node.String("name", ""));
    }
    if (is_input) {
      block.arguments.push_back(node.output(0));
      return absl::OkStatus();
    }
    if (is_output) block.fetched.emplace_back(node.Int("col", 0), node.output(0));
    if (block.depth == 0 && is("builtin", "shadow_output") && node.input(0) != kAbsent) {
      Alias(node.input(0), node.String("output_name", ""));
      block.results.push_back(node.input(0));
    }
    block.nodes.push_back(node);
    return absl::OkStatus();
  }

  std::shared_ptr<internal::Arena> arena_ = std::make_shared<internal::Arena>();
  Graph graph_;
  Place place_;
  absl::flat_hash_map<int64_t, Definition> definitions_;  // By the file's numbers.
  std::vector<int64_t> visible_;                          // Innermost block last.
  size_t node_count_ = 0;
};

}  // namespace
}  // namespace paddle

absl::StatusOr<Graph> ParsePaddle(std::string_view json) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (json.starts_with(kByteOrderMark)) json.remove_prefix(kByteOrderMark.size());
  simdjson::dom::parser parser;
  paddle::Json document;
  const simdjson::padded_string padded(json);
  const simdjson::error_code error = parser.parse(padded).get(document);
  if (error == simdjson::SUCCESS) return paddle::ProgramReader().Read(document);
  if (error == simdjson::CAPACITY || error == simdjson::MEMALLOC) {
    return absl::ResourceExhaustedError("the JSON is too large to read");
  }
  return absl::InvalidArgumentError("malformed JSON at " + paddle::DescribeJsonFault(json));
}

}  // namespace dimsat
