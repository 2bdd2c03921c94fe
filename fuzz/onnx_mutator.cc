// Changes to an ONNX model that mostly keep it well-formed.
#include <algorithm>
#include <cstring>

#include "dimsat/op_rules.h"
#include "mutations.h"
#include "onnx/protobuf.h"

namespace dimsat::fuzz {
namespace {

namespace wire = onnx::wire;

// Empty if `bytes` are not a message.
std::vector<wire::Field> FieldsOf(std::string_view bytes) try {
  std::vector<wire::Field> fields;
  for (const wire::Field& field : wire::Fields(bytes)) fields.push_back(field);
  return fields;
} catch (const wire::Corrupt&) {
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
  const std::vector<wire::Field> fields = FieldsOf(bytes);
  if (fields.empty()) return ChangeBytes(std::string(bytes), random);
  // The longer of two, since most of a model is inside one field.
  const wire::Field& one = OneOf(fields, random);
  const wire::Field& other = OneOf(fields, random);
  const wire::Field& field = one.encoded.size() > other.encoded.size() ? one : other;
  std::string changed;
  if (random() % 8 == 0) {
    if (random() % 2 == 0) changed.append(field.encoded).append(field.encoded);
  } else if (field.tag == wire::Packed(field.tag)) {
    changed = wire::Encode(field.tag, ChangeMessage(field.contents, random));
  } else if (field.tag == wire::Varint(field.tag >> 3)) {
    changed = wire::Header(field.tag, AwkwardInteger(random));
  } else {
    const float number = 1 / static_cast<float>(AwkwardInteger(random));
    changed = field.encoded;
    std::memcpy(&changed[changed.size() - sizeof number], &number, sizeof number);
  }
  return std::string(bytes).replace(field.encoded.data() - bytes.data(), field.encoded.size(),
                                    changed);
}

}  // namespace
}  // namespace dimsat::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t limit, unsigned seed) {
  return dimsat::fuzz::Mutate(data, size, limit, seed, dimsat::fuzz::ChangeMessage);
}
