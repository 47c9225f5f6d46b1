#pragma once

#include <functional>
#include <memory>

#include "check/check.h"
#include "eval/evaluate.h"
#include "eval/transcript_scorer.h"

namespace tacodca::eval {

/// A clip, and how badly its transcript fits its sound.
struct Suspect {
  const data::Utterance* clip;
  double suspicion;  ///< Near or above 0 for a wrong transcript, and well below for a right one.
};

/// A stored voice together with a corpus, read with the voice's own text and audio settings. The clips of
/// speakers that the voice does not have go to its default speaker.
class Evaluator {
 public:
  /// Without a recipe file, the one stored in the model names the corpus. `overrides` are as for --set.
  Evaluator(const std::filesystem::path& model, const std::filesystem::path& recipe_file,
            const std::vector<std::string>& overrides, int threads, const std::string& device);

  const config::Recipe& recipe() const { return recipe_; }
  const corpus::CheckResult& corpus() const { return corpus_; }

  /// Says on stderr how many rows are left out, if any are.
  void warn_of_unusable_rows() const;

  /// Also reads each line of `sentences` aloud, and long texts of up to `longest_clips` clips.
  Evaluation evaluate_held_out(const synth::GenerateOptions& options = {}, std::string_view sentences = {},
                               int longest_clips = 0) const;
  /// Every usable clip, those most likely to have a wrong transcript first.
  std::vector<Suspect> rank_transcripts() const;
  /// Calls visit(clip, times) for every usable clip. The times come from teacher-forced attention. That loses
  /// its place in a stranger's speech, so there they come from warping the voice's own reading onto the clip.
  void time_tokens(const std::function<void(const data::Utterance&, TokenTimes)>& visit) const;

  /// Every usable clip, a few at a time.
  std::vector<Clips> batches() const;
  std::vector<TeacherForced> teacher_force(Clips batch) const;
  /// Calls visit(clip, result) for every usable clip, teacher-forced.
  void teacher_force_corpus(
      const std::function<void(const data::Utterance&, const TeacherForced&)>& visit) const;
  /// The clip's sound as training hears it, with a hop of samples for each of its frames.
  audio::Wave recording_of(const data::Utterance& clip) const;

 private:
  void give_strangers_the_default_speaker();
  /// Calls visit(clip, result) with each of the results that work(batch) gives, and shows the progress.
  template <class Work, class Visit>
  void visit_clips(const Work& work, const Visit& visit) const;
  std::vector<TranscriptMatch> match(Clips batch) const;

  std::shared_ptr<const model::Voice> voice_;
  config::Recipe recipe_;
  corpus::CheckResult corpus_;
  bool has_strangers_ = false;
};

}  // namespace tacodca::eval
