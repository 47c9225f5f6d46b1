#include "tasks/bandwidth_extension.h"

#include <gtest/gtest.h>

#include "data/recording_condition.h"
#include "io/builtin.h"
#include "models/vocoders/source_filter_stream.h"
#include "synth/generate.h"

namespace tacodca::tasks {
namespace {

double distance_in_bands(const audio::Spectrogram& first, const audio::Spectrogram& second, int from,
                         int end) {
  const auto bands = [&](const audio::Spectrogram& mel) {
    return model::frames_of(mel, 0, first.frames).slice(1, from, end).clamp_min(-9);
  };
  return (bands(first) - bands(second)).abs().mean().item<double>();
}

TEST(BandwidthExtension, ANarrowClipGetsTheWholeBandInBothMelAndSoundAndAWideOneIsLeftAlone) {
  model::Voice voice = model::load_voice(io::kBaseVoice);
  const auto vocoder = model::SourceFilter::load(io::kBaseVoice);
  const audio::MelSettings& settings = vocoder->settings();
  const audio::MelExtractor mel_of(settings);
  const data::Utterance utterance{
      .speaker = "ben",
      .tokens = voice.frontend.encode(voice.frontend.clean("She sells six thin fish.").tokens).ids};
  const data::Dataset dataset{.speakers = voice.speaker_names()};
  const std::array text{data::Example{.tokens = utterance.tokens, .conditioning = voice.conditioning("ava")}};
  const audio::Wave wide{settings.sample_rate, model::vocode(*vocoder, synth::Generator(voice)(text)[0].mel)};
  const audio::Wave narrow = audio::resample(audio::resample(wide, 16000), settings.sample_rate);
  const auto clip_of = [&](const audio::Wave& wave) {
    return VocoderClip{.utterance = &utterance,
                       .wave = wave,
                       .mel = mel_of(wave.samples),
                       .predicted_mel = mel_of(wave.samples)};
  };
  const audio::Spectrogram recorded = mel_of(narrow.samples);
  ASSERT_LT(data::filled_bands(recorded, settings), 76);

  std::array clips{clip_of(narrow), clip_of(wide)};
  extend_bandwidth(clips, voice, dataset, *vocoder);
  const audio::Spectrogram heard = mel_of(clips[0].wave.samples);
  for (const audio::Spectrogram& mel : {clips[0].mel, clips[0].predicted_mel, heard}) {
    EXPECT_GE(data::filled_bands(mel, settings), 79);
    EXPECT_LT(distance_in_bands(mel, recorded, 0, 68), 0.01);
  }
  EXPECT_LT(distance_in_bands(heard, clips[0].mel, 75, 79),
            distance_in_bands(recorded, clips[0].mel, 75, 79) / 2);
  EXPECT_TRUE(clips[1].wave.samples == wide.samples);

  voice.recipe.model.recording_condition = false;
  clips[0] = clip_of(narrow);
  extend_bandwidth(clips, voice, dataset, *vocoder);
  EXPECT_TRUE(clips[0].wave.samples == narrow.samples);
}

}  // namespace
}  // namespace tacodca::tasks
