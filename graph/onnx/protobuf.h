// The wire format of Protocol Buffers. A message is a run of fields, each a tag and then a number
// or a length and that many bytes. Nothing is copied, and nested messages are opened on request.
//
//   for (const Field& field : Fields(message)) {
//     if (field.tag == Bytes(3)) Use(field.contents);
//   }
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string>
#include <string_view>

namespace dimsat::onnx::wire {

// Thrown on malformed input. Each entry point of graph/onnx catches it.
struct Corrupt {};

// A tag holds a field's number and its wire type. Comparing both means that a field of the wrong
// wire type is skipped like an unknown one.
constexpr uint32_t Varint(uint32_t number) { return number << 3; }
constexpr uint32_t Fixed64(uint32_t number) { return (number << 3) | 1; }
constexpr uint32_t Bytes(uint32_t number) { return (number << 3) | 2; }
constexpr uint32_t Fixed32(uint32_t number) { return (number << 3) | 5; }
// The packed form of a repeated number.
constexpr uint32_t Packed(uint32_t tag) { return Bytes(tag >> 3); }

// A tag and then a number or a length take no more than this.
inline constexpr size_t kMaxHeaderBytes = 20;

struct Field {
  int64_t Int() const { return static_cast<int64_t>(number); }
  float Float() const { return std::bit_cast<float>(static_cast<uint32_t>(number)); }

  uint32_t tag = 0;
  uint64_t number = 0;        // Unless it is a Bytes field.
  std::string_view contents;  // If it is.
  std::string_view encoded;   // All of it, with its tag.
};

// Each Pop removes what it returns from the front of `bytes`.

inline uint64_t PopVarint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 127U} << shift;
    if (byte < 128) return number;
  }
  throw Corrupt();
}

inline std::string_view PopBytes(std::string_view& bytes, uint64_t count) {
  if (count > bytes.size()) throw Corrupt();
  const std::string_view front(bytes.data(), count);
  bytes.remove_prefix(count);
  return front;
}

template <typename T>
T PopFixed(std::string_view& bytes) {
  T number;
  std::memcpy(&number, PopBytes(bytes, sizeof number).data(), sizeof number);
  return number;
}

inline Field PopField(std::string_view& bytes) {
  const char* const start = bytes.data();
  const uint64_t tag = PopVarint(bytes);
  if (tag < Varint(1) || tag > UINT32_MAX) throw Corrupt();
  Field field{.tag = static_cast<uint32_t>(tag)};
  switch (tag & 7) {
    case Bytes(0):
      field.contents = PopBytes(bytes, PopVarint(bytes));
      break;
    case Varint(0):
      field.number = PopVarint(bytes);
      break;
    case Fixed32(0):
      field.number = PopFixed<uint32_t>(bytes);
      break;
    case Fixed64(0):
      field.number = PopFixed<uint64_t>(bytes);
      break;
    default:
      throw Corrupt();
  }
  field.encoded = {start, bytes.data()};
  return field;
}

// The fields of a message, for a range-based loop. It is its own iterator.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  Fields begin() const { return ++Fields(*this); }
  std::default_sentinel_t end() const { return {}; }

  const Field& operator*() const { return field_; }
  bool operator==(std::default_sentinel_t) const { return field_.tag == 0; }
  Fields& operator++() {
    field_ = rest_.empty() ? Field() : PopField(rest_);
    return *this;
  }

 private:
  std::string_view rest_;
  Field field_;
};

// Calls `visit` with the contents of each occurrence of a Bytes field.
template <typename Visit>
void ForEach(std::string_view message, uint32_t tag, Visit visit) {
  for (const Field& field : Fields(message)) {
    if (field.tag == tag) visit(field.contents);
  }
}

// The contents of a Bytes field. If there is none, data() is null.
inline std::string_view Find(std::string_view message, uint32_t tag) {
  std::string_view last;
  ForEach(message, tag, [&last](std::string_view contents) { last = contents; });
  return last;
}

// Calls `visit` with each integer in `field`, packed or not.
template <typename Visit>
void ForEachInt(const Field& field, Visit visit) {
  if (field.tag != Packed(field.tag)) return visit(field.Int());
  for (std::string_view rest = field.contents; !rest.empty();) {
    visit(static_cast<int64_t>(PopVarint(rest)));
  }
}

// A whole Varint field, or what comes before the `number` bytes of a Bytes field.
inline std::string Header(uint32_t tag, uint64_t number) {
  std::string bytes;
  for (uint64_t rest : {uint64_t{tag}, number}) {
    for (; rest >= 128; rest >>= 7) bytes.push_back(static_cast<char>(rest | 128));
    bytes.push_back(static_cast<char>(rest));
  }
  return bytes;
}

inline std::string Encode(uint32_t tag, std::string_view contents) {
  return Header(tag, contents.size()).append(contents);
}

}  // namespace dimsat::onnx::wire
