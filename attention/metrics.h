#pragma once

// What an alignment says about reading a text in order.

#include <optional>
#include <span>
#include <vector>

namespace tacodca::attention {

/// The token with the most weight, or nothing if the step has next to none. GMM attention's weights need not
/// sum to 1: past the end of the text, or between two tokens, only traces are left, and those may be
/// anywhere.
std::optional<int> strongest_token(const float* weights, int count);

/// An alignment without its negligible weights, so that its size grows with the steps alone.
class Alignment {
 public:
  explicit Alignment(int tokens) : tokens_(tokens) {}
  /// Adds a decoder step from its first tokens() weights.
  void append(const float* weights) { append(weights, 0, tokens_); }
  /// The same for a step that has weight on `count` tokens from `first_token` only.
  void append(const float* weights, int first_token, int count);

  /// Gives the weight of the tokens from `tokens` on to the one before them, and drops them.
  /// If it has fewer, the new ones get no weight.
  void shorten(int tokens);

  int tokens() const { return tokens_; }
  int steps() const { return static_cast<int>(peaks_.size()); }
  /// The strongest token at each step; a step that has none repeats the one before.
  const std::vector<int>& peaks() const { return peaks_; }
  /// How many of the latest steps in a row have had no strongest token.
  int steps_without_peak() const { return steps_without_peak_; }

  struct Weight {
    int step;
    int token;
    float value;
  };
  const std::vector<Weight>& weights() const { return weights_; }

 private:
  int tokens_;
  int steps_without_peak_ = 0;
  std::vector<int> peaks_;
  std::vector<Weight> weights_;
};

/// Tokens at the end of a text that attention need not visit: closing marks have no sound.
inline constexpr int kEndSlackTokens = 3;

struct ReadingErrors {
  int skips = 0;    ///< Leaps over tokens, and a tail never reached.
  int repeats = 0;  ///< Returns to tokens already passed.
};

/// `expected_advance` is the speaker's mean number of tokens a step.
ReadingErrors reading_errors(const Alignment& alignment, double expected_advance);

/// For each token, the most weight that it and its two neighbours hold at any one step; the mean of those.
/// Unlike the mean peak weight, it does not reward resting on one token.
double focus(const Alignment& alignment);

/// Root mean square distance, in tokens, of the path from the line that fits it best.
/// Speech has long and short sounds, so a path that follows it is not straight.
double distance_from_line(const Alignment& alignment);

/// The frame at which each token ends, in `frames` frames of r to a step. A token lasts as long as the
/// attention that it is paid, which can be less than a step.
std::vector<double> token_end_frames(const Alignment& alignment, int r, int frames);

/// The peaks of a straight line from the first token to the last.
std::vector<int> straight_line(int tokens, int steps);

/// The token being spoken at the centre of each step, given each token's end time.
std::vector<int> reference_path(std::span<const double> end_seconds, int steps, double step_seconds);

/// The share of steps at which two paths are at most one token apart.
double within_one_token(std::span<const int> path, std::span<const int> reference);

}  // namespace tacodca::attention
