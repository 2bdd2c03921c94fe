// The grammar of the command line. It is the only file that includes CLI11, which compiles slowly.
#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "commands.h"
#include "console.h"
#include "help.h"

namespace dimsat::cli {
namespace {

// CLI11 would take the expression `-h + 1` for an option, so such a word is hidden behind a byte
// that no real argument can hold.
constexpr char kShield = '\0';

void ShieldNegations(std::vector<std::string>& words) {
  for (std::string& word : words) {
    if (word.size() > 1 && word[0] == '-' && word[1] != '-' && word != "-h") {
      word.insert(0, 1, kShield);
    }
  }
}

std::string Unshield(std::string text) {
  std::erase(text, kShield);
  return text;
}

template <typename Text>
CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& type, Text& text,
                     const std::string& help) {
  const auto store = [&text](const std::string& word) { text = Unshield(word); };
  return app.add_option_function<std::string>(name, store, help)->type_name(type);
}

// Takes one word each time, whole: CLI11's own lists would split `[a, b]` and swallow positionals.
void AddRepeatable(CLI::App& app, const std::string& name, const std::string& type,
                   std::vector<std::string>& texts, const std::string& help) {
  app.add_option(name, texts, help)->type_name(type)->allow_extra_args(false)->transform(Unshield);
}

// Decimal only: CLI11's own integers read 010 as 8, and saturate.
CLI::Option* AddCount(CLI::App& app, const std::string& name, int64_t& count,
                      const std::string& help, int64_t min = 0, int64_t max = INT64_MAX) {
  const auto store = [&count, name, min, max](const std::string& word) {
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, count);
    if (error != std::errc() || stop != end || count < min || count > max) {
      throw CLI::ValidationError(name, "expected an integer from " + std::to_string(min) + " to " +
                                           std::to_string(max) + ", not '" + Unshield(word) + "'");
    }
  };
  return app.add_option_function<std::string>(name, store, help)
      ->type_name("N")
      ->default_str(std::to_string(count));
}

// One of two words, of which the first is the default.
template <typename T>
void AddChoice(CLI::App& app, const std::string& name, T& choice, const std::string& first,
               const std::string& second, T second_choice, const std::string& help) {
  const auto store = [&choice, second, second_choice](const std::string& word) {
    if (word == second) choice = second_choice;
  };
  app.add_option_function<std::string>(name, store, help)
      ->type_name(first + "|" + second)
      ->check(CLI::IsMember({first, second}).description(""))
      ->default_str(first);
}

CLI::Option* AddJsonFlag(CLI::App& app, bool& json) {
  return app.add_flag("--json", json, "Print the result as JSON");
}

// Only the command that was named gets its options: declaring them all takes a millisecond.
template <typename Arguments>
void AddCommand(CLI::App& app, const Help& help, void (*add_options)(CLI::App&, Arguments&),
                const std::string& named, Command& chosen) {
  CLI::App* command = app.add_subcommand(help.name, help.summary)->footer(help.footer);
  if (named == help.name) add_options(*command, chosen.emplace<Arguments>());
}

void AddSolverOptions(CLI::App& app, SolverArguments& arguments) {
  AddRepeatable(app, "--assume", "P", arguments.assumptions, "Take the condition P to be true");
  AddRepeatable(app, "--int", "NAME", arguments.signed_symbols, "Let the symbol NAME be negative");
  AddRepeatable(app, "--rules", "FILE", arguments.rule_files, "Read functions and rewrite rules");
  CLI::Option* json = AddJsonFlag(app, arguments.json);
  app.add_flag("--dot", arguments.dot, "Print the e-graph for Graphviz instead")->excludes(json);
  Budgets& budgets = arguments.budgets;
  AddCount(app, "--rewrites", budgets.rewrites, "Rule matches in the e-graph")->group(kBudgets);
  AddCount(app, "--samples", budgets.samples, "Bindings tried as counterexamples")->group(kBudgets);
  AddCount(app, "--linear-steps", budgets.linear_steps, "Rows derived by linear reasoning")
      ->group(kBudgets);
}

void AddProveOptions(CLI::App& app, ProveArguments& arguments) {
  CLI::Option* claim = AddText(app, "CLAIM", "", arguments.expression, "A condition on dimensions");
  AddSolverOptions(app, arguments);
  app.add_flag("--explain", arguments.explain,
               "Give the steps of a proof, or a small counterexample")
      ->excludes("--dot");
  CLI::Option* batch = AddText(app, "--batch", "FILE", arguments.batch,
                               "Answer JSON Lines from FILE, or - for stdin")
                           ->excludes(claim, "--dot");
  Budgets& budgets = arguments.budgets;
  CLI::Option* rlimit =
      AddCount(app, "--smt-rlimit", budgets.smt_rlimit, "Z3's resource count")->group(kBudgets);
  AddCount(app, "--smt-timeout-ms", budgets.smt_timeout_ms, "Z3's time-out")->group(kBudgets);
  app.add_flag_callback(
         "--no-smt", [&budgets] { budgets.smt_rlimit = 0; }, "Never call Z3")
      ->excludes(rlimit);
  app.parse_complete_callback([claim, batch] {
    if (claim->empty() && batch->empty()) throw CLI::RequiredError("CLAIM or --batch");
  });
}

void AddSimplifyOptions(CLI::App& app, SimplifyArguments& arguments) {
  AddText(app, "EXPR", "", arguments.expression, "A dimension or a condition")->required();
  AddSolverOptions(app, arguments);
  app.add_flag("--paddle", arguments.paddle, "Print in Paddle's DimExpr spelling")
      ->excludes("--dot");
  app.add_flag("--cheapest", arguments.cheapest, "Print the form with the fewest operations")
      ->excludes("--dot", "--paddle");
}

void AddModelOptions(CLI::App& app, ModelArguments& arguments) {
  AddText(app, "MODEL", "", arguments.path, "An ONNX model, or the JSON of a Paddle program")
      ->required();
  AddJsonFlag(app, arguments.json);
  AddRepeatable(app, "--assume", "P", arguments.assumptions,
                "Take P to be true of the input sizes");
  AddRepeatable(app, "--allow-empty", "LABEL", arguments.allow_empty,
                "Let this input dimension be 0");
  AddRepeatable(app, "--input", "NAME=[...]", arguments.inputs, "Replace the shape of an input");
  AddRepeatable(app, "--value", "NAME=[...]", arguments.values,
                "Name the elements of a small integer or bool input");
  app.add_flag("--freeze-defaults", arguments.freeze_defaults,
               "Take each input that has a default to be that constant");
  AddRepeatable(app, "--bind", "SYMBOL=N", arguments.bindings, "Give an input dimension a size");
  AddRepeatable(app, "--ops", "FILE", arguments.op_files, "Read signatures of custom ops");
  AddChoice(app, "--runtime", arguments.runtime, "onnxruntime", "spec", Runtime::kSpec,
            "Whose reading of an ONNX op counts");
  app.add_flag("--no-smt", arguments.no_smt, "Never call Z3 during inference");
}

void AddInferOptions(CLI::App& app, InferArguments& arguments) {
  AddModelOptions(app, arguments);
  app.add_flag("--all", arguments.all, "List every value, as --json always does");
  AddText(app, "-o,--output", "OUT.onnx", arguments.output,
          "Write the model with its shapes; - is standard output");
  CLI::Option* emit = AddText(app, "--emit-c", "FILE", arguments.c_file,
                              "Write a C function from input sizes to output shapes");
  AddText(app, "--c-name", "NAME", arguments.c_name, "Name that function; model_shapes by default")
      ->needs(emit);
}

void AddOptimizeOptions(CLI::App& app, OptimizeArguments& arguments) {
  AddModelOptions(app, arguments);
  AddText(app, "-o,--output", "OUT.onnx", arguments.output,
          "Write the result here; - is standard output")
      ->required();
  app.add_flag("--explain", arguments.explain, "Give the fact behind each rewrite");
}

void AddCheckOptions(CLI::App& app, CheckArguments& arguments) {
  AddModelOptions(app, arguments);
  AddRepeatable(app, "--range", "SYMBOL=LOW..HIGH[:STEP]", arguments.ranges,
                "Every such size must work");
  CLI::Option* least = AddText(app, "--minShapes", "NAME:1x3x...", arguments.min_shapes,
                               "The same, as TensorRT spells it");
  CLI::Option* greatest = AddText(app, "--maxShapes", "NAME:8x3x...", arguments.max_shapes,
                                  "The other end of those ranges");
  least->needs(greatest);
  greatest->needs(least);
  AddText(app, "--optShapes", "NAME:4x3x...", arguments.opt_shapes, "Ignored")->needs(least);
  AddRepeatable(app, "--expect", "VALUE=[...]", arguments.expectations,
                "The value must have this shape");
  AddText(app, "--like", "OTHER", arguments.like,
          "It must have the same inputs, outputs and accepted sizes");
}

void AddCostOptions(CLI::App& app, CostArguments& arguments) {
  AddModelOptions(app, arguments);
  AddText(app, "--fit", "BYTES", arguments.fit,
          "Find the largest size of the one free dimension that fits");
}

void AddWhyOptions(CLI::App& app, WhyArguments& arguments) {
  AddModelOptions(app, arguments);
  AddText(app, "SUBJECT", "", arguments.subject, "VALUE, VALUE:AXIS, or a requirement or its node")
      ->required();
  app.add_flag("--dot", arguments.dot, "Draw it for Graphviz instead")->excludes("--json");
}

void AddRunOptions(CLI::App& app, RunArguments& arguments) {
  AddChoice(app, "--device", arguments.device, "cpu", "cuda", Device::kCuda,
            "Where the kernels run");
  AddCount(app, "--runs", arguments.runs, "Accepted sizes to try", 1, 1'000'000);
  AddCount(app, "--seed", arguments.seed, "Decides the sizes and the random data");
  AddCount(app, "--memory-limit", arguments.memory_limit_mib, "MiB of tensors that a run may hold",
           1, int64_t{1} << 40);
}

void AddValidateOptions(CLI::App& app, ValidateArguments& arguments) {
  AddModelOptions(app, arguments);
  AddRunOptions(app, arguments);
  app.add_flag("--strict", arguments.strict, "Exit with 3 if any node was skipped");
}

void AddCoverageOptions(CLI::App& app, CoverageArguments& arguments) {
  AddJsonFlag(app, arguments.json);
  app.add_flag("--all", arguments.all, "List every op, as --json always does");
  AddRunOptions(app, arguments);
}

class PlainFormatter : public CLI::Formatter {
  // From release 2.5 on, CLI11 would fill the footer's examples like prose.
  std::string make_footer(const CLI::App* /*app*/) const override { return ""; }
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    std::string text = Formatter::make_help(app, std::move(name), mode);
    if (mode == CLI::AppFormatMode::Sub) return text;
    return text.erase(text.find_last_not_of('\n') + 1) + "\n\n" + app->get_footer() + "\n";
  }

  // Leaves out which options exclude which: CLI11 lists them in the order of their addresses.
  std::string make_option_opts(const CLI::Option* option) const override {
    std::string text = option->get_type_size() == 0 ? "" : " " + option->get_type_name();
    if (!option->get_default_str().empty()) text += "=" + option->get_default_str();
    return text;
  }
};

// What went wrong, and where to look next.
std::string UsageError(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<CLI::App*> commands = app.get_subcommands();
  const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
  std::string cause = error.what();
  if (!extras.empty()) {
    const std::string word = Unshield(extras[0]);
    cause = word.starts_with("-") ? "unknown option '" + word + "'"
            : commands.empty()    ? "unknown command '" + word + "'"
                                  : "unexpected '" + word + "': put quotes around an expression";
  }
  const std::string command = commands.empty() ? "" : commands[0]->get_name() + " ";
  return cause + " (see 'dimsat " + command + "--help')";
}

}  // namespace

Command ParseCommandLine(std::vector<std::string> words) {
  CLI::App app(kMainHelp.summary, kMainHelp.name);
  app.footer(kMainHelp.footer)->require_subcommand(1);
  app.formatter(std::make_shared<PlainFormatter>());
  app.set_version_flag("--version", "dimsat " DIMSAT_VERSION);

  Command chosen = ExitCode::kBadInput;
  const std::string named = words.empty() ? "" : words[0];
  AddCommand(app, kInferHelp, AddInferOptions, named, chosen);
  AddCommand(app, kCheckHelp, AddCheckOptions, named, chosen);
  AddCommand(app, kCostHelp, AddCostOptions, named, chosen);
  AddCommand(app, kWhyHelp, AddWhyOptions, named, chosen);
  AddCommand(app, kOptimizeHelp, AddOptimizeOptions, named, chosen);
  AddCommand(app, kProveHelp, AddProveOptions, named, chosen);
  AddCommand(app, kSimplifyHelp, AddSimplifyOptions, named, chosen);
  AddCommand(app, kValidateHelp, AddValidateOptions, named, chosen);
  AddCommand(app, kCoverageHelp, AddCoverageOptions, named, chosen);

  if (named == kProveHelp.name || named == kSimplifyHelp.name) ShieldNegations(words);
  std::reverse(words.begin(), words.end());  // CLI11 reads from the back.
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::kDone;
  } catch (const CLI::ParseError& error) {
    PrintError(UsageError(app, error));
    return ExitCode::kBadInput;
  }
  return chosen;
}

}  // namespace dimsat::cli
