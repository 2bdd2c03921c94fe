// Appends JSON to a string, and places the commas.
//
//   JsonWriter json(out);
//   json.BeginObject().Key("shape").BeginArray().Int(3).String("h").EndArray().EndObject();
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dimsat::report {

class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& EndArray() { return Close(']'); }
  JsonWriter& Key(std::string_view key);

  // Any bytes give valid JSON: see AsUtf8.
  JsonWriter& String(std::string_view text);
  JsonWriter& Strings(const std::vector<std::string>& texts);
  JsonWriter& Int(int64_t value);
  // `value` must be finite.
  JsonWriter& Double(double value);
  JsonWriter& Bool(bool value) { return Raw(value ? "true" : "false"); }
  JsonWriter& Null() { return Raw("null"); }
  // A value that is JSON already.
  JsonWriter& Raw(std::string_view json);

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);
  void Separate();

  std::string& out_;
  bool after_value_ = false;
};

}  // namespace dimsat::report
