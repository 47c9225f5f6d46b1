#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "data/batch.h"
#include "data/dataset.h"

namespace tacodca::data {

/// An HMM that is learnt from the training clips alone, by Viterbi training from a flat start. A token has
/// two states, which depend on the token before and the token after, and a pause may follow it.
class ForcedAligner {
 public:
  /// The most states that depend on a neighbouring token. Rarer ones share the token's own state.
  static constexpr std::size_t kMaxPairs = 4096;

  /// Takes a few seconds, as it learns from at most half an hour. The result depends on nothing but the
  /// clips.
  explicit ForcedAligner(const Dataset& dataset, int threads = 1);

  /// The state of each frame, on the likeliest path through the example's tokens.
  using Path = std::vector<int>;
  Path align(const Example& example) const;
  /// Gives the example its `spoken_tokens`, and if asked its `phone_states` and `classifier`. A pause belongs
  /// to the token before it. The example's mel may have been stretched since the path was found.
  void label(Example& example, const Path& path, bool with_states = false) const;

  /// Frames [first, end). Both are 0 for a token that takes no time.
  struct Frames {
    int first = 0;
    int end = 0;
  };
  /// When each token is heard, without the pause after it.
  std::vector<Frames> sounds_of(std::span<const std::int32_t> tokens, const audio::Spectrogram& mel) const;
  bool is_speech(std::int32_t token) const { return is_speech_[token]; }

 private:
  struct Clip {
    std::span<const std::int32_t> tokens;
    std::vector<float> features;  ///< [frames, audio::kCepstralFeatures]
    std::vector<int> states;      ///< [frames]: three for each token, the last of them its pause.
  };

  /// A symbol, which half of it, and its neighbour on that side or kAny.
  using Sound = std::array<std::int32_t, 3>;

  void estimate(std::span<const Clip> clips, bool with_neighbours);
  std::vector<int> viterbi(const Clip& clip) const;
  int column_of(Sound sound) const;
  /// The log-likelihoods of a clip's frames, [frames, its distinct sounds], and each state's column in them.
  std::pair<std::vector<float>, std::vector<int>> score(const Clip& clip) const;

  std::vector<bool> is_speech_;  ///< [symbols]: takes time to say, unlike a space or punctuation.
  std::map<Sound, int> columns_;
  std::shared_ptr<const std::vector<float>> discriminant_;
};

}  // namespace tacodca::data
