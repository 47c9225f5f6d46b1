#include "audio/wave.h"

#include <gtest/gtest.h>
#include <sndfile.h>

#include <algorithm>
#include <optional>

#include "audio/mel.h"
#include "audio/resample.h"
#include "audio/sound_reader.h"
#include "tests/audio/signals.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::audio {
namespace {

using namespace tacodca::testing;
using Kind = AudioError::Kind;

constexpr int kWav16 = SF_FORMAT_WAV | SF_FORMAT_PCM_16;
constexpr int kWavFloat = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
constexpr int kFlac = SF_FORMAT_FLAC | SF_FORMAT_PCM_24;
constexpr int kOgg = SF_FORMAT_OGG | SF_FORMAT_VORBIS;
constexpr int kMp3 = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III;

/// With several channels, the samples are taken as interleaved.
std::string encoded(const Wave& wave, int format, int channels = 1) {
  const TempDir dir;
  SF_INFO info{.samplerate = wave.sample_rate, .channels = channels, .format = format};
  SNDFILE* file = sf_open((dir / "sound").c_str(), SFM_WRITE, &info);
  if (file == nullptr) throw std::runtime_error(sf_strerror(nullptr));
  sf_write_float(file, wave.samples.data(), std::ssize(wave.samples));
  sf_close(file);
  return dir.read("sound");
}

std::optional<Kind> kind_of_error(std::string_view bytes) {
  try {
    decode_audio(bytes);
  } catch (const AudioError& error) {
    return error.kind();
  }
  return std::nullopt;
}

/// Out of the log, so that each format's rounding noise counts as little as it sounds.
std::vector<float> middle_mel_frame(const Wave& wave) {
  const Spectrogram mel = MelExtractor({})(resample(wave, 22050).samples);
  std::vector<float> frame(mel.frame(10), mel.frame(11));
  for (float& value : frame) value = std::exp(value);
  return frame;
}

TEST(Wave, OneToneGivesTheSameMelAtEveryRateAndDepth) {
  const std::vector<float> expected = middle_mel_frame(tone(440, 0.25, -12, 22050));
  ASSERT_GT(std::ranges::max(expected), 1);
  for (const int rate : {16000, 44100, 48000}) {
    for (const int format :
         {kWav16, SF_FORMAT_WAV | SF_FORMAT_PCM_24, SF_FORMAT_WAV | SF_FORMAT_PCM_32, kWavFloat,
          SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, SF_FORMAT_AIFF | SF_FORMAT_PCM_16, kFlac}) {
      const DecodedAudio audio = decode_audio(encoded(tone(440, 0.25, -12, rate), format));
      EXPECT_FALSE(audio.truncated);
      EXPECT_LT(mean_difference(middle_mel_frame(audio.wave), expected), 1e-4) << rate << " " << format;
    }
  }
}

TEST(Wave, FormatIsKnownByContentAndNotByName) {
  const TempDir dir;
  for (const int format : {kMp3, kOgg, kFlac}) {
    const Wave wave = read_audio(dir.write("clip.wav", encoded(tone(440, 1, -12, 44100), format)));
    EXPECT_EQ(wave.sample_rate, 44100);
    EXPECT_NEAR(wave.seconds(), 1, 0.06);
    EXPECT_NEAR(level_db(wave.samples), -12, 0.6);
  }
}

TEST(Wave, ChannelsAreAveraged) {
  const DecodedAudio audio = decode_audio(encoded({8000, {0.75, 0, 0, 0.5, 0.25, 0.75}}, kWavFloat, 3));
  EXPECT_EQ(audio.wave.samples, (std::vector<float>{0.25, 0.5}));
}

TEST(Wave, ChannelsInOppositePhaseDoNotCancel) {
  const Wave left = voice(0.5, -20, 8000);
  for (const float gain : {-1.0F, -0.5F, 1.0F, 0.0F}) {
    Wave pairs{8000, {}};
    for (const float sample : left.samples)
      pairs.samples.insert(pairs.samples.end(), {sample, gain * sample});
    EXPECT_NEAR(level_db(decode_audio(encoded(pairs, kWavFloat, 2)).wave.samples),
                -20 + 20 * std::log10((1 + std::abs(gain)) / 2), 0.01);
  }
}

TEST(Wave, FloatsAtAnIntegersScaleAreRescaledButLoudOnesAreNot) {
  const Wave clean = voice(0.2, -20, 8000);
  for (const float scale : {0x1p15F, 0x1p23F, 0x1p31F}) {
    Wave scaled = clean;
    for (float& sample : scaled.samples) sample *= scale;
    const DecodedAudio audio = decode_audio(encoded(scaled, kWavFloat));
    EXPECT_EQ(audio.full_scale, scale);
    EXPECT_EQ(audio.wave.samples, clean.samples);
  }
  const Wave loud = voice(0.2, 6, 8000);
  EXPECT_EQ(decode_audio(encoded(loud, kWavFloat)).wave.samples, loud.samples);
}

TEST(Wave, EachKindOfUnusableFileIsToldApart) {
  EXPECT_EQ(kind_of_error(""), Kind::Empty);
  EXPECT_EQ(kind_of_error(encode_wav(tone(440, 1, -12, 8000)).substr(0, 44)), Kind::Empty);
  EXPECT_EQ(kind_of_error("These are words, and not a recording of them."), Kind::Unreadable);
  EXPECT_EQ(kind_of_error(encode_wav({5, {0.5, 0.5}})), Kind::Unreadable);
  EXPECT_EQ(kind_of_error(encoded({8000, {0, NAN, 0}}, kWavFloat)), Kind::NonFinite);
  EXPECT_EQ(kind_of_error(encoded({8000, {0, -INFINITY, 0}}, kWavFloat)), Kind::NonFinite);
}

TEST(Wave, ErrorsNameTheFile) {
  const TempDir dir;
  EXPECT_TRUE(contains(error_of([&] { read_audio(dir / "gone.wav"); }), "gone.wav: cannot read"));
  EXPECT_TRUE(contains(error_of([&] { read_audio(dir.path()); }), "directory"));
  EXPECT_TRUE(contains(error_of([&] { read_audio(dir.write("none.wav", "")); }), "none.wav: is empty"));
  const auto huge = dir.write("huge.wav", "");
  std::filesystem::resize_file(huge, kMaxAudioFileBytes + 1);
  EXPECT_TRUE(contains(error_of([&] { read_audio(huge); }), "limit"));
}

TEST(Wave, CutOffDataIsNoticedInEveryFormat) {
  const Wave wave = hiss(4, -20, 22050);
  for (const int format : {kWav16, kWavFloat, SF_FORMAT_AIFF | SF_FORMAT_PCM_16, kFlac, kOgg, kMp3}) {
    const std::string bytes = encoded(wave, format);
    EXPECT_FALSE(decode_audio(bytes).truncated) << format;
    const DecodedAudio cut = decode_audio(bytes.substr(0, bytes.size() * 3 / 4));
    EXPECT_TRUE(cut.truncated) << format;
    EXPECT_LT(cut.wave.seconds(), 3.5) << format;
    const TempDir dir;
    const auto file = dir.write("cut", bytes.substr(0, bytes.size() * 3 / 4));
    EXPECT_THROW(read_audio(file), TruncatedAudio) << format;
  }
}

TEST(Wave, FilesJoinedEndToEndGiveTheSamplesOfBoth) {
  for (const int format : {kWav16, SF_FORMAT_AIFF | SF_FORMAT_PCM_16, kFlac, kOgg, kMp3}) {
    const std::string first = encoded(hiss(0.5, -20, 22050), format);
    const std::string second = encoded(tone(440, 1, -12, 22050), format);
    std::vector<float> both = decode_audio(first).wave.samples;
    std::ranges::copy(decode_audio(second).wave.samples, std::back_inserter(both));
    const DecodedAudio joined = decode_audio(first + second);
    EXPECT_FALSE(joined.truncated) << format;
    EXPECT_TRUE(joined.wave.samples == both) << format;
    std::string three = first + encoded(tone(440, 1, -12, 44100), format);
    three += first;
    EXPECT_NEAR(decode_audio(three).wave.seconds(), 2, 0.01) << format;
  }
}

TEST(Wave, TagsAfterTheSoundAreNotSound) {
  using namespace std::string_literals;
  const std::string ape = "APETAGEX\xD0\7\0\0\x20\0\0\0"s + std::string(16, '\0');
  const std::string id3 = "ID3\4\0\0\0\0\x40\0"s + std::string(8192, 'a');
  for (const int format : {kWav16, kMp3}) {
    const std::string bytes = encoded(tone(440, 1, -12, 22050), format);
    for (const std::string& tag : {"TAG" + std::string(125, ' '), ape, id3, std::string(8192, '\0')}) {
      const DecodedAudio tagged = decode_audio(bytes + tag);
      EXPECT_FALSE(tagged.truncated) << format << tag.substr(0, 3);
      EXPECT_NEAR(tagged.wave.seconds(), 1, 0.03) << format << tag.substr(0, 3);
    }
  }
}

/// A plain WAV file with the size of its data, and that of the whole, replaced.
std::string with_data_size(std::string bytes, std::uint32_t size) {
  for (const int offset : {4, 40}) {
    for (int index = 0; index < 4; ++index) bytes[offset + index] = static_cast<char>(size >> 8 * index);
  }
  return bytes;
}

TEST(Wave, AFileWrittenAsAStreamIsReadToItsEnd) {
  const TempDir dir;
  const std::string whole = encode_wav(tone(440, 1, -12, 8000));
  for (const std::uint32_t size : {0U, 2000U, 1U << 30, 2'000'000'000U, 0x7FFFFFFFU, 0xFFFFFFFFU}) {
    const DecodedAudio audio = decode_audio(with_data_size(whole, size));
    EXPECT_FALSE(audio.truncated) << size;
    EXPECT_EQ(audio.wave.samples, decode_audio(whole).wave.samples) << size;
    EXPECT_EQ(SoundReader(dir.write("a.wav", with_data_size(whole, size))).read().size(), 8000U) << size;
  }
  const std::string only_tags = encode_wav({8000, {}}) + std::string("LIST\4\0\0\0INFO", 12);
  EXPECT_EQ(kind_of_error(only_tags), Kind::Empty);
}

TEST(Wave, AHeaderPastTheLimitIsRefusedBeforeTheDataIsRead) {
  const TempDir dir;
  const std::uint32_t size = 2 * kMaxAudioSamples + 2;
  const auto file = dir.write("long.wav", with_data_size(encode_wav({8000, {}}), size));
  std::filesystem::resize_file(file, 44 + size);
  EXPECT_TRUE(contains(error_of([&] { read_audio_bytes(file); }), "long.wav: is longer than the limit"));

  std::string flac = encoded(tone(440, 0.1, -12, 8000), kFlac);
  flac[22] = '\x7F';  // The high byte of its count of samples.
  EXPECT_EQ(kind_of_error(flac), Kind::TooLong);
}

TEST(Wave, ADamagedHeaderGivesFiniteSoundOrAnError) {
  std::mt19937 random(1);
  int refused = 0;
  for (const int format : {kWav16, kWavFloat, kFlac}) {
    const std::string clean = encoded(hiss(0.05, -20, 8000), format);
    for (int trial = 0; trial < 200; ++trial) {
      std::string bytes = clean;
      bytes[random() % 90] = static_cast<char>(random());
      if (kind_of_error(bytes)) {
        ++refused;
      } else {
        EXPECT_FALSE(std::isnan(level_db(decode_audio(bytes).wave.samples)));
      }
    }
  }
  EXPECT_GT(refused, 50);
}

TEST(EncodeWav, SixteenBitSoundSurvivesExactly) {
  const Wave wave{16000, {0, -1, 0.5, 32767 / 32768.0F, -1 / 32768.0F}};
  const Wave again = decode_audio(encode_wav(wave)).wave;
  EXPECT_EQ(again.sample_rate, 16000);
  EXPECT_EQ(again.samples, wave.samples);
}

TEST(EncodeWav, LoudSoundIsTurnedDownAndNanIsSilenced) {
  const Wave again = decode_audio(encode_wav({16000, {4, -2, NAN, 1, INFINITY}})).wave;
  EXPECT_EQ(again.samples, (std::vector<float>{32767 / 32768.0F, -0.5, 0, 0.25, 0}));
}

TEST(Resample, KeepsPitchLevelAndTiming) {
  for (const int rate : {8000, 16000, 48000}) {
    EXPECT_LT(
        mean_difference(resample(tone(440, 2, -12, rate), 22050).samples, tone(440, 2, -12, 22050).samples),
        1e-4);
  }
}

TEST(Resample, RemovesWhatTheNewRateCannotHold) {
  const Wave wave = resample(tone(10000, 0.5, -12, 48000), 16000);
  EXPECT_LT(level_db(std::span(wave.samples).subspan(1000, 6000)), -100);
}

TEST(Resample, LengthIsRoundedUpEvenForTinyClips) {
  EXPECT_EQ(resample({48000, {}}, 16000).samples.size(), 0U);
  EXPECT_EQ(resample({48000, {0.5}}, 16000).samples.size(), 1U);
  EXPECT_EQ(resample({16000, {0.5, 0.5}}, 22050).samples.size(), 3U);
  EXPECT_TRUE(contains(error_of([] { resample({16000, {0.5}}, 0); }), "0 Hz"));
}

}  // namespace
}  // namespace tacodca::audio
