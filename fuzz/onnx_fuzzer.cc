// Reads an ONNX model, infers its shapes, and writes it back.
#include <algorithm>
#include <utility>

#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "inference.h"
#include "mutations.h"
#include "protozero/pbf_reader.hpp"
#include "protozero/pbf_writer.hpp"

namespace dimsat::fuzz {
namespace {

struct Field {
  uint32_t tag;
  protozero::pbf_wire_type type;
  std::string encoded;
};

// Empty if `bytes` are not a message.
std::vector<Field> FieldsOf(std::string_view bytes) try {
  std::vector<Field> fields;
  protozero::pbf_reader reader(bytes.data(), bytes.size());
  for (const char* start = bytes.data(); reader.next(); start = reader.data().data()) {
    fields.push_back({reader.tag(), reader.wire_type()});
    reader.skip();
    fields.back().encoded.assign(start, reader.data().data());
  }
  return fields;
} catch (const protozero::exception&) {
  return {};
}

// Changes a name or the elements of a tensor.
std::string ChangeBytes(std::string bytes, Random& random) {
  static const std::vector<std::string> ops = OpRules::BuiltInNames(Dialect::kOnnx);
  if (std::binary_search(ops.begin(), ops.end(), bytes)) return OneOf(ops, random);
  if (bytes.empty() || bytes.size() % sizeof(int64_t) != 0 || random() % 4 == 0) return "";
  const int64_t element = AwkwardInteger(random);
  return bytes.replace(random() % bytes.size() / sizeof element * sizeof element, sizeof element,
                       reinterpret_cast<const char*>(&element), sizeof element);
}

// Drops, repeats or changes one field, at any depth.
std::string ChangeMessage(std::string_view bytes, Random& random) {
  std::vector<Field> fields = FieldsOf(bytes);
  if (fields.empty()) return ChangeBytes(std::string(bytes), random);
  // The longer of two, since most of a model is inside one field.
  Field& one = fields[random() % fields.size()];
  Field& other = fields[random() % fields.size()];
  Field& field = one.encoded.size() > other.encoded.size() ? one : other;
  const std::string old = std::exchange(field.encoded, "");
  protozero::pbf_reader reader(old);
  reader.next();
  if (random() % 8 == 0) {
    if (random() % 2 == 0) field.encoded = old + old;
  } else if (field.type == protozero::pbf_wire_type::length_delimited) {
    protozero::pbf_writer(field.encoded)
        .add_bytes(field.tag, ChangeMessage(reader.get_bytes(), random));
  } else if (field.type == protozero::pbf_wire_type::varint) {
    protozero::pbf_writer(field.encoded).add_int64(field.tag, AwkwardInteger(random));
  } else {
    protozero::pbf_writer(field.encoded)
        .add_float(field.tag, 1 / static_cast<float>(AwkwardInteger(random)));
  }
  std::string message;
  for (const Field& each : fields) message += each.encoded;
  return message;
}

}  // namespace
}  // namespace dimsat::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t limit, unsigned seed) {
  return dimsat::fuzz::Mutate(data, size, limit, seed, dimsat::fuzz::ChangeMessage);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace fuzz = dimsat::fuzz;
  const auto graph = dimsat::ParseOnnx(std::string(fuzz::TextOf(data, size)));
  if (!graph.ok()) return 0;
  const auto inference = fuzz::InferAndReport(*graph);
  if (!inference.ok()) return 0;
  if (const auto annotated = dimsat::SerializeAnnotated(*graph, *inference); annotated.ok()) {
    const absl::Status reread = dimsat::ParseOnnx(*annotated).status();
    fuzz::Expect(reread.ok(), "the annotated model can be read, but " + reread.ToString());
  }
  return 0;
}
