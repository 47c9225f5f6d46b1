#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace tacodca::eval {

/// The least of each score that counts as aligned.
struct Thresholds {
  double text_gain = 0.1;
  double focus = 0.85;
  double read_in_order = 0.8;
  double distance_from_line = 0.35;
  double within_one_token = 0.9;
};

/// How well a voice reads a set of clips. docs/alignment.md defines each score.
struct Scores {
  long step = 0;
  int r = 1;
  int clips = 0;

  // Teacher-forced.
  double loss = 0;
  double text_gain = 0;  ///< How much the loss rises, as a share, when the words are another clip's.
  double focus = 0;
  double distance_from_line = 0;
  double read_in_order = 0;  ///< The share of clips with no skip and no repeat.
  std::optional<double> within_one_token;
  std::optional<double> straight_line;

  // Free-running.
  int skips = 0;
  int repeats = 0;
  double stop_rate = 0;
  double mcd_dtw = 0;
  double mcd_dtw_mean_frame = 0;  ///< What saying nothing but the corpus's mean frame scores.

  // What the scores are judged by.
  Thresholds thresholds;               ///< Not stored, so that one set judges a voice and its baseline.
  bool kept_source_attention = false;  ///< The voice was fine-tuned with rehearsal and hardly any forcing.

  /// Whether text_gain meets its threshold, or other scores show that the text is read.
  bool depends_on_words() const;
  /// Whether read_in_order meets its threshold, or comes near it while the free-running speech is in order.
  bool reads_in_order() const;
  double errors_per_clip() const { return static_cast<double>(skips + repeats) / clips; }
};

/// Why these scores do not show alignment, in words; nothing when they do.
std::vector<std::string> reasons_not_aligned(const Scores& scores);
inline bool aligned(const Scores& scores) { return reasons_not_aligned(scores).empty(); }

/// Lower is better. It ranks the voices of a run by how they speak unaided; the loss plays no part.
double free_running_cost(const Scores& scores);

/// Each score that has a value, by name.
std::vector<std::pair<std::string, double>> measures(const Scores& scores);
/// The scores for people, one on each line.
std::string describe(const Scores& scores);
/// One line of JSON, with `aligned` and the reasons against it.
std::string to_json(const Scores& scores);
/// Reads what to_json wrote. Throws io::InputError.
Scores scores_from(const nlohmann::json& json);

}  // namespace tacodca::eval
