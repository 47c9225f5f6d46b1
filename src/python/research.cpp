#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "check/recipe_file.h"
#include "eval/align.h"
#include "eval/check_recipe.h"
#include "eval/evaluator.h"
#include "eval/gate.h"
#include "io/console.h"
#include "io/file.h"
#include "python/arrays.h"

namespace tacodca::python {
namespace {

using Overrides = std::vector<std::string>;

/// Runs a job as the program does: its outputs are checked first, and then all appear or none.
template <class Options, class Job>
auto with_outputs(const Options& options, const Job& job) {
  static std::mutex one_at_a_time;  // A process can stage the outputs of only one job.
  const std::lock_guard lock(one_at_a_time);
  io::Outputs outputs;
  options.declare(outputs);
  outputs.begin();
  auto result = job();
  outputs.commit();
  return result;
}

/// (text, JSON, whether it passed). A corpus's names need not be UTF-8, so the text goes as JSON too.
std::tuple<std::string, std::string, bool> as_tuple(const eval::Findings& findings) {
  const auto dump = [](const nlohmann::ordered_json& json) {
    return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  };
  return {dump(findings.text), dump(findings.json), findings.passed};
}

/// A corpus that is teacher-forced a few clips at a time.
class ForcedCorpus {
 public:
  ForcedCorpus(const std::filesystem::path& model, const std::filesystem::path& recipe,
               const Overrides& overrides, int threads, const std::string& device)
      : evaluator_(model, recipe, overrides, threads, device), batches_(evaluator_.batches()) {
    evaluator_.warn_of_unusable_rows();
  }

  std::size_t batch_count() const { return batches_.size(); }

  /// For each clip: (id, tokens, mel [frames, bands], attention [steps, tokens], r, recording, sample rate).
  auto batch(std::size_t index) const {
    std::vector<std::tuple<std::string, std::vector<std::string>, Floats, Floats, int, Floats, int>> rows;
    const data::Utterance* clip = batches_.at(index).data();
    for (eval::TeacherForced& forced : evaluator_.teacher_force(batches_[index])) {
      const auto steps = static_cast<std::size_t>(forced.alignment.steps());
      std::vector<float> weights(steps * clip->tokens.size());
      for (const auto& [step, token, value] : forced.alignment.weights())
        weights[step * clip->tokens.size() + token] = value;
      audio::Wave recording = evaluator_.recording_of(*clip);
      rows.emplace_back(clip->id, eval::token_names(*clip, evaluator_.corpus().dataset.frontend.symbols()),
                        as_array(std::move(forced.mel)),
                        as_array(std::move(weights), {steps, clip->tokens.size()}), forced.r,
                        as_array(std::move(recording.samples)), recording.sample_rate);
      ++clip;
    }
    return rows;
  }

 private:
  eval::Evaluator evaluator_;
  std::vector<std::span<const data::Utterance>> batches_;
};

}  // namespace

void bind_research(nb::module_& module) {
  using Path = const std::filesystem::path&;
  using Text = const std::string&;
  module.def(
      "init",
      [](Path data, Path recipe, const Overrides& overrides, bool from_scratch, bool force, int threads) {
        const corpus::InitOptions options{data, recipe, overrides, from_scratch, force};
        io::log("{}", with_outputs(options, [&] { return corpus::write_initial_recipe(options, threads); }));
      },
      WithoutGil());
  module.def(
      "check",
      [](Path recipe, Path model, const Overrides& overrides, int threads, Text device) {
        return as_tuple(eval::check_recipe(recipe, model, overrides, threads, device));
      },
      WithoutGil());
  module.def(
      "evaluate",
      [](Path model, Path recipe, const Overrides& overrides, Path baseline, Path sentences, Text encoding,
         const Overrides& thresholds, const Overrides& tolerances, int long_text, Text weights, Path junit,
         Path plot, int threads, Text device) {
        const eval::GateOptions options{model,    recipe,     overrides,  baseline, sentences,
                                        encoding, thresholds, tolerances, "any",    long_text,
                                        weights,  junit,      plot};
        const auto job = [&] { return as_tuple(eval::run_gate(options, threads, device)); };
        return junit.empty() && plot.empty() ? job() : with_outputs(options, job);
      },
      WithoutGil());
  module.def(
      "align",
      [](Path model, Path recipe, const Overrides& overrides, Path folder, bool force, int threads,
         Text device) {
        const eval::AlignOptions options{model, recipe, overrides, folder, force};
        with_outputs(options, [&] { return eval::write_durations(options, threads, device); });
      },
      WithoutGil());
  module.def(
      "write_json",
      [](Path file, Text json) {
        io::Outputs().writes(file, ".json .txt");
        io::write_file_atomically(file, json);
      },
      WithoutGil());
  nb::class_<ForcedCorpus>(module, "ForcedCorpus")
      .def(nb::init<Path, Path, const Overrides&, int, Text>(), WithoutGil())
      .def("batch_count", &ForcedCorpus::batch_count)
      .def("batch", &ForcedCorpus::batch, WithoutGil());
}

}  // namespace tacodca::python
