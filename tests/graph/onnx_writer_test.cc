#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "dimsat/model_io.h"
#include "files.h"
#include "graph/onnx_bytes.h"
#include "graph/support.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;

class OnnxWriter : public ::testing::Test {
 protected:
  std::string Annotate(const std::string& model, const Type& type) {
    const Graph graph = Must(ParseOnnx(model));
    return Must(SerializeOnnx(graph, std::vector(graph.values.size(), type)));
  }

  // A model in the folder "in" with one tensor in `location`.
  Graph WithExternalData(const std::string& location) {
    const std::string tensor = pb::Tensor("w", DType::kInt8, {2}, pb::External(location));
    return Must(ReadModel(folder_.Write("in/m.onnx", pb::Model(pb::Initializer(tensor)))));
  }

  GraphBuilder types_;
  const Type vector_ = types_.TensorType(DType::kFloat32, {"n + 1", 2});
  const std::string vector_proto_ = pb::TensorType(DType::kFloat32, {"n + 1", 2});
  const ScratchFolder folder_;
};

TEST_F(OnnxWriter, ChangesNothingButDeclarationsAtAnyDepth) {
  const std::string odd = pb::Bytes(99, "odd") + pb::Int(98, 7) + pb::Float(97, 1);
  const auto model = [&](const std::string& dim, const std::string& new_info) {
    const std::string shape = pb::Bytes(1, dim + pb::Bytes(3, "DATA_BATCH") + odd) + odd;
    const std::string type = pb::Bytes(1, pb::Int(1, 1) + pb::Bytes(2, shape) + odd) + odd;
    const std::string body = pb::Node("Neg", {"x"}, {"t"}, odd) + odd + new_info;
    return pb::Model(
        pb::Node("Loop", {}, {}, pb::Attribute("body", pb::Bytes(6, body) + odd) + odd) +
            pb::Initializer(pb::Tensor("w", DType::kInt8, {1}, pb::External("w.bin") + odd)) +
            pb::Bytes(11, pb::Bytes(1, "x") + pb::Bytes(2, type) + odd) + odd,
        pb::Function("F", pb::Node("Neg", {"a"}, {"b"}, "", 7) + odd) + odd);
  };
  EXPECT_EQ(Annotate(model(pb::Int(1, 5), ""), types_.TensorType(DType::kFloat32, {"n"})),
            model(pb::Bytes(2, "n"), pb::ValueInfo("t", pb::TensorType(DType::kFloat32, {"n"}))));
}

TEST_F(OnnxWriter, ReplacesStaleDeclarationsAndAddsMissingOnesOnce) {
  const auto model = [](const std::string& type, const std::string& added) {
    return pb::Model(pb::Node("Split", {"x"}, {"a", "b", "", "y"}) + pb::Input("x", type) +
                     pb::Output("y", type) + pb::ValueInfo("a", type) + added);
  };
  const std::string expected = model(vector_proto_, pb::ValueInfo("b", vector_proto_));
  EXPECT_EQ(Annotate(model(pb::TensorType(DType::kInt8, {7}), ""), vector_), expected);
  EXPECT_EQ(Annotate(expected, vector_), expected);
}

TEST_F(OnnxWriter, DeclaresInitializersThatAreInputsOrOutputs) {
  const auto model = [](const std::string& type) {
    std::string tensors;
    for (const char* name : {"in", "out", "inner"}) {
      tensors += pb::Initializer(pb::Tensor(name, DType::kFloat32, {0, 2}, ""));
    }
    return pb::Model(tensors + pb::Input("in", type) + pb::Output("out", type));
  };
  EXPECT_EQ(Annotate(model(""), vector_), model(vector_proto_));
}

TEST_F(OnnxWriter, KeepsWhatItKnowsNoBetter) {
  const std::string model = pb::Model(pb::Input("x", vector_proto_));
  EXPECT_EQ(Annotate(model, {}), model);
  EXPECT_EQ(Annotate(model, types_.TensorType(DType::kUnknown, {3})), model);
  EXPECT_EQ(Annotate(model, {.kind = Type::Kind::kTensor, .dtype = DType::kFloat32}), model);
}

TEST_F(OnnxWriter, WritesContainersScalarsAndUnnamedAxes) {
  const Type list =
      types_.ContainerType(Type::Kind::kSequence, {types_.TensorType(DType::kInt64, {-1, 0})});
  for (const Type& type :
       {types_.ContainerType(Type::Kind::kOptional, {list}), types_.TensorType(DType::kBool, {})}) {
    const Graph graph = Must(ParseOnnx(Annotate(pb::Model(pb::Input("x", vector_proto_)), type)));
    EXPECT_EQ(Outline(graph.values[0].declared), Outline(type));
  }
}

TEST_F(OnnxWriter, SortsNodes) {
  const std::string first = pb::Node("Abs", {"x"}, {"a"});
  const std::string second = pb::Node("Neg", {"a"}, {"b"});
  EXPECT_EQ(Annotate(pb::Model(second + pb::Input("x") + first), {}),
            pb::Model(first + pb::Input("x") + second));
}

TEST_F(OnnxWriter, RefusesAGraphFromElsewhere) {
  EXPECT_THAT(MessageOf(SerializeOnnx(GraphBuilder().Finish({}), {})), HasSubstr("read from ONNX"));
}

TEST_F(OnnxWriter, ReplacesItsOwnInputThroughALinkAndKeepsPermissions) {
  namespace fs = std::filesystem;
  const std::string path = folder_.Write("m.onnx", pb::Model(pb::Input("x")));
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder_.Path("link.onnx"));
  const Graph graph = Must(ReadModel(path));
  ASSERT_TRUE(WriteOnnx(graph, std::vector{vector_}, folder_.Path("link.onnx")).ok());
  EXPECT_EQ(folder_.Read("m.onnx"), pb::Model(pb::Input("x", vector_proto_)));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(graph.values[0].name, "x");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_.Path(".")), {}), 2);
}

TEST_F(OnnxWriter, AWriteThatFailsHalfWayLeavesTheOldFile) {
  const Graph graph = Must(ParseOnnx(pb::Model(pb::Input(std::string(1000, 'x')))));
  const std::string path = folder_.Write("m.onnx", "precious");
  rlimit limit = {};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &limit), 0);
  const rlimit small = {100, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const absl::Status status = WriteOnnx(graph, {}, path);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(MessageOf(status), HasSubstr("m.onnx: File too large"));
  EXPECT_EQ(folder_.Read("m.onnx"), "precious");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.Path(".")), {}), 1);
}

TEST_F(OnnxWriter, TakesExternalDataAlongToAnotherFolder) {
  folder_.Write("in/sub/w.bin", "\x01\x02");
  const Graph graph = WithExternalData("sub/w.bin");
  for (const char* name : {"out/m.onnx", "out/m.onnx", "in/beside.onnx"}) {
    ASSERT_TRUE(WriteOnnx(graph, {}, folder_.Path(name)).ok());
    const Graph written = Must(ReadModel(folder_.Path(name)));
    EXPECT_THAT(Must(written.values[0].constant->Ints()), ::testing::ElementsAre(1, 2));
  }
}

TEST_F(OnnxWriter, NeverOverwritesWeights) {
  folder_.Write("in/w.bin", "ab");
  folder_.Write("out/w.bin", "cd");
  const Graph graph = WithExternalData("w.bin");
  EXPECT_THAT(MessageOf(WriteOnnx(graph, {}, folder_.Path("out/m.onnx"))),
              HasSubstr("another file"));
  EXPECT_THAT(MessageOf(WriteOnnx(graph, {}, folder_.Path("in/w.bin"))),
              HasSubstr("external data"));
  EXPECT_EQ(folder_.Read("in/w.bin") + folder_.Read("out/w.bin"), "abcd");
  EXPECT_FALSE(std::filesystem::exists(folder_.Path("out/m.onnx")));
}

TEST_F(OnnxWriter, PassesOverDataThatWasMissingAlready) {
  const Graph graph = WithExternalData("gone.bin");
  EXPECT_TRUE(WriteOnnx(graph, {}, folder_.Path("out/m.onnx")).ok());
  EXPECT_TRUE(absl::IsNotFound(DataFilesOf(graph).at(0).status));
}

TEST_F(OnnxWriter, RefusesToLeaveBehindDataThatIsOutOfReach) {
  std::filesystem::create_symlink(folder_.Write("elsewhere", "ab"), folder_.Path("in/link"));
  const Graph graph = WithExternalData("link");
  EXPECT_THAT(MessageOf(WriteOnnx(graph, {}, folder_.Path("out/m.onnx"))),
              HasSubstr("'link' is not inside the model's folder, so it cannot be taken along"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.Path("out/.")));
  EXPECT_TRUE(WriteOnnx(graph, {}, folder_.Path("in/beside.onnx")).ok());
}

// In a Hugging Face cache both the model and its data are links into one folder of blobs.
TEST_F(OnnxWriter, TakesDataAlongFromBesideTheRealModel) {
  namespace fs = std::filesystem;
  const auto tensor = [](const char* name) {
    return pb::Initializer(pb::Tensor(name, DType::kInt8, {2}, pb::External(name)));
  };
  folder_.Write("blobs/1", pb::Model(tensor("linked.bin") + tensor("beside.bin")));
  folder_.Write("blobs/2", "ab");
  folder_.Write("blobs/beside.bin", "cd");
  fs::create_symlink("../blobs/1", folder_.Path("snapshot/m.onnx"));
  fs::create_symlink("../blobs/2", folder_.Path("snapshot/linked.bin"));
  const Graph graph = Must(ReadModel(folder_.Path("snapshot/m.onnx")));
  ASSERT_TRUE(WriteOnnx(graph, {}, folder_.Path("out/m.onnx")).ok());
  EXPECT_EQ(folder_.Read("out/linked.bin") + folder_.Read("out/beside.bin"), "abcd");
  EXPECT_FALSE(fs::is_symlink(folder_.Path("out/linked.bin")));
  EXPECT_TRUE(WriteOnnx(graph, {}, folder_.Path("snapshot/beside.onnx")).ok());
}

class LargeModel : public OnnxWriter {
 protected:
  static std::string Noise(size_t size) {
    std::mt19937 random(size);
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = static_cast<char>(random() % 100);
    return bytes;
  }

  static std::string Weights(const std::string& name, int field, const std::string& bytes) {
    return pb::Tensor(name, DType::kInt8, {std::ssize(bytes)}, pb::Bytes(field, bytes));
  }

  const std::string raw_ = Noise(3'000'000);
  const std::string listed_ = Noise(100'000);
  // Raw weights, a list of elements, and a constant inside a branch.
  const std::string model_ = pb::Model(
      pb::Initializer(Weights("raw", 9, raw_)) + pb::Initializer(Weights("listed", 5, listed_)) +
      pb::Node("If", {"raw"}, {"y"},
               pb::Attribute(
                   "then_branch",
                   pb::Bytes(6, pb::Node("Constant", {}, {"k"},
                                         pb::Attribute("value",
                                                       pb::Bytes(5, Weights("k", 9, listed_))))))));
  const std::string path_ = folder_.Write("m.onnx", model_);
};

TEST_F(LargeModel, IsReadAndWrittenWhole) {
  const Graph graph = Must(ReadModel(path_));
  for (const auto& [name, bytes] : {std::pair("raw", raw_), std::pair("listed", listed_)}) {
    EXPECT_TRUE(std::ranges::equal(Must(Named(graph, name).constant->Ints()), bytes)) << name;
  }
  ASSERT_TRUE(WriteOnnx(graph, {}, path_).ok());
  EXPECT_TRUE(folder_.Read("m.onnx") == model_);
  EXPECT_TRUE(Must(SerializeOnnx(graph, {})) == model_);
}

TEST_F(LargeModel, OutlivesItsFileBeingRewritten) {
  const Graph graph = Must(ReadModel(path_));
  folder_.Write("m.onnx", "short");
  EXPECT_EQ(graph.main.nodes[0].regions[0].nodes[0].op, "Constant");
  EXPECT_THAT(MessageOf(Named(graph, "raw").constant->Bytes()), HasSubstr("it has changed"));
  EXPECT_THAT(MessageOf(WriteOnnx(graph, {}, folder_.Path("out.onnx"))),
              HasSubstr("it has changed"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.Path(".")), {}), 1);
}

TEST_F(LargeModel, CutShortIsCorrupt) {
  for (const size_t size : {size_t{2'000'000}, model_.size() - 50'000}) {
    EXPECT_THAT(MessageOf(ReadModel(folder_.Write("cut.onnx", model_.substr(0, size)))),
                HasSubstr("truncated"));
  }
}

TEST_F(OnnxWriter, AnInterruptedWriteLeavesNothingBehind) {
  const std::string path = folder_.Write("m.onnx", "precious");
  const auto interrupt = [](internal::Sink sink) {
    sink("first").IgnoreError();
    std::raise(SIGINT);
    return sink("second");
  };
  EXPECT_EXIT((std::signal(SIGINT, SIG_DFL), internal::ReplaceFile(path, interrupt).IgnoreError()),
              ::testing::KilledBySignal(SIGINT), "");
  EXPECT_EQ(folder_.Read("m.onnx"), "precious");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.Path(".")), {}), 1);
}

}  // namespace
}  // namespace dimsat
