#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audio/wave.h"
#include "config/recipe.h"
#include "corpus/manifest.h"
#include "data/clip_features.h"
#include "eval/transcript_scorer.h"
#include "text/frontend.h"

namespace tacodca::record {

/// A few seconds in which nobody speaks.
struct Room {
  double level_db = 0;  ///< In dBFS.
  std::string verdict;  ///< "quiet", "noisy", "hum", or "dead" where the microphone gives nothing at all.
};

Room judge_room(const audio::Wave& wave);

struct Verdict {
  double seconds = 0;  ///< Without the silence at the ends.
  /// Any of "silent", "too_short", "too_long", "clipped", "quiet", "cut_off", "new_noise", "noise" and
  /// "mismatch". The page has the words for each.
  std::vector<std::string> faults;

  /// The room's own noise is no reason to leave a take out: another would have it too, and training lowers
  /// it.
  bool is_good() const { return faults.empty() || faults == std::vector<std::string>{"noise"}; }
};

/// Applies `check`'s tests to one take.
class Judge {
 public:
  /// `frontend` reads the script, and `given` has the keys of --set.
  Judge(text::Frontend frontend, const config::Recipe& given);

  /// `wave` is the sound of `take`. Its level and pace are compared with the last of the `earlier` takes.
  Verdict judge(const corpus::Row& take, const audio::Wave& wave, std::vector<corpus::Row> earlier,
                std::optional<double> room_db) const;

 private:
  /// The kinds of problem that `check` finds in the last row.
  std::vector<std::string> check_last(const data::Examined& examined) const;
  bool has_other_words(const audio::Wave& wave, const std::string& sentence) const;

  text::Frontend frontend_;
  config::Recipe recipe_;
  data::Features features_;
  std::optional<eval::TranscriptScorer> scorer_;  ///< None for a language whose phones are unknown.
};

}  // namespace tacodca::record
