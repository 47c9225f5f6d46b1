#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "check/probe.h"
#include "config/recipe.h"
#include "config/value.h"
#include "corpus/corpus.h"

namespace tacodca::corpus {

/// A recipe in the making: the keys that a person named, and what is chosen for those left open.
class Plan {
 public:
  Plan(std::filesystem::path file, std::vector<config::Assignment> named);

  bool is_open(std::string_view key) const;
  /// Does nothing if the key was named. A later choice replaces an earlier one.
  void choose(std::string_view key, config::Value value, std::string reason);
  /// Gives the open keys that `wanted` picks the values of a trained model.
  void inherit(config::Recipe trained, const std::function<bool(std::string_view key)>& wanted);
  /// Sets a key, even one that was named.
  void set(std::string_view key, config::Value value);

  /// The recipe so far, without the checks that involve several keys.
  config::Recipe draft() const;
  /// Throws io::InputError.
  config::Recipe recipe() const;

  /// Why a key has its value; nothing for one that was named or inherited, or has a constant default.
  std::optional<std::string> reason_for(std::string_view key) const;
  /// The notes, and a line for each choice.
  std::string describe() const;

  std::string notes;  ///< Lines on what was found in the corpus.

 private:
  struct Choice {
    config::Assignment assignment;
    std::optional<std::string> reason;
  };
  std::vector<config::Assignment> assignments() const;

  std::filesystem::path file_;
  std::vector<config::Assignment> named_;
  std::vector<Choice> choices_;
};

/// What the defaults depend on.
struct Survey {
  Corpus corpus;
  AudioProbe audio;
  audio::NoiseLevels noise;
};

/// Reads the corpus's metadata and a sample of its sound. If there are several speakers it chooses the
/// largest, unless the plan says who to train on.
Survey survey_corpus(Plan& plan, int threads);

/// The plan of a new run from a recipe file. Throws io::InputError.
Plan plan_run(const std::filesystem::path& file, const std::vector<std::string>& overrides, int threads);

/// The plan of a run that goes on: each key that is left out keeps the value that the run began with.
Plan plan_resume(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                 const config::Recipe& stored);

/// The plan by which a trained voice reads a recipe's corpus: the keys outside [data] are the voice's.
Plan plan_for_voice(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                    const config::Recipe& voice, const text::Frontend& frontend);

}  // namespace tacodca::corpus
