#include "audio/encoder.h"

#include <gtest/gtest.h>

#include <cmath>

#include "audio/resample.h"
#include "audio/wave.h"
#include "tests/audio/signals.h"

namespace tacodca::audio {
namespace {

using namespace tacodca::testing;

constexpr Format kEveryFormat[] = {Format::Wav, Format::Flac, Format::Vorbis, Format::Opus, Format::Mp3};

std::string encode_in_portions(const Wave& wave, Format format, bool seekable) {
  std::string file;
  Encoder::Overwrite overwrite;
  if (seekable)
    overwrite = [&](std::size_t offset, std::string_view bytes) {
      file.replace(offset, bytes.size(), bytes);
    };
  Encoder encoder(format, wave.sample_rate, [&](std::string_view bytes) { file += bytes; }, overwrite);
  const std::span<const float> all = wave.samples;
  for (std::size_t first = 0; first < all.size(); first += 777)
    encoder.write(all.subspan(first, std::min<std::size_t>(777, all.size() - first)));
  encoder.finish();
  return file;
}

TEST(Encoder, AFileKeepsTheLengthAndTheSound) {
  for (const int rate : {16000, 22050, 20000}) {
    const Wave wave = joined({silence(0.5, rate), tone(440, 1, -12, rate), silence(0.5, rate)});
    for (const Format format : kEveryFormat) {
      SCOPED_TRACE(std::to_string(rate) + " Hz, format " + std::to_string(static_cast<int>(format)));
      const DecodedAudio decoded = decode_audio(encode_in_portions(wave, format, true));
      EXPECT_FALSE(decoded.truncated);
      ASSERT_NEAR(decoded.wave.seconds(), 2, 1e-3);
      std::vector<float> heard = resample(decoded.wave, rate).samples;
      heard.resize(wave.samples.size());
      EXPECT_LT(mean_difference(heard, wave.samples), 0.015);
    }
  }
}

TEST(Encoder, AStreamIsReadToItsEnd) {
  const Wave wave = tone(440, 3, -12, 22050);
  for (const Format format : kEveryFormat) {
    SCOPED_TRACE(static_cast<int>(format));
    const Wave heard = decode_audio(encode_in_portions(wave, format, false)).wave;
    EXPECT_GE(heard.seconds(), 2.999);
    EXPECT_LE(heard.seconds(), format == Format::Mp3 ? 3.15 : 3.001);
    EXPECT_NEAR(level_db(heard.samples), -12, 1);
  }
}

TEST(Encoder, GivesBytesBeforeTheEnd) {
  const Wave wave = voice(0.9, -12, 22050);
  for (const Format format : {Format::Wav, Format::Flac, Format::Opus, Format::Mp3}) {
    std::size_t size = 0;
    Encoder encoder(format, wave.sample_rate, [&](std::string_view bytes) { size += bytes.size(); });
    encoder.write(wave.samples);
    const std::size_t early = size;
    encoder.finish();
    EXPECT_GT(early, 0.6 * size) << static_cast<int>(format);
  }
}

TEST(Encoder, WavAndFlacHoldTheSameSamples) {
  Wave wave = voice(0.5, -20, 16000);
  EXPECT_EQ(encode_in_portions(wave, Format::Wav, true), encode_wav(wave));
  wave.samples.insert(wave.samples.end(), {9.0F, -9.0F, NAN});
  EXPECT_EQ(decode_audio(encode_in_portions(wave, Format::Flac, true)).wave.samples,
            decode_audio(encode_in_portions(wave, Format::Wav, true)).wave.samples);
}

TEST(Encoder, PassesOnWhatTheSinkThrows) {
  for (const Format format : kEveryFormat) {
    Encoder encoder(format, 16000, [](std::string_view) { throw std::range_error("the listener left"); });
    EXPECT_THROW(encoder.write(voice(1, -12, 16000).samples), std::range_error);
  }
}

TEST(Encoder, NoSoundStillGivesAHeader) {
  for (const Format format : kEveryFormat)
    EXPECT_GE(encode_in_portions({16000, {}}, format, false).size(), 44);
}

TEST(Encoder, TheFormatFollowsTheExtension) {
  EXPECT_EQ(format_of("a.b/Book.MP3"), Format::Mp3);
  EXPECT_EQ(format_of("a.ogg"), Format::Vorbis);
  EXPECT_EQ(format_of("a.opus"), Format::Opus);
  EXPECT_EQ(format_of("a.flac"), Format::Flac);
  EXPECT_EQ(format_of("a.flac.bak"), Format::Wav);
}

TEST(Resampler, GivesTheSameInAnyPortions) {
  const Wave wave = voice(1.01, -12, 22050);
  for (const int rate : {8000, 22050, 24000}) {
    Resampler resampler(wave.sample_rate, rate);
    std::vector<float> samples;
    const std::span<const float> all = wave.samples;
    for (std::size_t first = 0, count = 0; first < all.size(); first += count++)
      std::ranges::copy(resampler.add(all.subspan(first, std::min(count, all.size() - first))),
                        std::back_inserter(samples));
    std::ranges::copy(resampler.finish(), std::back_inserter(samples));
    EXPECT_EQ(samples, resample(wave, rate).samples);
  }
}

}  // namespace
}  // namespace tacodca::audio
