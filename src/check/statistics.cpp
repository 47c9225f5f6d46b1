#include "check/statistics.h"

#include <algorithm>

namespace tacodca::corpus {
namespace {

constexpr int kMaxBins = 16;

template <class Visitor>
void visit_utterances(const data::Dataset& dataset, const Visitor& visit) {
  std::ranges::for_each(dataset.train, visit);
  std::ranges::for_each(dataset.held_out, visit);
}

}  // namespace

LengthHistogram length_histogram(const data::Dataset& dataset, double frames_per_second) {
  int max_frames = 0;
  visit_utterances(dataset,
                   [&](const data::Utterance& clip) { max_frames = std::max(max_frames, clip.frames); });
  LengthHistogram histogram{.bin_seconds = 0.5};
  while (max_frames / frames_per_second >= kMaxBins * histogram.bin_seconds) histogram.bin_seconds *= 2;
  visit_utterances(dataset, [&](const data::Utterance& clip) {
    const double seconds = clip.frames / frames_per_second;
    const auto bin = static_cast<std::size_t>(seconds / histogram.bin_seconds);
    histogram.counts.resize(std::max(histogram.counts.size(), bin + 1));
    ++histogram.counts[bin];
    histogram.total_seconds += seconds;
  });
  return histogram;
}

std::vector<StagePace> stage_paces(const data::Dataset& dataset, const std::vector<config::Stage>& stages) {
  std::vector<StagePace> paces;
  for (const config::Stage& stage : stages) {
    StagePace pace{stage};
    double tokens = 0;
    double steps = 0;
    visit_utterances(dataset, [&](const data::Utterance& clip) {
      const int clip_steps = (clip.frames + stage.r - 1) / stage.r;
      const auto clip_tokens = static_cast<double>(clip.tokens.size());
      tokens += clip_tokens;
      steps += clip_steps;
      pace.max_tokens_per_step = std::max(pace.max_tokens_per_step, clip_tokens / clip_steps);
    });
    pace.mean_tokens_per_step = steps > 0 ? tokens / steps : 0;
    paces.push_back(pace);
  }
  return paces;
}

}  // namespace tacodca::corpus
