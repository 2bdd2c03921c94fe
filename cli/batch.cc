#include "batch.h"

#include "absl/strings/str_format.h"
#include "console.h"
#include "dimsat/report/verdicts.h"
#include "dimsat/status_macros.h"
#include "line_reader.h"
#include "query.h"
#include "simdjson.h"

namespace dimsat::cli {
namespace {

absl::Status AppendStrings(std::string_view key, simdjson::dom::element list,
                           std::vector<std::string_view>& strings) {
  const auto wrong_type = [key] {
    return absl::InvalidArgumentError(absl::StrFormat("\"%s\" must be a list of strings", key));
  };
  if (list.is_null()) return absl::OkStatus();
  simdjson::dom::array items;
  if (list.get(items) != simdjson::SUCCESS) return wrong_type();
  for (const simdjson::dom::element item : items) {
    if (item.get(strings.emplace_back()) != simdjson::SUCCESS) return wrong_type();
  }
  return absl::OkStatus();
}

// Keeps its buffers from line to line, so that an ordinary line allocates nothing here.
class Batch {
 public:
  Batch(Solver& solver, const ProveArguments& arguments)
      : solver_(solver), explain_(arguments.explain), common_(QueryOf(arguments)) {}

  void AnswerLine(std::string_view line) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    ++line_number_;
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;

    out_.clear();
    report::JsonWriter json(out_);
    const absl::StatusOr<simdjson::dom::object> object = ParseObject(line);
    WriteId(json.BeginObject(), object);
    if (const absl::Status status = object.ok() ? Decide(*object, json) : object.status();
        !status.ok()) {
      json.Key("verdict").String("error").Key("line").Int(line_number_);
      json.Key("error").String(std::string(status.message()));
    }
    json.EndObject();
    Print(out_.append("\n"));
  }

 private:
  absl::StatusOr<simdjson::dom::object> ParseObject(std::string_view line) {
    if (line.size() > kMaxLineBytes) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the line is longer than the limit of %d MiB", kMaxLineBytes >> 20));
    }
    padded_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    simdjson::dom::object object;
    const simdjson::error_code error =
        parser_.parse(padded_.data(), line.size(), /*realloc_if_needed=*/false).get(object);
    if (error == simdjson::SUCCESS) return object;
    return absl::InvalidArgumentError(
        absl::StrFormat(R"(expected one JSON object in UTF-8, such as {"claim": "n >= 0"}: %s)",
                        simdjson::error_message(error)));
  }

  static void WriteId(report::JsonWriter& json,
                      const absl::StatusOr<simdjson::dom::object>& object) {
    json.Key("id");
    simdjson::dom::element id;
    if (!object.ok() || object->at_key("id").get(id) != simdjson::SUCCESS) {
      json.Null();
    } else if (std::string_view text; id.get(text) == simdjson::SUCCESS) {
      json.String(text);
    } else {
      json.Raw(simdjson::minify(id));
    }
  }

  absl::Status Decide(simdjson::dom::object object, report::JsonWriter& json) {
    query_ = common_;
    if (object.at_key("claim").get(query_.expression) != simdjson::SUCCESS) {
      return absl::InvalidArgumentError(R"(expected a string under the key "claim")");
    }
    for (const auto [key, value] : object) {
      if (key == "assume") DIMSAT_RETURN_IF_ERROR(AppendStrings(key, value, query_.assumptions));
      if (key == "ints") DIMSAT_RETURN_IF_ERROR(AppendStrings(key, value, query_.signed_symbols));
    }
    solver_.ForgetEndedSymbols();
    const Solver::Scope scope(solver_);
    DIMSAT_ASSIGN_OR_RETURN(const Predicate claim, PoseClaim(solver_, query_));
    report::WriteAnswer(json, Answer(solver_, claim, explain_));
    return absl::OkStatus();
  }

  Solver& solver_;
  const bool explain_;
  const Query common_;  // The command line's --assume and --int, which hold for every line.
  int64_t line_number_ = 0;
  simdjson::dom::parser parser_;
  std::string padded_;
  Query query_;
  std::string out_;
};

}  // namespace

absl::Status ProveBatch(Solver& solver, const ProveArguments& arguments) {
  {
    // A fault on the command line is reported once, and not on every line.
    const Solver::Scope scope(solver);
    DIMSAT_RETURN_IF_ERROR(AssumePremises(solver, QueryOf(arguments)));
  }
  BufferOutput();
  Batch batch(solver, arguments);
  return ReadLines(
      *arguments.batch, [&batch](std::string_view line) { batch.AnswerLine(line); }, FlushOutput);
}

}  // namespace dimsat::cli
