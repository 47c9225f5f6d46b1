#include "bench/workload.h"
#include "synth/generate.h"

namespace tacodca::bench {

Timings speech(const Options& options) {
  const model::Voice voice = random_voice(options, "fp32");
  const double pace = (options.frames + 0.5) / options.tokens;
  const std::vector<data::Example> few_tokens = random_batch(1, 4, 0);
  const auto speak = [&](const synth::Generator& generate) {
    return std::vector{at::tensor(generate(few_tokens)[0].mel.values)};
  };

  const std::vector<Tensor> reference =
      speak(synth::Generator(voice, {"fp32", pace}, {.kernels = ops::Kernels::kReference}));

  const synth::Generator generate(voice, {options.precision, pace});
  Timings timings{.difference = checked_difference(speak(generate), reference, options.precision == "fp32")};

  const std::vector<data::Example> batch = random_batch(options.batch_size, options.tokens, 0);
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    timings.frames = 0;
    add_sorted(timings.seconds, seconds_of([&] {
                 for (const synth::Generated& generated : generate(batch))
                   timings.frames += generated.mel.frames;
               }));
  }
  return timings;
}

}  // namespace tacodca::bench
