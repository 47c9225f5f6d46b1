#pragma once

#include <span>
#include <vector>

#include "config/recipe.h"
#include "data/dataset.h"
#include "eval/scores.h"
#include "eval/teacher_forced.h"
#include "io/plot.h"
#include "synth/options.h"

namespace tacodca::eval {

/// One clip, free-running.
struct ClipScore {
  const data::Utterance* clip = nullptr;
  double mcd_dtw = 0;
  int skips = 0;
  int repeats = 0;
  bool stopped = false;
  audio::Spectrogram mel;  ///< Kept for the worst few only.
};

inline constexpr std::size_t kWorstClips = 5;

struct Evaluation {
  Scores scores;
  std::vector<ClipScore> clips;  ///< Worst first.
  /// Teacher-forced and free-running alignments of the longest clip and a middling one.
  std::vector<io::Heatmap> pictures;
  std::string example_text;        ///< Of the middling clip.
  audio::Spectrogram example_mel;  ///< Free-running.
};

/// The held-out clips, or the training clips when a corpus is too small to hold any out.
std::span<const data::Utterance> evaluation_clips(const data::Dataset& dataset);

/// Scores a voice with fixed dropout seeds, so the same weights always get the same scores.
/// `reference_times` is a folder of .lab files, or empty.
Evaluation evaluate(const model::Voice& voice, const data::Dataset& dataset,
                    std::span<const data::Utterance> clips, const std::filesystem::path& reference_times,
                    const ops::ExecutionContext& context, const synth::GenerateOptions& options = {});

}  // namespace tacodca::eval
