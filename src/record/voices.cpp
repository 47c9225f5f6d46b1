#include "record/voices.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "config/load.h"
#include "config/schedule.h"
#include "config/value.h"
#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "io/file.h"
#include "io/run_layout.h"
#include "io/text_file.h"
#include "record/child.h"

namespace tacodca::record {
namespace {

constexpr const char* kRowsFile = "metadata.csv";
constexpr const char* kVoiceFile = "voice.safetensors";

/// The step on the last line of a run's metrics; 0 before the first.
double last_step(const io::RunLayout& run) {
  constexpr std::string_view kKey = "{\"step\":";
  constexpr std::streamoff kTailBytes = 4096;
  std::ifstream file(run.metrics(), std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kTailBytes));
  const std::string tail(std::istreambuf_iterator<char>(file), {});
  const std::size_t key = tail.rfind(kKey);
  return key == std::string::npos ? 0 : std::strtod(tail.c_str() + key + kKey.size(), nullptr);
}

/// Follows a run through both of its stages, by the files that it writes.
class RunWatcher {
 public:
  explicit RunWatcher(std::filesystem::path run) : run_{std::move(run)}, done_at_start_(done()) {}

  void update(Training& training) {
    if (total_ == 0 && corpus::is_file(run_.recipe())) {
      const config::Recipe recipe = config::parse_recipe(io::read_text_file(run_.recipe()), run_.recipe());
      total_ = work(recipe.train.steps, config::vocoder_steps(recipe));
    }
    if (total_ == 0) return;
    const double now_done = done();
    training.share = std::min(1.0, now_done / total_);
    // The speed is measured from the first new step, since reading the corpus comes before it.
    const auto now = std::chrono::steady_clock::now();
    if (now_done < done_at_start_ || (!start_ && now_done > done_at_start_)) {
      start_ = now;
      done_at_start_ = now_done;
    }
    if (start_ && now_done >= done_at_start_ + kFewestTimedSteps) {
      const std::chrono::duration<double> spent = now - *start_;
      training.seconds_left = spent.count() * std::max(0.0, total_ - now_done) / (now_done - done_at_start_);
    }
  }

 private:
  static constexpr double kFewestTimedSteps = 3;

  /// In steps of the acoustic model, each of which takes about as long as three of the vocoder.
  static double work(double acoustic_steps, double vocoder_steps) {
    return acoustic_steps + vocoder_steps / 3;
  }
  double done() const { return work(last_step(run_), last_step(run_.vocoder())); }

  io::RunLayout run_;
  double done_at_start_;
  double total_ = 0;
  std::optional<std::chrono::steady_clock::time_point> start_;
};

}  // namespace

Voices::~Voices() {
  stop();
  if (thread_.joinable()) thread_.join();
}

std::vector<int> Voices::numbers() const {
  std::vector<int> numbers;
  for (const std::filesystem::path& entry : corpus::entries_of(folder_.path() / "voices")) {
    const double number = corpus::parse_number(entry.filename().string()).value_or(0);
    if (number >= 1 && number < 1e6 && corpus::is_file(entry / kRowsFile))
      numbers.push_back(static_cast<int>(number));
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::vector<Voices::Voice> Voices::finished() const {
  std::vector<Voice> voices;
  for (const int number : numbers()) {
    const std::filesystem::path home = home_of(number);
    if (!corpus::is_file(home / kVoiceFile)) continue;
    voices.push_back(
        {number, home / kVoiceFile, corpus::filled_lines(io::read_text_file(home / kRowsFile)).size()});
  }
  std::ranges::reverse(voices);
  return voices;
}

bool Voices::can_resume() const {
  const std::vector<int> all = numbers();
  return !all.empty() && !corpus::is_file(home_of(all.back()) / kVoiceFile) &&
         io::read_text_file(home_of(all.back()) / kRowsFile) == metadata_of(folder_.kept());
}

void Voices::start() {
  if (training().is_running) return;
  if (thread_.joinable()) thread_.join();
  const std::vector<int> all = numbers();
  const std::filesystem::path home = home_of((all.empty() ? 0 : all.back()) + (can_resume() ? 0 : 1));
  // A copy, so that the speaker can record on while this voice trains.
  io::write_file_atomically(home / kRowsFile, metadata_of(folder_.kept()));
  stopping_ = false;
  const std::lock_guard lock(mutex_);
  thread_ = std::thread([this, home] {
    std::string error;
    try {
      error = make(home);
    } catch (const std::exception& thrown) {
      error = thrown.what();
    }
    const std::lock_guard ending(mutex_);
    training_ = {.error = stopping_ ? "" : error};
  });
  training_ = {.is_running = true};
}

Training Voices::training() const {
  const std::lock_guard lock(mutex_);
  Training training = training_;
  training.is_stopping = training.is_running && stopping_;
  return training;
}

std::string Voices::make(const std::filesystem::path& home) {
  const std::filesystem::path recipe = home / "voice.toml";
  const std::filesystem::path run = home / "run";
  const std::filesystem::path log = home / "train.log";
  std::vector<std::string> init{"init",
                                home / kRowsFile,
                                "--out",
                                recipe,
                                "--force",
                                "--set",
                                "data.audio_dir=" + config::to_toml({(folder_.path() / "wavs").string()})};
  for (const std::string& override : options_.overrides) init.insert(init.end(), {"--set", override});
  std::vector<std::vector<std::string>> commands{
      {"train", recipe, "--out", run, "--resume", "--device", options_.device},
      {"export", run, "--out", home / kVoiceFile, "--device", "cpu"}};
  if (!io::RunLayout{run}.holds_a_run()) commands.insert(commands.begin(), init);

  RunWatcher watcher(run);
  for (std::vector<std::string>& command : commands) {
    command.insert(command.end(), {"--json", "--threads", std::to_string(options_.threads)});
    const std::string output = run_self(command, log, [&] {
      const std::lock_guard lock(mutex_);
      watcher.update(training_);
      return stopping_.load();
    });
    const nlohmann::json result = nlohmann::json::parse(output, nullptr, /*allow_exceptions=*/false);
    if (!result.is_object())
      return fmt::format("`tacodca {}` ended early, perhaps for want of memory; {} may say why", command[0],
                         log.string());
    std::string error = result.value("error", result.value("diagnosis", ""));
    if (!error.empty() || stopping_ || result.value("status", "") == "stopped") return error;
  }
  return "";
}

}  // namespace tacodca::record
