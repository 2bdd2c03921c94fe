#include "onnx/model_bytes.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"
#include "onnx/wire.h"

namespace dimsat::onnx {
namespace {

// Up to this size, reading all of a file is cheaper than finding what to leave out.
constexpr size_t kReadWholeLimit = size_t{1} << 20;

// What a part of a model is, as far as it leads to weights.
enum class Part : uint8_t {
  kOther,
  kModel,
  kFunction,
  kGraph,
  kNode,
  kAttribute,
  kTensor,
  kElements
};

Part PartInside(Part outer, uint32_t tag) {
  static constexpr struct {
    Part outer;
    uint32_t tag;
    Part inner;
  } kWaysToWeights[] = {
      {Part::kModel, wire::model::kGraph, Part::kGraph},
      {Part::kModel, wire::model::kFunction, Part::kFunction},
      {Part::kFunction, wire::function::kNode, Part::kNode},
      {Part::kGraph, wire::graph::kNode, Part::kNode},
      {Part::kGraph, wire::graph::kInitializer, Part::kTensor},
      {Part::kNode, wire::node::kAttribute, Part::kAttribute},
      {Part::kAttribute, wire::attribute::kGraph, Part::kGraph},
      {Part::kAttribute, wire::attribute::kTensor, Part::kTensor},
      {Part::kTensor, wire::tensor::kRaw, Part::kElements},
      {Part::kTensor, wire::Packed(wire::tensor::kFloats), Part::kElements},
      {Part::kTensor, wire::Packed(wire::tensor::kDoubles), Part::kElements},
      {Part::kTensor, wire::Packed(wire::tensor::kInt32s), Part::kElements},
      {Part::kTensor, wire::Packed(wire::tensor::kInt64s), Part::kElements},
  };
  for (const auto& way : kWaysToWeights) {
    if (way.outer == outer && way.tag == tag) return way.inner;
  }
  return Part::kOther;
}

// Fills an image from front to back, a little ahead of the field that it is looking at.
class ImageLoader {
 public:
  ImageLoader(const internal::InputFile& file, std::span<char> image)
      : file_(file), image_(image) {}

  absl::Status Load(std::string_view bytes, Part part, int depth = 0) {
    const char* const end = bytes.data() + bytes.size();
    const bool large = bytes.size() >= ModelBytes::kMinHole;
    if (large && part == Part::kElements) {
      holes.push_back(bytes);
      loaded_ = std::max<size_t>(loaded_, end - image_.data());
    } else if (large && part != Part::kOther && depth < 3 * kMaxNesting) {
      try {
        while (!bytes.empty()) {
          DIMSAT_RETURN_IF_ERROR(
              LoadUpTo(bytes.data() + std::min(bytes.size(), wire::kMaxHeaderBytes)));
          const wire::Field field = wire::PopField(bytes);
          if (field.contents.empty()) continue;
          DIMSAT_RETURN_IF_ERROR(Load(field.contents, PartInside(part, field.tag), depth + 1));
        }
      } catch (const wire::Corrupt&) {
        // The reader will say so.
      }
    }
    return LoadUpTo(end);
  }

  std::vector<std::string_view> holes;

 private:
  absl::Status LoadUpTo(const char* end) {
    constexpr size_t kReadAhead = size_t{8} << 10;
    const auto wanted = static_cast<size_t>(end - image_.data());
    if (wanted <= loaded_) return absl::OkStatus();
    const size_t from = std::exchange(loaded_, std::min(wanted + kReadAhead, image_.size()));
    return file_.Read(from, image_.subspan(from, loaded_ - from));
  }

  const internal::InputFile& file_;
  std::span<char> image_;
  size_t loaded_ = 0;
};

}  // namespace

ModelBytes::ModelBytes(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  image_ = *owner;
  owner_ = owner;
}

absl::StatusOr<ModelBytes> ModelBytes::Load(std::unique_ptr<internal::InputFile> file) {
  ModelBytes model;
  const size_t size = file->size();
  if (size == 0) return model;
  const bool whole = size <= kReadWholeLimit;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | (whole ? MAP_POPULATE : MAP_NORESERVE), -1, 0);
  if (start == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot make room for the model");
  model.owner_ = {start, [size](void* memory) { munmap(memory, size); }};
  model.image_ = {static_cast<char*>(start), size};
  // With huge pages, each tensor's name would cost 2 MiB.
  if (!whole) madvise(start, size, MADV_NOHUGEPAGE);

  ImageLoader loader(*file, {static_cast<char*>(start), size});
  DIMSAT_RETURN_IF_ERROR(loader.Load(model.image_, whole ? Part::kOther : Part::kModel));
  model.holes_ = std::move(loader.holes);
  if (!model.holes_.empty()) model.file_ = std::move(file);
  return model;
}

std::span<const std::string_view> ModelBytes::HolesIn(std::string_view part) const {
  const auto first_from = [this](const char* place) {
    return std::ranges::partition_point(
        holes_, [place](std::string_view hole) { return hole.data() < place; });
  };
  return {first_from(part.data()), first_from(part.data() + part.size())};
}

bool ModelBytes::HasHoles(std::string_view part) const { return !HolesIn(part).empty(); }

absl::Status ModelBytes::Stream(std::string_view part, internal::Sink sink) const {
  for (const std::string_view hole : HolesIn(part)) {
    DIMSAT_RETURN_IF_ERROR(sink({part.data(), hole.data()}));
    DIMSAT_RETURN_IF_ERROR(file_->Stream(hole.data() - image_.data(), hole.size(), sink));
    part.remove_prefix(hole.data() + hole.size() - part.data());
  }
  return sink(part);
}

absl::StatusOr<std::string> ModelBytes::Fetch(std::string_view part) const {
  std::string bytes;
  bytes.reserve(part.size());
  DIMSAT_RETURN_IF_ERROR(Stream(part, internal::AppendTo{bytes}));
  return bytes;
}

}  // namespace dimsat::onnx
