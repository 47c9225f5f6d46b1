#include "synth/generate.h"

#include "model/free_run.h"
#include "synth/stop_rule.h"

namespace tacodca::synth {

std::int64_t step_limit(const model::Voice& voice, std::int64_t tokens, double frames_per_token) {
  const auto count = static_cast<double>(tokens);
  const double frames =
      frames_per_token > 0
          ? frames_per_token * count
          : std::min(39 * count, 3 * voice.frames_per_token * count + voice.recipe.audio.mel.frames_per_second());
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(frames) / voice.r);
}

std::vector<Generated> generate(const model::Voice& voice, data::Batch batch, double limit_frames_per_token) {
  const at::NoGradGuard no_grad;
  const attention::NoAutocast no_autocast;
  const model::Pass pass = model::make_pass(batch, /*training=*/false, voice.path());
  const model::EncodedText encoded = voice.model.encode(batch, pass);
  model::FreeRun run(voice.model.decoder(), encoded.values, encoded.text, voice.r, pass);

  std::vector<Generated> results;
  std::vector<StopRule> stop_rules;
  std::vector<std::vector<float>> frames(batch.size());
  for (const std::int64_t tokens : encoded.text.lengths()) {
    results.push_back({{}, attention::Alignment(static_cast<int>(tokens))});
    stop_rules.emplace_back(tokens, voice.r / voice.frames_per_token);
  }

  while (!run.running().empty()) {
    const model::FreeRun::Step step = run.advance();
    const attention::Rows new_frames(step.frames), alignments(step.alignments);
    const auto stop_probabilities = step.stop_probabilities.accessor<float, 1>();
    std::vector<std::int64_t> going_on;
    for (std::int64_t row = 0; row < std::ssize(run.running()); ++row) {
      const std::int64_t index = run.running()[row];
      attention::Alignment& alignment = results[index].alignment;
      frames[index].insert(frames[index].end(), new_frames[row], new_frames[row] + step.frames.size(1));
      alignment.append(alignments[row]);
      results[index].stopped = stop_rules[index].stops_after(alignment.peaks().back(), stop_probabilities[row]);
      if (!results[index].stopped && alignment.steps() < step_limit(voice, alignment.tokens(), limit_frames_per_token)) {
        going_on.push_back(row);
      }
    }
    run.keep(going_on);
  }

  for (std::size_t index = 0; index < batch.size(); ++index) {
    const Tensor decoded = at::tensor(frames[index]).view({-1, voice.model.architecture().bands});
    model::Ragged speech;
    speech.append(decoded.size(0));
    results[index].mel = voice.model.to_spectrogram(voice.model.refine(decoded, speech, pass));
  }
  return results;
}

}  // namespace tacodca::synth
