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
  const audio::MelExtractor extract(
      {.sample_rate = rate,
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

void standardize(std::span<Phrase> phrases, int frames) {
  constexpr double kMinVariance = 1e-4;
  std::array<double, kCepstralFeatures> means{};
  std::array<double, kCepstralFeatures> squares{};
  for (const Phrase& phrase : phrases) {
    for (std::size_t at = 0; at < phrase.features.size(); ++at) {
      const double feature = phrase.features[at];
      means[at % kCepstralFeatures] += feature / frames;
      squares[at % kCepstralFeatures] += feature * feature / frames;
    }
  }
  for (Phrase& phrase : phrases) {
    for (std::size_t at = 0; at < phrase.features.size(); ++at) {
      const double mean = means[at % kCepstralFeatures];
      const double variance = std::max(squares[at % kCepstralFeatures] - mean * mean, kMinVariance);
      phrase.features[at] = static_cast<float>((phrase.features[at] - mean) / std::sqrt(variance));
    }
  }
}

/// Cepstral mean and variance normalisation, half a minute at a time, so that a change of level or microphone
/// does little harm.
void normalize(std::span<Phrase> phrases) {
  constexpr int kBlockFrames = 1500;
  long frames_left = count_frames(phrases);
  while (frames_left > 0) {
    std::size_t count = 0;
    int frames = 0;
    while (count < phrases.size() && (frames < kBlockFrames || frames_left - frames < kBlockFrames))
      frames += phrases[count++].frames();
    standardize(phrases.first(count), frames);
    phrases = phrases.subspan(count);
    frames_left -= frames;
  }
}

}  // namespace

long count_frames(std::span<const Phrase> phrases) {
  long frames = 0;
  for (const Phrase& phrase : phrases) frames += phrase.frames();
  return frames;
}

std::vector<Phrase> read_phrases(const std::filesystem::path& file, int recording) {
  const Analysis analysis = analyze_recording(file);
  const std::vector<audio::Pause> pauses = audio::find_pauses(analysis.levels_db, analysis.level_seconds);
  const auto frame_at = [&](double seconds) {
    return static_cast<int>(seconds / analysis.level_seconds / 2);
  };
  std::vector<Phrase> phrases;
  for (std::size_t index = 1; index < pauses.size(); ++index) {
    Phrase& phrase = phrases.emplace_back(Phrase{recording, pauses[index - 1], pauses[index]});
    phrase.fold = static_cast<int>((recording + index) % kFolds);
    if (phrase.seconds() > kLongestPhraseSeconds) continue;
    // With a little of each pause, where faint sounds begin and end.
    const int first = std::max(0, frame_at(phrase.before.end) - 2);
    const int end = std::min(analysis.mel.frames, frame_at(phrase.after.start) + 3);
    phrase.features = audio::cepstral_features(analysis.mel, first, end);
  }
  normalize(phrases);
  return phrases;
}

}  // namespace tacodca::corpus
