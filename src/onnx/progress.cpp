#include "onnx/progress.h"

#include <cmath>

#include "attention/metrics.h"

namespace tacodca::onnx {
namespace {

constexpr std::int64_t kStallFrames = 48;
constexpr double kLongestPauseSeconds = 1;
constexpr double kLongestLaterPauseSeconds = 0.25;
constexpr double kLongestEndingSeconds = 0.6;
constexpr double kSilentMean = -0.5;  // In deviations from the corpus's mean.
constexpr double kStopNoise = 0.05;
constexpr double kStopUnder = 0.2;

std::int64_t whole_frames(double seconds, double frames_per_second) {
  return static_cast<std::int64_t>(std::ceil(seconds * frames_per_second));
}

}  // namespace

Progress::Progress(Loop& loop, const Sentence& sentence, const Value& speaker, const model::Voice& voice)
    : r_(voice.r),
      frames_per_second_(voice.recipe.audio.mel.frames_per_second()),
      tokens_(size(sentence.symbols)),
      furthest_token_(loop.carry(speaker.graph->constant({0}))),
      frames_at_rest_(loop.carry(speaker.graph->constant({0}))),
      longest_rest_(
          loop.carry(speaker.graph->constant({whole_frames(kLongestPauseSeconds, frames_per_second_)}))),
      going_on_(loop.carry(constant(*speaker.graph, at::ones({1})))) {
  std::vector<double> paces{voice.pace_of({})};
  for (int row = 1; row < std::ssize(voice.speakers); ++row) paces.push_back(voice.pace_of({.speaker = row}));
  const Value pace = op("Gather", {constant(*speaker.graph, at::tensor(paces)), speaker});
  const Value count = cast(tokens_, Type::kFloat);
  const Value frames = op("Min", {count * 39, pace * count * 3 + frames_per_second_});
  step_limit_ = where(sentence.has_speech, op("Max", {cast(frames, Type::kInt64) / r_, 1}), 1);
  end_token_ = tokens_ - (1 + attention::kEndSlackTokens) - cast(op("Div", {r_, pace}), Type::kInt64);
}

Value Progress::has_stalled() const { return frames_at_rest_ >= kStallFrames; }

Progress::Verdict Progress::after_step(const Value& peak, const Value& stop_logit, const Value& frames) {
  const auto in_frames = [&](double seconds) { return whole_frames(seconds, frames_per_second_); };
  frames_at_rest_ = where(peak > furthest_token_, 0, frames_at_rest_ + r_);
  furthest_token_ = op("Max", {furthest_token_, peak});

  const Value stop = op("Sigmoid", {reshape(stop_logit, {1})});
  going_on_ =
      where(furthest_token_ >= end_token_ && stop > kStopNoise, going_on_ - going_on_ * stop, going_on_);

  const Value is_reading = peak < tokens_ - 2;
  const Value moves_on = is_reading && frames_at_rest_ >= longest_rest_;
  longest_rest_ = where(moves_on, in_frames(kLongestLaterPauseSeconds), longest_rest_);
  const Value is_silent = op("ReduceMean", {frames}, {{"keepdims", 0}}) < kSilentMean;
  const Value has_faded = !is_reading && frames_at_rest_ >= in_frames(kLongestEndingSeconds) && is_silent;
  return {moves_on, !(going_on_ < kStopUnder || has_faded)};
}

}  // namespace tacodca::onnx
