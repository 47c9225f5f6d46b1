#include "eval/time_warp.h"

#include <numbers>

#include "audio/gaussians.h"
#include "ops/torch.h"

namespace tacodca::eval {
namespace {

/// What it costs to move 0, 1, 2 or 3 frames on in the reading. A frame's distance is from 0 to 2.
constexpr std::array kAdvanceCosts{0.1F, 0.0F, 0.1F, 0.3F};

/// The frames that hold speech.
struct LoudFrames {
  Tensor places;    ///< [count]: where each is in the mel.
  Tensor features;  ///< [count, features], of unit length.
};

LoudFrames loud_frames(audio::Spectrogram mel, const audio::MelSettings& settings) {
  constexpr double kRangeDb = 60;  // Anything fainter is the room, and not the speech.
  constexpr double kQuietShare =
      0.25;                      // The share of the way from the quiet frames' level to the loud ones'.
  constexpr int kFeatures = 18;  // Nine cepstra with their slopes. Higher ones tell of the speaker.
  const double range = kRangeDb / 20 * (settings.log10 ? 1 : std::numbers::ln10);
  const auto floor = static_cast<float>(std::ranges::max(mel.values) - range);
  for (float& value : mel.values) value = std::max(value, floor);
  const Tensor all =
      at::tensor(audio::cepstral_features(mel, 0, mel.frames)).view({mel.frames, -1}).nan_to_num();
  const Tensor levels = all.select(1, 0);
  Tensor places =
      (levels >= levels.quantile(0.05).lerp(levels.quantile(0.95), kQuietShare)).nonzero().view(-1);
  Tensor features = all.narrow(1, 0, kFeatures).index_select(0, places);
  features -= features.mean(0);
  features /= features.square().mean(0).sqrt().clamp_min(1e-6);
  return {std::move(places), features / features.norm(2, 1, /*keepdim=*/true).clamp_min(1e-6)};
}

/// The cheapest paths through a reading, one frame of the recording at a time.
class WarpSearch {
 public:
  explicit WarpSearch(std::size_t frames) : costs_(frames, HUGE_VALF) { costs_[0] = 0; }

  /// `distances` are from the recording's next frame to each frame of the reading.
  template <class Iterator>
  void add_frame(const Iterator& distances) {
    std::vector<std::uint8_t>& advances = advances_.emplace_back(costs_.size());
    for (std::size_t frame = costs_.size(); frame-- > 0;) {
      float best = costs_[frame] + kAdvanceCosts[0];
      for (std::size_t advance = 1; advance < kAdvanceCosts.size() && advance <= frame; ++advance) {
        const float cost = costs_[frame - advance] + kAdvanceCosts[advance];
        if (cost < best) std::tie(best, advances[frame]) = std::pair(cost, advance);
      }
      costs_[frame] = best + distances[frame];
    }
  }

  double cost() const { return costs_.back(); }

  std::vector<std::size_t> path() const {
    std::vector<std::size_t> frames(advances_.size());
    for (std::size_t row = frames.size(), frame = costs_.size() - 1; row-- > 0;
         frame -= advances_[row][frame])
      frames[row] = frame;
    return frames;
  }

 private:
  std::vector<float> costs_;
  std::vector<std::vector<std::uint8_t>> advances_;  // [frames of the recording, frames of the reading]
};

}  // namespace

TimeWarp time_warp(const audio::Spectrogram& recording, const audio::Spectrogram& reading,
                   const audio::MelSettings& settings) {
  const LoudFrames heard = loud_frames(recording, settings);
  const LoudFrames read = loud_frames(reading, settings);
  // A reading that is far too long is thinned out, so that some path reaches its end.
  const std::int64_t stride = 1 + read.places.size(0) / (2 * heard.places.size(0));
  const Tensor features = read.features.slice(0, 0, read.places.size(0), stride).contiguous();

  WarpSearch forwards(features.size(0)), backwards(features.size(0));
  double in_any_order = 0;
  for (const Tensor& frame : heard.features.unbind()) {
    const Tensor row = 1 - features.mv(frame);
    const std::span distances(row.const_data_ptr<float>(), row.size(0));
    forwards.add_frame(distances.begin());
    backwards.add_frame(distances.rbegin());
    in_any_order += std::ranges::min(distances);
  }

  constexpr double kLeastCost = 1e-3;
  TimeWarp warp{(forwards.cost() - backwards.cost()) / std::max(backwards.cost() - in_any_order, kLeastCost),
                std::vector(recording.frames, TimeWarp::kQuiet)};
  const auto heard_places = heard.places.accessor<std::int64_t, 1>();
  const auto read_places = read.places.accessor<std::int64_t, 1>();
  std::int64_t index = 0;
  for (const std::size_t frame : forwards.path())
    warp.reading_frames[heard_places[index++]] = static_cast<int>(read_places[frame * stride]);
  return warp;
}

}  // namespace tacodca::eval
