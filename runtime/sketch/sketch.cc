#include "dimsat/sketch.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "dimsat/executor.h"
#include "dimsat/graph_builder.h"
#include "dimsat/status_macros.h"
#include "sketch/contents.h"

namespace dimsat {
namespace {

// Reads tokens. Its first error is kept, and from then on it sees only the end of the text.
class SketchScanner {
 public:
  explicit SketchScanner(std::string_view text) : text_(text) {}

  const absl::Status& status() const { return status_; }
  void Fail(std::string_view expected) {
    status_.Update(
        absl::InvalidArgumentError(absl::StrFormat("column %d: expected %s", at_ + 1, expected)));
    at_ = text_.size();
  }

  char Peek() {
    while (at_ < text_.size() && absl::ascii_isspace(text_[at_])) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }
  bool Take(char c) {
    const bool found = Peek() == c;
    if (found) ++at_;
    return found;
  }
  bool Take(std::string_view word) {
    Peek();
    const bool found = text_.substr(at_).starts_with(word);
    if (found) at_ += word.size();
    return found;
  }
  void Expect(char c) {
    if (!Take(c)) Fail(absl::StrFormat("'%c'", c));
  }
  bool AtEnd() {
    Peek();
    return at_ == text_.size();
  }

  // Empty if none comes next.
  std::string_view Name() {
    if (!absl::ascii_isalpha(Peek()) && Peek() != '_') return {};
    return While([](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; });
  }
  std::string_view PeekName() const { return SketchScanner(*this).Name(); }
  std::string_view Number() {
    Peek();
    return While([](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '+'; });
  }
  std::string_view Quoted() {
    const char quote = Peek();
    Expect(quote);
    const std::string_view text = While([quote](char c) { return c != quote; });
    Expect(quote);
    return text;
  }
  // The entries of a list that ends in `close`, as text. Commas inside parentheses do not count.
  std::vector<std::string> Formulas(char close) {
    std::vector<std::string> formulas;
    List(close, [&] {
      int depth = 0;
      std::string& text = formulas.emplace_back(While([&](char c) {
        if (depth <= 0 && (c == ',' || c == close)) return false;
        depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
        return c != ']';
      }));
      absl::StripAsciiWhitespace(&text);
      if (text.empty()) Fail(close == ']' ? "an extent" : "a formula");
    });
    return formulas;
  }

  // `a, b =`, or at most one name. Takes nothing if they do not come next.
  std::vector<std::string_view> Targets(bool several) {
    SketchScanner ahead = *this;
    std::vector<std::string_view> names = {ahead.Name()};
    while (several && ahead.Take(',')) names.push_back(ahead.Name());
    if (names.back().empty() || !ahead.Take('=')) return {};
    *this = ahead;
    return names;
  }

  // Calls `item` for each entry of a list with commas that ends in `close`.
  template <typename Item>
  void List(char close, Item item) {
    if (++depth_ > kMaxDepth) Fail("less nesting");
    while (status_.ok() && !Take(close)) {
      item();
      if (Peek() != close && !Take(',')) Fail(absl::StrFormat("',' or '%c'", close));
    }
    --depth_;
  }

 private:
  static constexpr int kMaxDepth = 48;

  template <typename Accepts>
  std::string_view While(Accepts accepts) {
    const size_t start = at_;
    while (at_ < text_.size() && accepts(text_[at_])) ++at_;
    return text_.substr(start, at_ - start);
  }

  std::string_view text_;
  size_t at_ = 0;
  int depth_ = 0;
  absl::Status status_;
};

template <typename T>
std::optional<T> ReadWhole(std::string_view text) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

// A number, a string, or nested lists of them.
struct SketchLiteral {
  DType dtype = DType::kInt64;
  std::vector<int64_t> dims;
  std::vector<int64_t> ints;
  std::vector<double> floats;
  std::vector<std::string> strings;
};

class SketchParser {
 public:
  SketchParser(Dialect dialect, SketchScanner scanner, int opset)
      : in_(std::move(scanner)), builder_(dialect, opset) {}

  absl::StatusOr<runtime::Sketch> Parse() && {
    std::vector<ValueId> results;
    do {
      const std::vector<std::string_view> names = in_.Targets(true);
      results = names.empty() ? Results() : Assignment(names);
      if (in_.AtEnd()) break;
      if (names.empty()) in_.Fail("the end");
      in_.Expect(';');
    } while (!in_.AtEnd());
    DIMSAT_RETURN_IF_ERROR(in_.status());
    return runtime::Sketch{std::move(builder_).Finish(results), std::move(contents_)};
  }

 private:
  // Gives the values that have a name other than `_`.
  std::vector<ValueId> Assignment(const std::vector<std::string_view>& names) {
    const std::vector<ValueId> values = Expression(names.size());
    if (values.size() != names.size()) in_.Fail("a call, for several names");
    std::vector<ValueId> named;
    for (size_t i = 0; i < values.size() && in_.status().ok(); ++i) {
      if (Bind(names[i], values[i]) != kAbsent && names[i] != "_") named.push_back(values[i]);
    }
    return named;
  }

  ValueId Bind(std::string_view name, ValueId value) {
    return names_[name] = value == kAbsent ? kAbsent : builder_.Rename(value, name);
  }

  std::vector<ValueId> Results() {
    std::vector<ValueId> results;
    const auto add = [&] {
      for (const ValueId id : Expression(1)) {
        if (id == kAbsent) in_.Fail("a result other than None");
        results.push_back(id);
      }
    };
    if (in_.Take('(')) {
      in_.List(')', add);
    } else {
      add();
    }
    return results;
  }

  // Never empty.
  std::vector<ValueId> Expression(size_t results) {
    SketchScanner ahead = in_;
    const std::string_view name = ahead.Name();
    if (name.empty() || !ahead.Take(":=")) return Term(results);
    in_ = ahead;
    return {Bind(name, Term(1)[0])};
  }

  std::vector<ValueId> Term(size_t results) {
    const std::string_view name = in_.PeekName();
    if (name.empty() || name == "True" || name == "False") {
      return {builder_.Initializer(MakeConstant(Literal()))};
    }
    in_.Name();
    if (const std::optional<DType> dtype = DTypeNamed(name)) {
      return {in_.Peek() == '(' ? builder_.Initializer(TypedConstant(*dtype)) : Input(*dtype)};
    }
    if (in_.Take('(')) return Declared(CallOp(name, results));
    const auto known = names_.find(name);
    if (known != names_.end()) return {known->second};
    if (name != "None") in_.Fail(absl::StrFormat("'%s' to be defined", name));
    return {kAbsent};
  }

  Type TensorType(DType dtype) {
    if (!in_.Take('[')) return {.kind = Type::Kind::kTensor, .dtype = dtype};
    std::vector<ExtentSpec> dims;
    for (const std::string& text : in_.Formulas(']')) {
      const std::optional<int64_t> size = ReadWhole<int64_t>(text);
      if (text != "()") dims.push_back(size ? ExtentSpec(*size) : ExtentSpec(text));
    }
    return builder_.TensorType(dtype, dims);
  }

  ValueId Input(DType dtype) {
    if (open_regions_ > 0) in_.Fail("inputs to be named outside the lambda");
    const std::string name = absl::StrFormat("input%d", contents_.size());
    const ValueId input = builder_.Input(name, TensorType(dtype));
    runtime::Contents& contents = contents_.emplace_back();
    if (in_.Take(".holding(")) contents.holding = in_.Formulas(')');
    if (in_.Take(".offsets(")) contents.offsets = in_.Formulas(')');
    return input;
  }

  // Up to a closing parenthesis.
  std::vector<Type> Types() {
    std::vector<Type> types;
    in_.List(')', [&] {
      if (in_.Take('(')) {
        types.push_back(builder_.ContainerType(Type::Kind::kTuple, Types()));
      } else if (const std::optional<DType> dtype = DTypeNamed(in_.Name())) {
        types.push_back(TensorType(*dtype));
      } else {
        in_.Fail("a type");
      }
    });
    return types;
  }

  std::vector<ValueId> Declared(std::vector<ValueId> results) {
    if (!in_.Take(".declared(")) return results;
    const std::vector<Type> types = Types();
    if (types.size() > results.size()) in_.Fail("no more types than results");
    for (size_t i = 0; i < types.size() && in_.status().ok(); ++i) {
      builder_.Declare(results[i], types[i]);
    }
    return results;
  }

  std::vector<ValueId> CallOp(std::string_view op, size_t results) {
    std::vector<ValueId> operands;
    std::vector<AttributeSpec> attributes;
    std::vector<Region> regions;
    in_.List(')', [&] {
      const std::vector<std::string_view> key = in_.Targets(false);
      if (in_.PeekName() == "lambda") {
        const Region region = Lambda(key.empty() ? "" : key[0]);
        regions.insert(region.name == "then_branch" ? regions.begin() : regions.end(), region);
      } else if (key.empty()) {
        operands.push_back(Expression(1)[0]);
      } else if (key[0] == "results") {
        results = ReadWhole<uint8_t>(in_.Number()).value_or(0);
        if (results == 0) in_.Fail("1 to 255 results");
      } else {
        attributes.emplace_back(std::string(key[0]), AttributeValue());
      }
    });
    if (!in_.status().ok()) return {kAbsent};
    return builder_.Ops(op, operands, results, attributes, regions);
  }

  Region Lambda(std::string_view name) {
    in_.Name();
    builder_.BeginRegion(name);
    ++open_regions_;
    auto outer_names = names_;
    in_.List(':', [&] {
      const std::string_view argument = in_.Name();
      if (argument.empty()) in_.Fail("a name");
      names_[argument] = builder_.Input(argument);
    });
    const std::vector<ValueId> results = Results();
    names_ = std::move(outer_names);
    --open_regions_;
    return builder_.EndRegion(in_.status().ok() ? results : std::vector<ValueId>());
  }

  AttributeSpec::Payload AttributeValue() {
    if (const std::optional<DType> dtype = DTypeNamed(in_.PeekName())) {
      in_.Name();
      return TypedConstant(*dtype);
    }
    const SketchLiteral literal = Literal();
    const bool real = literal.dtype == DType::kFloat32;
    if (!in_.status().ok()) return {};
    if (literal.dims.empty()) {
      if (!literal.strings.empty()) return literal.strings[0];
      return real ? AttributeSpec::Payload(literal.floats[0]) : literal.ints[0];
    }
    if (!literal.strings.empty()) return literal.strings;
    return real ? AttributeSpec::Payload(literal.floats) : literal.ints;
  }

  const Constant* TypedConstant(DType dtype) {
    in_.Expect('(');
    SketchLiteral literal = Literal();
    in_.Expect(')');
    if (literal.dtype == DType::kFloat32 && !IsFloat(dtype)) in_.Fail("whole numbers");
    literal.dtype = dtype;
    return MakeConstant(literal);
  }

  const Constant* MakeConstant(const SketchLiteral& literal) {
    if (!literal.strings.empty()) in_.Fail("numbers in a constant");
    const Data data = IsFloat(literal.dtype) ? Data::FromFloats(literal.dtype, {}, literal.floats)
                                             : Data::FromInts(literal.dtype, {}, literal.ints);
    return builder_.MakeRawConstant(literal.dtype, literal.dims, data.bytes);
  }

  SketchLiteral Literal() {
    SketchLiteral literal;
    literal.dims = Nested(literal);
    return literal;
  }

  // Adds the elements to `literal`, and gives their shape.
  std::vector<int64_t> Nested(SketchLiteral& literal) {
    if (!in_.Take('[')) {
      Scalar(literal);
      return {};
    }
    int64_t count = 0;
    std::vector<int64_t> dims;
    in_.List(']', [&] {
      const std::vector<int64_t> item = Nested(literal);
      if (count++ > 0 && item != dims) in_.Fail("rows of one length");
      dims = item;
    });
    dims.insert(dims.begin(), count);
    return dims;
  }

  void Scalar(SketchLiteral& literal) {
    if (in_.Peek() == '\'' || in_.Peek() == '"') {
      literal.strings.emplace_back(in_.Quoted());
      return;
    }
    std::string_view text = in_.Number();
    if (text == "True" || text == "False") {
      literal.dtype = DType::kBool;
      text = text == "True" ? "1" : "0";
    }
    const std::optional<int64_t> whole = ReadWhole<int64_t>(text);
    const std::optional<double> real = ReadWhole<double>(text);
    if (!real) in_.Fail("a value");
    if (!whole) literal.dtype = DType::kFloat32;
    literal.ints.push_back(whole.value_or(0));
    literal.floats.push_back(real.value_or(0));
  }

  SketchScanner in_;
  GraphBuilder builder_;
  std::map<std::string_view, ValueId> names_;
  std::vector<runtime::Contents> contents_;
  int open_regions_ = 0;
};

}  // namespace

absl::StatusOr<runtime::Sketch> runtime::ParseSketchWithContents(Dialect dialect,
                                                                 std::string_view text) {
  SketchScanner scanner(text);
  std::optional<int> opset = 21;
  if (scanner.PeekName() == "opset") {
    scanner.Name();
    scanner.Expect('=');
    opset = ReadWhole<int>(scanner.Number());
    if (!opset) scanner.Fail("a version");
    scanner.Expect(';');
  }
  return SketchParser(dialect, std::move(scanner), opset.value_or(0)).Parse();
}

absl::StatusOr<Graph> ParseSketch(Dialect dialect, std::string_view text) {
  DIMSAT_ASSIGN_OR_RETURN(runtime::Sketch sketch, runtime::ParseSketchWithContents(dialect, text));
  return std::move(sketch.graph);
}

}  // namespace dimsat
