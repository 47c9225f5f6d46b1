#pragma once

#include <map>
#include <span>
#include <vector>

#include "config/recipe.h"
#include "data/dataset.h"
#include "eval/long_text.h"
#include "eval/scores.h"
#include "eval/teacher_forced.h"
#include "plot/heatmap.h"
#include "tacodca/synth.h"

namespace tacodca::eval {

/// How one clip or sentence was read, free-running.
struct ClipScore {
  std::string id;                         ///< A clip's id, or a sentence's text.
  const data::Utterance* clip = nullptr;  ///< Null for a sentence.
  attention::Alignment alignment{0};
  double mcd_dtw = 0;
  int skips = 0;
  int repeats = 0;
  bool stopped = false;
  audio::Spectrogram mel;  ///< Kept for the worst few only.

  int faults() const { return skips + repeats + (stopped ? 0 : 1); }
};

inline constexpr std::size_t kWorstClips = 5;

struct Evaluation {
  Scores scores;
  std::vector<ClipScore> clips;  ///< Worst first.
  std::vector<ClipScore> sentences;
  std::vector<LongTextScores> long_texts;  ///< Only `eval` reads these; validation does not.
  std::map<std::string, Scores> speakers;  ///< Each speaker's scores, if the voice has several.
  /// Teacher-forced and free-running alignments of the longest clip and a middling one.
  std::vector<plot::Heatmap> pictures;
  std::string example_text;                      ///< The transcript of the clip of median length.
  audio::Spectrogram example_mel;                ///< The voice's free-running reading of that clip.
  std::shared_ptr<const data::Dataset> dataset;  ///< Holds what `clips` point to, if the caller does not.
};

/// The held-out clips, or the training clips when a corpus is too small to hold any out.
std::span<const data::Utterance> evaluation_clips(const data::Dataset& dataset);

/// Scores a voice with fixed dropout seeds, so the same weights always get the same scores.
/// `reference_times` is a folder of .lab files, or empty.
Evaluation evaluate(const model::Voice& voice, const data::Dataset& dataset,
                    std::span<const data::Utterance> clips, const std::filesystem::path& reference_times,
                    const ops::ExecutionContext& context, const synth::GenerateOptions& options = {});

/// The same for evaluation_clips(). If those are few, training clips join them for the three scores of the
/// attention's path, which would otherwise turn on one clip.
Evaluation evaluate_held_out(const model::Voice& voice, const data::Dataset& dataset,
                             const std::filesystem::path& reference_times,
                             const ops::ExecutionContext& context,
                             const synth::GenerateOptions& options = {});

/// Reads each line of `text` in one pass, as the first speaker. Symbols that the voice lacks are warned of.
std::vector<ClipScore> read_aloud(const model::Voice& voice, std::string_view text,
                                  const synth::GenerateOptions& options);

}  // namespace tacodca::eval
