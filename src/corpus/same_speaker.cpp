#include "corpus/same_speaker.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <tuple>

#include "audio/gaussians.h"
#include "audio/mel.h"
#include "audio/pitch.h"
#include "audio/quantile.h"
#include "audio/resample.h"
#include "config/value.h"
#include "corpus/span_reader.h"
#include "io/error.h"
#include "text/unicode.h"

namespace tacodca::corpus {
namespace {

constexpr audio::MelSettings kComparedMel{.sample_rate = 16000,
                                          .fft_size = 512,
                                          .window_size = 512,
                                          .hop_size = 320,
                                          .bands = 40,
                                          .min_hz = 80,
                                          .max_hz = 7200};
constexpr std::size_t kMaxComparedSpeakers = 50;
constexpr std::size_t kSampledClips = 12;
constexpr double kSampledSeconds = 48;
/// How many frames of each half of a speaker's sample are compared, at most and at least.
constexpr std::size_t kMaxComparedFrames = 300;
constexpr std::size_t kMinComparedFrames = 75;
/// The greatest distances within one person, chosen on the chapters of LibriSpeech's dev-clean. A name with a
/// number in it is likelier to be a session's. docs/quality.md has the error rates.
constexpr double kMaxDistanceByName = 0.09;
constexpr double kMaxDistanceByNumber = 0.11;

/// Mel cepstra and their slopes, without the level's.
using Cepstra = std::array<float, audio::kCepstralFeatures - 2>;

/// A log-mel with pink noise 20 dB under the clip, so that a session's own fainter noise makes no difference.
audio::Spectrogram masked_mel(std::span<const float> samples) {
  constexpr double kNoisePowerShare = 0.01;
  audio::Spectrogram mel = audio::MelExtractor(kComparedMel)(samples);
  const std::vector<double> hz = audio::band_corners_hz(kComparedMel);
  double power = 0;
  for (int band = 0; band < mel.bands; ++band) {
    for (int frame = 0; frame < mel.frames; ++frame)
      power += std::exp(2 * mel.frame(frame)[band]) * (hz[band + 2] - hz[band]) / (2 * mel.frames);
  }
  for (int band = 0; band < mel.bands; ++band) {
    const double noise = kNoisePowerShare * power / (hz[band + 1] * std::log(hz.back() / hz.front()));
    for (int frame = 0; frame < mel.frames; ++frame) {
      float& value = mel.frame(frame)[band];
      value = static_cast<float>(std::log(std::exp(2 * value) + noise) / 2);
    }
  }
  return mel;
}

/// The loud, voiced frames of some of a speaker's clips.
struct VoicedFrames {
  std::vector<Cepstra> cepstra;
  std::vector<float> pitches_hz;

  void add(audio::Wave wave) {
    constexpr float kMinPowerShare = 0.01F;  // 20 dB under the loudest frame.
    wave = audio::resample(std::move(wave), kComparedMel.sample_rate);
    if (std::ssize(wave.samples) < kComparedMel.fft_size) return;
    const audio::Spectrogram mel = masked_mel(wave.samples);
    const std::vector<float> features = audio::cepstral_features(mel, 0, mel.frames);
    const audio::PitchTrack pitch = audio::track_pitch(std::move(wave));
    std::vector<float> powers(mel.frames);
    for (int frame = 0; frame < mel.frames; ++frame) {
      for (int band = 0; band < mel.bands; ++band) powers[frame] += std::exp(2 * mel.frame(frame)[band]);
    }
    const float least_power = kMinPowerShare * std::ranges::max(powers);
    for (int frame = 0; frame < mel.frames; ++frame) {
      const double seconds = frame / kComparedMel.frames_per_second();
      if (powers[frame] < least_power || !pitch.voiced_at(seconds)) continue;
      std::copy_n(&features[frame * audio::kCepstralFeatures + 2], Cepstra().size(),
                  cepstra.emplace_back().begin());
      pitches_hz.push_back(pitch.hz_at(seconds));
    }
  }
};

/// Clips from all over a speaker's rows, in the order of their files. Of long recordings they are the
/// earliest, which take the least decoding to reach.
std::vector<const Row*> sample_rows(const std::vector<Row>& rows, const std::string& speaker) {
  std::vector<const Row*> own;
  for (const Row& row : rows) {
    if (row.speaker == speaker) own.push_back(&row);
  }
  std::ranges::sort(own, {}, [](const Row* row) { return std::tie(row->start_seconds, row->audio); });
  std::vector<const Row*> sample(std::min(own.size(), kSampledClips));
  while (own.size() > sample.size() && own.back()->start_seconds > 0) own.pop_back();
  for (std::size_t index = 0; index < sample.size(); ++index)
    sample[index] = own[index * own.size() / sample.size()];
  std::ranges::stable_sort(sample, {}, &Row::audio);
  return sample;
}

VoicedFrames read_voiced_frames(const std::vector<const Row*>& rows) {
  VoicedFrames frames;
  std::optional<SpanReader> reader;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Row& row = *rows[index];
    const double end = row.start_seconds + kSampledSeconds / static_cast<double>(rows.size());
    try {
      if (!reader || row.audio != rows[index - 1]->audio) reader.emplace(row.audio);
      frames.add(reader->read(row.start_seconds, row.end_seconds > 0 ? std::min(end, row.end_seconds) : end));
    } catch (const audio::AudioError&) {
      reader.reset();  // Checking the clips reports it.
    }
  }
  return frames;
}

/// What a speaker is compared by.
struct SpeakerSound {
  std::vector<Cepstra> cepstra;
  Cepstra variances{};
  float pitch_hz = 0;

  explicit SpeakerSound(VoicedFrames frames) : cepstra(std::move(frames.cepstra)) {
    // The long-term cepstrum is the microphone's and the room's more than it is the speaker's.
    constexpr float kRemovedShareOfMean = 0.7F;
    const auto count = static_cast<float>(cepstra.size());
    for (std::size_t at = 0; at < variances.size(); ++at) {
      float mean = 0;
      for (const Cepstra& frame : cepstra) mean += frame[at] / count;
      for (Cepstra& frame : cepstra) {
        variances[at] += (frame[at] - mean) * (frame[at] - mean) / count;
        frame[at] -= kRemovedShareOfMean * mean;
      }
    }
    pitch_hz = audio::quantile(std::move(frames.pitches_hz), 0.5);
  }
};

/// The mean log of the distance from a frame of `from` to the nearest of `to`.
double log_distance_to_nearest(const std::vector<Cepstra>& from, const std::vector<Cepstra>& to) {
  double sum = 0;
  for (const Cepstra& frame : from) {
    float least = std::numeric_limits<float>::max();
    for (const Cepstra& other : to) {
      least =
          std::min(least, std::transform_reduce(frame.begin(), frame.end(), other.begin(), 1e-6F, std::plus(),
                                                [](float a, float b) { return (a - b) * (a - b); }));
    }
    sum += std::log(least) / 2;
  }
  return sum / static_cast<double>(from.size());
}

/// How much further a frame lies from its nearest neighbour in the other speaker's clips than from that in
/// the speaker's own other clips, as a log ratio, with a little for the pitch. It compares like sounds with
/// like, so that what is said matters little, and is near 0 for one person.
double speaker_distance(const SpeakerSound& one, const SpeakerSound& other) {
  constexpr float kSlopeWeight = 0.67F;
  constexpr double kOctaveWeight = 0.06;
  const std::size_t count = std::min({one.cepstra.size() / 2, other.cepstra.size() / 2, kMaxComparedFrames});
  Cepstra scales{};
  for (std::size_t at = 0; at < scales.size(); ++at)
    scales[at] =
        (at % 2 == 0 ? 1 : kSlopeWeight) / std::sqrt(one.variances[at] + other.variances[at] + 1e-9F);
  const auto half_of = [&](const SpeakerSound& sound, std::size_t half) {
    std::vector<Cepstra> frames(count);
    for (std::size_t index = 0; index < count; ++index) {
      std::ranges::transform(sound.cepstra[(half * count + index) * sound.cepstra.size() / (2 * count)],
                             scales, frames[index].begin(), std::multiplies());
    }
    return frames;
  };
  double distance = 0;
  for (const std::size_t half : {0, 1}) {
    for (const auto& [own, rival] : {std::pair(&one, &other), std::pair(&other, &one)}) {
      const std::vector<Cepstra> frames = half_of(*own, half);
      distance += (log_distance_to_nearest(frames, half_of(*rival, 1 - half)) -
                   log_distance_to_nearest(frames, half_of(*own, 1 - half))) /
                  4;
    }
  }
  // Among fewer frames every neighbour is further, and the speaker makes less of a difference.
  distance *= std::pow(static_cast<double>(kMaxComparedFrames) / static_cast<double>(count), 0.2);
  return distance + kOctaveWeight * std::abs(std::log2(one.pitch_hz / other.pitch_hz));
}

/// The speakers that no chain of like-sounding ones joins to the largest. A chain lets one person's sound
/// drift over many sessions.
std::vector<SpeakerSummary> find_other_people(const Corpus& corpus) {
  std::vector<std::pair<SpeakerSummary, SpeakerSound>> heard;
  for (const SpeakerSummary& speaker :
       std::span(corpus.speakers).first(std::min(corpus.speakers.size(), kMaxComparedSpeakers))) {
    VoicedFrames frames = read_voiced_frames(sample_rows(corpus.rows, speaker.name));
    if (frames.cepstra.size() >= 2 * kMinComparedFrames) heard.emplace_back(speaker, std::move(frames));
  }
  if (heard.empty()) return {};
  auto others = heard.begin() + 1;
  for (auto joined = heard.begin(); joined != others; ++joined) {
    others = std::stable_partition(others, heard.end(), [&](const auto& other) {
      const bool is_numbered = std::ranges::any_of(joined->first.name + other.first.name, text::is_digit);
      return speaker_distance(joined->second, other.second) <=
             (is_numbered ? kMaxDistanceByNumber : kMaxDistanceByName);
    });
  }
  std::vector<SpeakerSummary> people;
  for (; others != heard.end(); ++others) people.push_back(others->first);
  return people;
}

}  // namespace

void require_same_speaker(const Corpus& corpus, const std::filesystem::path& path) {
  constexpr std::size_t kListed = 6;
  const std::vector<SpeakerSummary> others = find_other_people(corpus);
  if (others.empty()) return;
  std::vector<SpeakerSummary> alike;
  config::Value::List names;
  for (const SpeakerSummary& speaker : corpus.speakers) {
    if (std::ranges::find(others, speaker.name, &SpeakerSummary::name) != others.end()) continue;
    alike.push_back(speaker);
    names.push_back({speaker.name});
  }
  throw io::InputError(
      path, fmt::format(
                "{} may be another person than {}, by the sound, and a voice learns one; in the recipe or "
                "with --set, choose with data.speakers = {}, merge them with [\"*\"] if they are one person, "
                "or set model.multi_speaker = true",
                list_speakers(others, kListed), list_speakers(alike, kListed),
                config::to_toml(config::Value{names})));
}

}  // namespace tacodca::corpus
