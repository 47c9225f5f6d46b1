#include "audio/excitation.h"
#include "audio/mel.h"
#include "bench/workload.h"
#include "tasks/acoustic_task.h"
#include "tasks/vocoder_task.h"

namespace tacodca::bench {
namespace {

/// Two seconds of pulses at a steady pitch.
tasks::VocoderClip buzz(const data::Utterance& utterance, const audio::MelSettings& settings) {
  const std::vector<float> hz(2 * static_cast<std::size_t>(settings.sample_rate), 140);
  tasks::VocoderClip clip{.utterance = &utterance, .wave = {settings.sample_rate, hz}};
  audio::PulseTrain(settings.sample_rate, 0).generate(hz, clip.wave.samples);
  for (float& sample : clip.wave.samples) sample *= 0.05F;
  clip.pitch = audio::track_pitch(clip.wave);
  clip.phase = {clip.wave, clip.pitch};
  clip.predicted_mel = clip.mel = audio::MelExtractor(settings)(clip.wave.samples);
  clip.sonorant.assign(clip.mel.frames, true);
  return clip;
}

}  // namespace

Timings vocoder_step(const Options& options) {
  constexpr int kSteps = 8;
  const config::Recipe recipe = bench_recipe(options, options.precision);
  const at::Device device = ops::open_device(options.device);
  model::SourceFilter vocoder(recipe.audio.mel, recipe.vocoder, 1, device);
  const data::Utterance utterance;
  tasks::VocoderTask task(vocoder, recipe, {buzz(utterance, recipe.audio.mel)}, {});
  train::State state = tasks::make_state(task, recipe, device);
  state.supervisor.scaler.scale = 1024;

  const train::Batch first = task.batch({1, 1});
  Timings timings{.frames = first.totals.at("frames"), .difference = check_gradients(state, first)};
  const auto steps = [&] {
    for (int step = 0; step < kSteps; ++step)
      expect_update(train::take_step(state, task.batch({state.progress.step + 1, 1})));
  };
  steps();
  for (int repeat = 0; repeat < options.repeats; ++repeat)
    add_sorted(timings.seconds, seconds_of(steps) / kSteps);
  return timings;
}

}  // namespace tacodca::bench
