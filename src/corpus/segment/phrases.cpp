#include "corpus/segment/phrases.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "audio/levels.h"
#include "audio/mel.h"
#include "audio/sound_reader.h"
#include "io/progress.h"

namespace tacodca::corpus {
namespace {

constexpr int kMelBands = 26;
constexpr int kCepstra = kCepstralFeatures / 2;
constexpr double kLongestPhraseSeconds = 30;

struct Analysis {
  double level_seconds = 0;  ///< A mel frame lasts two.
  std::vector<float> levels_db;
  audio::Spectrogram mel;
};

Analysis analyze_recording(const std::filesystem::path& file) {
  audio::SoundReader reader(file);
  const int rate = reader.sample_rate();
  const int hop = 2 * (rate / 100);
  const int window = hop * 3 / 2;
  const audio::MelExtractor extract({.sample_rate = rate,
                                     .fft_size = static_cast<int>(std::bit_ceil(static_cast<unsigned>(window))),
                                     .window_size = window,
                                     .hop_size = hop,
                                     .bands = kMelBands,
                                     .min_hz = 60,
                                     .max_hz = std::min(7600.0, 0.475 * rate),
                                     .centered = false});
  Analysis analysis{hop / 2.0 / rate};
  io::ProgressBar progress("Reading " + file.filename().string(), reader.stated_samples().value_or(0) / rate);
  audio::Wave wave{rate, {}};
  for (std::span<const float> block; !(block = reader.read()).empty();) {
    wave.samples.insert(wave.samples.end(), block.begin(), block.end());
    std::vector<float> rest(wave.samples.end() - std::ssize(wave.samples) % hop, wave.samples.end());
    wave.samples.resize(wave.samples.size() - rest.size());
    if (!wave.samples.empty()) {
      std::ranges::copy(audio::measure_levels(wave).wide_db, std::back_inserter(analysis.levels_db));
      analysis.mel.append(extract(wave.samples));
    }
    wave.samples = std::move(rest);
    progress.update(std::llround(analysis.mel.frames / kPhraseFramesPerSecond));
  }
  return analysis;
}

/// Frames [first, end) of the mel, as cepstra and their slopes.
std::vector<float> cepstral_features(const audio::Spectrogram& mel, int first, int end) {
  static const auto kCosines = [] {
    std::array<std::array<float, kMelBands>, kCepstra> cosines{};
    for (int order = 0; order < kCepstra; ++order) {
      for (int band = 0; band < kMelBands; ++band)
        cosines[order][band] = static_cast<float>(std::cos(std::numbers::pi * order * (band + 0.5) / kMelBands) / kMelBands);
    }
    return cosines;
  }();
  std::vector<float> features;
  features.reserve(static_cast<std::size_t>(end - first) * kCepstralFeatures);
  for (int frame = first; frame < end; ++frame) {
    for (const auto& cosines : kCosines) {
      const auto cepstrum = [&](int at) {
        return std::inner_product(cosines.begin(), cosines.end(), mel.frame(std::clamp(at, 0, mel.frames - 1)), 0.0F);
      };
      features.push_back(cepstrum(frame));
      features.push_back(cepstrum(frame + 1) - cepstrum(frame - 1));
    }
  }
  return features;
}

void subtract_mean(std::vector<Phrase>& phrases) {
  std::array<double, kCepstralFeatures> sums{};
  double frames = 0;
  for (const Phrase& phrase : phrases) {
    for (std::size_t at = 0; at < phrase.features.size(); ++at) sums[at % kCepstralFeatures] += phrase.features[at];
    frames += phrase.frames();
  }
  for (Phrase& phrase : phrases) {
    for (std::size_t at = 0; at < phrase.features.size(); ++at)
      phrase.features[at] -= static_cast<float>(sums[at % kCepstralFeatures] / frames);
  }
}

struct Spectrum {
  float hiss = 0;      ///< The top of the spectrum against the bottom.
  float formants = 0;  ///< The level where vowels are strong.
};

Spectrum spectrum_of(const float* mel) {
  const auto mean = [&](int first, int end) { return std::accumulate(mel + first, mel + end, 0.0F) / static_cast<float>(end - first); };
  return {mean(20, kMelBands) - mean(0, 8), mean(3, 18)};
}

/// Goes by rank among the frames, which the microphone and the voice do not change.
std::vector<Manner> manners_of(std::span<const Spectrum> frames) {
  const auto quantile = [&](float Spectrum::* field, double share) {
    std::vector<float> values(frames.size());
    std::ranges::transform(frames, values.begin(), field);
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
    std::ranges::nth_element(values, at);
    return *at;
  };
  const float fricative = quantile(&Spectrum::hiss, 0.87);
  const float vowel = quantile(&Spectrum::formants, 0.58);
  const float sonorant = quantile(&Spectrum::formants, 0.25);
  std::vector<Manner> manners(frames.size());
  std::ranges::transform(frames, manners.begin(), [&](const Spectrum& frame) {
    if (frame.hiss > fricative) return kFricative;
    return frame.formants > vowel ? kVowel : frame.formants > sonorant ? kSonorant : kClosure;
  });
  return manners;
}

/// A minute at a time, so that a change of level or of speaker does little harm.
void label_manners(std::vector<Phrase>& phrases, std::span<const Spectrum> spectra) {
  constexpr std::size_t kFramesRanked = 3000;
  for (auto phrase = phrases.begin(); !spectra.empty();) {
    std::size_t count = 0;
    auto end = phrase;
    while (end != phrases.end() && (count < kFramesRanked || spectra.size() - count < kFramesRanked)) count += (end++)->frames();
    const std::vector<Manner> manners = manners_of(spectra.first(count));
    for (auto next = manners.begin(); phrase != end; next += (phrase++)->frames())
      std::copy_n(next, phrase->frames(), phrase->manners.begin());
    spectra = spectra.subspan(count);
  }
}

}  // namespace

std::vector<Phrase> read_phrases(const std::filesystem::path& file, int recording) {
  const Analysis analysis = analyze_recording(file);
  const std::vector<audio::Pause> pauses = audio::find_pauses(analysis.levels_db, analysis.level_seconds);
  const auto frame_at = [&](double seconds) { return static_cast<int>(seconds / analysis.level_seconds / 2); };
  std::vector<Phrase> phrases;
  std::vector<Spectrum> spectra;
  for (std::size_t index = 1; index < pauses.size(); ++index) {
    Phrase& phrase = phrases.emplace_back(Phrase{recording, pauses[index - 1], pauses[index]});
    if (phrase.seconds() > kLongestPhraseSeconds) continue;
    // With a little of each pause, where faint sounds begin and end.
    const int first = std::max(0, frame_at(phrase.before.end) - 2);
    const int end = std::min(analysis.mel.frames, frame_at(phrase.after.start) + 3);
    phrase.features = cepstral_features(analysis.mel, first, end);
    phrase.manners.resize(end - first);
    for (int frame = first; frame < end; ++frame) spectra.push_back(spectrum_of(analysis.mel.frame(frame)));
  }
  subtract_mean(phrases);
  label_manners(phrases, spectra);
  return phrases;
}

}  // namespace tacodca::corpus
