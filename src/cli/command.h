#pragma once

// What a command declares. Only main.cpp includes the argument parser, which is slow to compile.

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "io/outputs.h"

namespace tacodca::cli {

enum Status { kSuccess = 0, kFailed = 1, kBadInput = 2, kLengthLimit = 3 };

inline constexpr const char* kDescription =
    "Trains Tacotron2 voices with dynamic convolution attention, and speaks with them.";
inline constexpr const char* kStatuses =
    "0 success, 1 the job failed, 2 bad usage or input, 3 synthesis hit its length limit.";

struct Option {
  std::string names;  ///< "-o,--out" for an option, "RECIPE" for a required positional argument.
  std::variant<bool*, int*, std::int64_t*, double*, std::string*, std::vector<std::string>*> value;
  std::string help;
  std::string placeholder;
  bool required = false;
  std::vector<std::string> choices;
  std::pair<double, double> range{0, 0};  ///< Unchecked when empty.
};

/// The options that every command takes.
struct Common {
  int threads = 1;
  std::string device = "auto";  ///< By the time that a command runs, "cpu" or "cuda:N".
  bool json = false;
  io::Outputs* outputs = nullptr;  ///< A command commits them before it prints its result.

  std::vector<Option> options() {
    return {{"--threads",
             &threads,
             "CPU threads (default: OMP_NUM_THREADS, or every core allowed)",
             "N",
             false,
             {},
             {1, 1024}},
            {"--device", &device, "auto (the default), cpu, cuda or cuda:N", "DEVICE"},
            {"--json", &json, "Print the result as one JSON object"}};
  }
};

class Command {
 public:
  virtual ~Command() = default;

  virtual std::string name() const = 0;
  virtual std::string summary() const = 0;
  virtual std::string example() const = 0;
  /// Whether `--device auto` takes a GPU. Starting one costs more than a small job does.
  virtual bool prefers_gpu() const { return false; }
  /// Names what it reads, and then what it writes. That is checked before it starts.
  virtual void declare(io::Outputs& /*files*/) const {}
  /// Each points at a member, which is filled before run().
  virtual std::vector<Option> options() = 0;
  virtual Status run(const Common& common) = 0;
};

Command& init_command();
Command& record_command();
Command& segment_command();
Command& check_command();
Command& train_command();
Command& synth_command();
Command& serve_command();
Command& eval_command();
Command& mel_command();
Command& text_command();
Command& report_command();
Command& replay_command();
Command& bench_command();
Command& export_command();
Command& align_command();
Command& manual_command();

inline std::vector<Command*> all_commands() {
  return {&record_command(), &segment_command(), &init_command(),  &check_command(),
          &train_command(),  &synth_command(),   &serve_command(), &eval_command(),
          &report_command(), &export_command(),  &align_command(), &mel_command(),
          &text_command(),   &replay_command(),  &bench_command(), &manual_command()};
}

inline Option model_argument(std::string& model) {
  return {"MODEL", &model, "A run folder (its best voice), a checkpoint, a voice file or builtin:en"};
}

inline Option recipe_option(std::string& recipe) {
  return {"--recipe", &recipe, "Take the data from this recipe instead of the one in the model", "RECIPE"};
}

inline Option weights_option(std::string& weights) {
  return {"--weights", &weights, "Fewer bits speak faster (default: auto, as the voice says)",
          "TYPE",      false,    {"auto", "fp32", "bf16", "int8"}};
}

inline Option vocoder_option(std::string& vocoder) {
  return {"--vocoder", &vocoder,
          "griffin-lim, a MODEL that has a vocoder, or a HiFi-GAN from scripts/convert (default: the voice's "
          "own, or griffin-lim)",
          "V"};
}

inline Option lexicon_option(std::string& file) {
  return {"--lexicon", &file, "Pronunciations that overrule the voice's own", "FILE"};
}

inline Option force_option(bool& force) {
  return {"--force", &force, "Replace all the files of that kind that the folder holds"};
}

inline Option encoding_option(std::string& encoding) {
  return {"--encoding", &encoding, "The text's encoding, such as windows-1252 (default: UTF-8)", "NAME"};
}

inline Option set_option(std::vector<std::string>& overrides) {
  return {"--set", &overrides, "Override a recipe key; may be repeated", "SECTION.KEY=VALUE"};
}

}  // namespace tacodca::cli
