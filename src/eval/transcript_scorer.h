#pragma once

// Holds recordings against their transcripts. The voice reads each transcript aloud, and that reading is
// warped onto the recording, so the voice need never have heard the speaker.

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "data/batch.h"
#include "eval/durations.h"

namespace tacodca::eval {

/// A clip whose suspicion is above this is likely to say something else than its transcript.
inline constexpr double kWrongTranscript = -0.45;

struct TranscriptMatch {
  double suspicion = 0;  ///< Near or above 0 for a wrong transcript, and well below for a right one.
  TokenTimes times;
};

/// Clips by strangers are read by up to three of the voice's speakers, and the others by their own.
std::vector<TranscriptMatch> match_transcripts(const model::Voice& voice, data::Batch clips,
                                               bool by_strangers);

/// The same for one recording at a time, by anyone. Const members may be called from several threads.
class TranscriptScorer {
 public:
  /// Throws io::InputError.
  explicit TranscriptScorer(const std::filesystem::path& model);

  /// The clip may have any rate and level, and silence around its words. Gives nothing for a text that is too
  /// short to judge, or of which the voice can read too little.
  std::optional<double> suspicion(const audio::Wave& clip, std::string_view text) const;

 private:
  std::shared_ptr<const model::Voice> voice_;
};

}  // namespace tacodca::eval
