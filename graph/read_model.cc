// Tells the formats apart.
#include <filesystem>

#include "absl/strings/str_format.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"
#include "files.h"
#include "onnx/model_file.h"

namespace dimsat {
namespace {

// No ModelProto starts with a brace, a blank or a byte-order mark.
bool IsJsonObject(std::string_view bytes) {
  const size_t first = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != std::string_view::npos && bytes[first] == '{';
}

// What to say of a file that is easily mistaken for a model; else empty.
std::string_view Mistake(const std::filesystem::path& path, std::string_view bytes) {
  if (bytes.empty()) return "the file is empty";
  if (bytes.starts_with("version https://git-lfs")) {
    return "this is a Git LFS pointer, not a model; fetch the model with `git lfs pull`";
  }
  // A ProgramDesc starts with its first block: a length, the index 0 and the parent -1.
  constexpr std::string_view kFirstBlock("\x08\x00\x10\xff", 4);
  if (path.extension() == ".pdmodel" || bytes.substr(0, 10).find(kFirstBlock) != bytes.npos) {
    return "this is a legacy Paddle model. To convert it, run this in Python with Paddle 3: "
           "from paddle import pir; from paddle.base import core; "
           "old = core.ProgramDesc(open('NAME.pdmodel', 'rb').read()); "
           "core.serialize_pir_program(pir.translate_to_pir(old), 'NAME.json')";
  }
  if (path.extension() == ".pdiparams") {
    return "this holds a Paddle model's weights; the program is the .json file beside it";
  }
  return {};
}

}  // namespace

absl::StatusOr<Graph> ReadModel(const std::string& path) {
  DIMSAT_ASSIGN_OR_RETURN(auto file, internal::InputFile::Open(path));
  DIMSAT_ASSIGN_OR_RETURN(onnx::ModelBytes bytes, onnx::ModelBytes::Load(std::move(file)));
  const std::string_view mistake = Mistake(path, bytes.image());
  absl::StatusOr<Graph> graph =
      IsJsonObject(bytes.image())
          ? ParsePaddle(bytes.image())
          : onnx::ReadModelProto(std::move(bytes), onnx::DataFolders::Beside(path));
  if (graph.ok()) return graph;
  return absl::Status(graph.status().code(),
                      mistake.empty() ? absl::StrFormat("%s: %s", path, graph.status().message())
                                      : absl::StrFormat("%s: %s", path, mistake));
}

}  // namespace dimsat
