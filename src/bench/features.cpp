#include "audio/mel.h"
#include "audio/resample.h"
#include "bench/workload.h"
#include "check/check.h"

namespace tacodca::bench {

Timings features(const config::Recipe& recipe, int repeats) {
  const data::Dataset dataset = corpus::check_corpus(recipe, {.features = false}).dataset;
  const audio::MelExtractor extract(recipe.audio.mel);
  Timings timings;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    timings.frames = 0;
    add_sorted(timings.seconds, seconds_of([&] {
                 for (const data::Utterance& clip : dataset.train) {
                   const audio::Wave wave =
                       audio::resample(audio::read_audio(clip.audio), recipe.audio.mel.sample_rate);
                   timings.frames += extract(wave.samples).frames;
                 }
               }));
  }
  return timings;
}

}  // namespace tacodca::bench
