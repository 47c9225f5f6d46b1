#include "models/vocoders/source_filter.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "audio/mel.h"
#include "models/vocoders/source_filter_stream.h"
#include "models/vocoders/spectral_loss.h"
#include "ops/packed_matrix.h"
#include "tests/audio/signals.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "tests/support/tensors.h"

namespace tacodca::model {
namespace {

SourceFilter untrained_vocoder(const audio::MelSettings& settings = {}) {
  return {settings, {.dim = 16, .layers = 2}, /*seed=*/1, at::kCPU};
}

audio::Spectrogram mel_of_voice(double seconds, const audio::MelSettings& settings = {}) {
  return audio::MelExtractor(settings)(
      testing::with_hiss(testing::voice(seconds, -26, settings.sample_rate), -60).samples);
}

/// The first lag at which a steady sound is much like itself.
double period_of(const std::vector<float>& samples) {
  constexpr int kShortest = 40;
  const Tensor by_lag =
      at::fft_irfft(at::fft_rfft(at::tensor(samples)).abs().square()).slice(0, kShortest, 400);
  return kShortest + (by_lag > 0.6 * by_lag.max()).nonzero()[0].item<double>();
}

TEST(SourceFilter, GivesFramesTimesHopSamplesAtEveryRateAndHop) {
  const std::array<std::array<int, 3>, 6> rate_hop_and_fft{{{16000, 200, 1024},
                                                            {22050, 256, 1024},
                                                            {22050, 275, 2048},
                                                            {24000, 300, 2048},
                                                            {44100, 512, 2048},
                                                            {48000, 600, 4096}}};
  for (const auto& [rate, hop, fft] : rate_hop_and_fft) {
    for (const bool centered : {true, false}) {
      audio::MelSettings settings{.sample_rate = rate, .centered = centered};
      settings.fft_size = settings.window_size = fft;
      settings.hop_size = hop;
      const SourceFilter vocoder = untrained_vocoder(settings);
      const audio::Spectrogram mel = mel_of_voice(3.6, settings);
      for (const int frames : {0, 1, 2, 256, 263, mel.frames}) {
        const std::vector<float> samples = vocode(vocoder, mel.slice(0, frames));
        ASSERT_EQ(std::ssize(samples), frames * hop) << rate << " Hz, hop " << hop;
        // Untrained, it follows the mel's own envelope.
        if (frames > 100) {
          EXPECT_NEAR(testing::level_db(samples), -26, 5) << rate << " Hz, hop " << hop;
        }
      }
    }
  }
}

TEST(SourceFilter, AStreamIsTheWholeSoundInWhateverPortionsItsFramesCome) {
  const SourceFilter vocoder = untrained_vocoder();
  const audio::Spectrogram mel = mel_of_voice(10);
  ops::PackedWeights packed(vocoder.matrices());
  std::mt19937 random(1);
  for (const RenderOptions options :
       {RenderOptions{},
        {.eager = true},
        {.eager = true, .packed = &packed, .integers = ops::Integers::kInt16}}) {
    const std::vector<float> whole = vocode(vocoder, mel, options);
    for (const unsigned longest : {2U, 40U, 400U}) {
      SourceFilterStream stream(vocoder, options);
      std::vector<float> samples;
      for (int first = 0, end = 0; first < mel.frames; first = end) {
        end = std::min(mel.frames, first + static_cast<int>(random() % longest));
        std::ranges::copy(stream(mel.slice(first, end), /*last=*/false), std::back_inserter(samples));
      }
      EXPECT_GT(samples.size(), whole.size() / 2);
      std::ranges::copy(stream({}, /*last=*/true), std::back_inserter(samples));
      EXPECT_TRUE(samples == whole) << longest << (options.eager ? ", eager" : "");
    }
  }
}

TEST(SourceFilter, ASoundBeginsWhereItsMelSays) {
  for (const bool centered : {true, false}) {
    const audio::MelSettings settings{.centered = centered};
    const audio::Wave quiet = testing::hiss(1.9, -80, 22050);
    const audio::Wave burst = testing::joined({quiet, testing::hiss(0.2, -20, 22050), quiet});
    const std::vector<float> samples =
        vocode(untrained_vocoder(settings), audio::MelExtractor(settings)(burst.samples));
    const Tensor power = at::tensor(samples).square();
    const double middle = ((power * at::arange(power.size(0))).sum() / power.sum()).item<double>();
    EXPECT_NEAR(middle / 22050, 2.0, 0.006);
  }
}

TEST(SourceFilter, SemitonesMoveThePitchAndKeepTheLevel) {
  const SourceFilter vocoder = untrained_vocoder();
  audio::Spectrogram mel(200, 80);
  std::ranges::fill(mel.values, -4.0F);
  const std::vector<float> plain = vocode(vocoder, mel);
  for (const double semitones : {-7, 4}) {
    const std::vector<float> shifted = vocode(vocoder, mel, {semitones});
    EXPECT_NEAR(12 * std::log2(period_of(plain) / period_of(shifted)), semitones, 0.3);
    EXPECT_NEAR(testing::level_db(shifted), testing::level_db(plain), 1);
  }
}

TEST(SourceFilter, SpeaksAtThePitchThatComesWithAMelAndOtherwiseAtItsOwn) {
  for (const bool reads_pitch : {false, true}) {
    const SourceFilter vocoder({}, {.dim = 16, .layers = 2, .reads_pitch = reads_pitch}, /*seed=*/1,
                               at::kCPU);
    audio::Spectrogram mel(200, 80);
    std::ranges::fill(mel.values, -4.0F);
    const std::vector<float> own = vocode(vocoder, mel);
    for (const float hz : {90.0F, 245.0F}) {
      mel.pitch.assign(mel.frames, {hz, 1});
      EXPECT_EQ(vocode(vocoder, mel) != own, reads_pitch);
      if (!reads_pitch) continue;
      EXPECT_NEAR(period_of(vocode(vocoder, mel)), 22050 / hz, 1.5);
      EXPECT_NEAR(period_of(vocode(vocoder, mel, {.semitones = 5})), 22050 / hz / std::exp2(5.0 / 12), 1.5);
    }
    for (const float unknown : {0.0F, -1.0F, NAN, INFINITY}) {
      mel.pitch.assign(mel.frames, {unknown, 1});
      EXPECT_EQ(vocode(vocoder, mel), own) << unknown;
    }
  }
}

TEST(SourceFilter, AnyMelGivesSamplesWithinFullScale) {
  const SourceFilter vocoder = untrained_vocoder();
  for (const float value : {-INFINITY, -100.0F, 30.0F, INFINITY, NAN}) {
    audio::Spectrogram mel(20, 80);
    std::ranges::fill(mel.values, value);
    EXPECT_TRUE((at::tensor(vocode(vocoder, mel)).abs() <= 1).all().item<bool>()) << value;
  }
}

TEST(SourceFilter, IsReadBackAsSavedAndANewerOneIsRefused) {
  const testing::TempDir folder;
  const std::filesystem::path path = folder / "vocoder.safetensors";
  const SourceFilter vocoder = untrained_vocoder();
  ops::StateDict file;
  vocoder.save(file);
  file.write(path);
  const audio::Spectrogram mel = mel_of_voice(0.5);
  EXPECT_EQ(vocode(*SourceFilter::load(path), mel), vocode(vocoder, mel));

  nlohmann::json header = nlohmann::json::parse(file.metadata["vocoder"]);
  header["version"] = kSourceFilterVersion + 1;
  file.metadata["vocoder"] = header.dump();
  file.write(path);
  EXPECT_TRUE(testing::contains(testing::error_of([&] { SourceFilter::load(path); }), "upgrade tacodca"));
  file.metadata["vocoder"] = "{";
  file.write(path);
  EXPECT_TRUE(testing::contains(testing::error_of([&] { SourceFilter::load(path); }), "damaged"));
}

TEST(MixedExcitation, AFlatFilterPassesEitherSourceUnchanged) {
  const MixedExcitation filter({}, at::kCPU);
  const auto flat = [&](const Tensor& hz, double value) {
    return at::full({1, 12 * filter.subframes(), hz.size(0)}, value);
  };
  const Tensor pulses = at::randn({1, 12 * 256});
  const Tensor noise = at::randn({1, 12 * 256});
  for (const double logit : {-40, 40}) {
    const Tensor sound = filter({flat(filter.envelope_hz(), std::log(2)),
                                 flat(filter.aperiodicity_hz(), logit), flat(filter.phase_hz(), 0)},
                                pulses, noise, {});
    EXPECT_TRUE(
        testing::close(sound.slice(1, 256, -256), 2 * (logit < 0 ? pulses : noise).slice(1, 256, -256)));
  }
}

TEST(MixedExcitation, FusedMatchesTheReferenceWithItsGradients) {
  at::manual_seed(1);
  const MixedExcitation filter({}, at::kCPU);
  const auto random = [&](const Tensor& hz) {
    return at::randn({2, 5 * filter.subframes(), hz.size(0)}).requires_grad_();
  };
  const FilterControls controls{random(filter.envelope_hz()), random(filter.aperiodicity_hz()),
                                random(filter.phase_hz())};
  const Tensor sounds = at::randn({3, 2, 5 * 256});
  const auto run = [&](ops::Kernels choice) {
    const Tensor sound = filter(controls, sounds[0], sounds[1], {.kernels = choice});
    std::vector<Tensor> results = torch::autograd::grad(
        {sound}, {controls.envelope, controls.aperiodicity, controls.excess_phase}, {sounds[2]});
    results.push_back(sound);
    return results;
  };
  const std::vector<Tensor> fused = run(ops::Kernels::kFused), reference = run(ops::Kernels::kReference);
  for (std::size_t i = 0; i < fused.size(); ++i) EXPECT_TRUE(testing::close(fused[i], reference[i])) << i;
}

TEST(SpectralLoss, IsZeroForTheSameSoundAndGrowsWithTheDifference) {
  const SpectralLoss loss(16000, at::kCPU);
  const Tensor sound =
      at::tensor(testing::with_hiss(testing::voice(1, -20, 16000), -50).samples).unsqueeze(0);
  EXPECT_EQ(loss(sound, sound).magnitude.item<double>(), 0);
  EXPECT_NEAR(loss(4 * sound, sound).phase.item<double>(), 0, 1e-3);
  EXPECT_EQ(loss(-sound, sound).magnitude.item<double>(), 0);
  EXPECT_GT(loss(-sound, sound).phase.item<double>(), 1.7);
  // Half of the log of the ratio of powers, plus the relative error of the square roots of the magnitudes.
  EXPECT_NEAR(loss(4 * sound, sound).magnitude.item<double>(), std::log(4) + 1, 0.01);
}

}  // namespace
}  // namespace tacodca::model
