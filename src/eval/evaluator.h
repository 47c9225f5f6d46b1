#pragma once

#include <memory>
#include <optional>

#include "check/check.h"
#include "eval/evaluate.h"
#include "eval/teacher_forced.h"

namespace tacodca::eval {

/// A clip, and how little its transcript helps the model to predict its sound.
struct Suspect {
  const data::Utterance* clip;
  double suspicion;  ///< Near or above 0 for a wrong transcript, and well below for a right one.
};

/// A stored voice together with a corpus, read with the voice's own text and audio settings.
class Evaluator {
 public:
  /// Without a recipe file, the one stored in the model names the corpus. `overrides` are as for --set.
  Evaluator(const std::filesystem::path& model, const std::filesystem::path& recipe_file,
            const std::vector<std::string>& overrides, int threads, const std::string& device);

  const config::Recipe& recipe() const { return recipe_; }
  const corpus::CheckResult& corpus() const { return corpus_; }

  /// With a line of `sentences` for each text to read aloud too.
  Evaluation evaluate_held_out(const synth::GenerateOptions& options = {},
                               std::string_view sentences = {}) const;
  /// Every usable clip, those most likely to have a wrong transcript first.
  std::vector<Suspect> rank_transcripts() const;

  /// Calls visit(clip, result) for every usable clip, teacher-forced. `other_words` is as for teacher_force.
  void teacher_force_corpus(const std::function<void(const data::Utterance&, const TeacherForced&)>& visit,
                            std::span<const std::int32_t> other_words = {}) const;

 private:
  std::shared_ptr<const model::Voice> voice_;
  config::Recipe recipe_;
  corpus::CheckResult corpus_;
};

}  // namespace tacodca::eval
