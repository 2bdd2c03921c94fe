#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "dimsat/graph.h"

namespace dimsat {
namespace {

struct FingerprintWriter {
  // What is not understood, or is large, equals nothing else.
  void operator()(const void* address) const { absl::StrAppendFormat(&text, "%p,", address); }
  void operator()(const std::monostate& unread) const { (*this)(&unread); }
  void operator()(const Attribute::Reference& reference) const { (*this)(&reference); }
  void operator()(int64_t x) const { absl::StrAppend(&text, x, ","); }
  void operator()(double x) const { absl::StrAppendFormat(&text, "%a,", x); }
  void operator()(std::string_view x) const {
    absl::StrAppend(&text, x.size(), ":");
    text += x;
  }

  template <typename T>
  void operator()(std::span<const T> all) const {
    text += '[';
    for (const T& x : all) (*this)(x);
    text += ']';
  }

  void operator()(const Constant* tensor) const {
    constexpr int64_t kMaxCompared = 4096;
    if (tensor->element_count() > kMaxCompared) return (*this)(static_cast<const void*>(tensor));
    const absl::StatusOr<std::span<const std::byte>> bytes = tensor->Bytes();
    if (!bytes.ok()) return (*this)(static_cast<const void*>(tensor));
    (*this)(Name(tensor->dtype));
    (*this)(tensor->dims);
    (*this)(std::string_view(reinterpret_cast<const char*>(bytes->data()), bytes->size()));
  }

  std::string& text;
};

}  // namespace

std::string Node::Fingerprint() const {
  std::string text;
  const FingerprintWriter write{text};
  write(domain);
  write(op);
  write(int64_t{function});
  if (!regions.empty()) write(regions.data());
  for (const ValueId id : outputs) text += id == kAbsent ? '-' : '+';
  for (const Attribute& attribute : attributes) {
    text += '@';
    write(attribute.name);
    std::visit(write, attribute.value);
  }
  return text + ';';
}

}  // namespace dimsat
