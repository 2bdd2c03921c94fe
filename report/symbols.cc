#include "symbols.h"

namespace dimsat::report {

void WriteSymbols(JsonWriter& json, const Inference& inference) {
  const auto write_bound = [&](std::string_view key, const std::optional<Dim>& bound) {
    if (!bound) return;
    const std::optional<int64_t> constant = bound->AsConstant();
    json.Key(key);
    constant ? json.Int(*constant) : bound->ok() ? json.String(bound->ToString()) : json.Null();
  };
  json.Key("symbols").BeginObject();
  for (const SymbolInfo& symbol : inference.symbols) {
    json.Key(symbol.name).BeginObject().Key("origin").String(Name(symbol.origin));
    if (symbol.origin == Origin::kInput) {
      json.Key("label").String(symbol.label);
    } else {
      json.Key("node").String(symbol.node);
    }
    write_bound("min", symbol.min);
    write_bound("max", symbol.max);
    if (symbol.value) json.Key("value").String(symbol.value->ToString());
    if (symbol.per_iteration) json.Key("per_iteration").Bool(true);
    json.EndObject();
  }
  json.EndObject();
}

}  // namespace dimsat::report
