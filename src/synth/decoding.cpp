#include "synth/decoding.h"

#include <numeric>

#include "ops/rows.h"
#include "tacodca/amp.h"

namespace tacodca::synth {

Decoding::Decoding(const Generator& generator, data::Batch batch)
    : run_(generator.encode(batch)),
      frames_per_second_(generator.voice().recipe.audio.mel.frames_per_second()) {
  for (const data::Example& example : batch) {
    const auto tokens = static_cast<int>(example.tokens.size());
    const double tokens_per_step = generator.voice().r / generator.voice().pace_of(example.conditioning);
    utterances_.push_back({tokens_per_step,
                           generator.step_limit(example),
                           StopRule(tokens, tokens_per_step),
                           {{}, attention::Alignment(tokens)}});
  }
}

void Decoding::step(const FrameSink& sink) {
  constexpr float kFaintestWeight = 1e-6F;
  const at::NoGradGuard no_grad;
  const at::AutoDispatchBelowADInplaceOrView
      no_bookkeeping;  // The reference step is dozens of tiny operations.
  const ops::NoAutocast no_autocast;
  const model::AutoregressiveDecoder::Step step = run_.advance();
  const model::AttentionWindow& window = run_.window();
  const ops::Rows new_frames(step.frames), alignments(step.alignments);
  std::vector<std::int64_t> going_on;
  for (std::int64_t row = 0; row < std::ssize(running()); ++row) {
    Row& utterance = utterances_[running()[row]];
    attention::Alignment& alignment = utterance.result.alignment;
    const auto first_token = static_cast<int>(window.first_token(row));
    const auto tokens = static_cast<int>(window.memory().lengths[row]);
    for (int token = 0; token < tokens; ++token) {
      if (const float weight = alignments[row][token]; weight >= kFaintestWeight)
        utterance.result.weights.push_back({alignment.steps(), first_token + token, weight});
    }
    utterance.result.stop_probabilities.push_back(step.stop_probabilities[row]);
    alignment.append(alignments[row], first_token, tokens);
    utterance.result.stopped = utterance.stop_rule.stops_after(
        alignment.peaks().back(), step.stop_probabilities[row], alignment.steps_without_peak());
    const std::span frames(new_frames[row], step.frames.size(1));
    const bool ended = utterance.result.stopped || ends_by_stalling(row, frames) ||
                       alignment.steps() >= utterance.step_limit;
    if (!ended) going_on.push_back(row);
    sink(running()[row], frames, ended);
  }
  run_.keep(going_on);
}

bool Decoding::ends_by_stalling(std::int64_t row, std::span<const float> frames) {
  constexpr double kLongestPauseSeconds = 1;
  // A sentence that has stalled once is not waited for again.
  constexpr double kLongestLaterPauseSeconds = 0.25;
  constexpr double kLongestEndingSeconds = 0.6;
  constexpr float kSilence = -0.5F;  // In deviations from the corpus's mean.
  Generated& result = utterances_[running()[row]].result;
  const double rest = static_cast<double>(run_.frames_at_rest(row)) / frames_per_second_;
  if (result.alignment.peaks().back() < result.alignment.tokens() - 2) {
    if (rest < (result.stalled ? kLongestLaterPauseSeconds : kLongestPauseSeconds)) return false;
    result.stalled = true;
    run_.move_on(row);
    return false;
  }
  // All has been read. A voice that has fallen silent is done. One that drones on meets the length limit.
  if (rest < kLongestEndingSeconds) return false;
  result.stopped =
      std::accumulate(frames.begin(), frames.end(), 0.0F) < kSilence * static_cast<float>(frames.size());
  result.stalled |= result.stopped;
  return result.stopped;
}

void Decoding::drop_if(const std::function<bool(std::size_t)>& unwanted) {
  std::vector<std::int64_t> going_on;
  for (std::int64_t row = 0; row < std::ssize(running()); ++row) {
    if (!unwanted(running()[row])) going_on.push_back(row);
  }
  run_.keep(going_on);
}

Generated Decoding::take(std::size_t utterance) {
  Row& ended = utterances_[utterance];
  ended.result.errors = attention::reading_errors(ended.result.alignment, ended.tokens_per_step);
  return std::move(ended.result);
}

}  // namespace tacodca::synth
