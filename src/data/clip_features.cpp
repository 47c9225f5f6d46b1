#include "data/clip_features.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "audio/inspect.h"
#include "audio/loudness.h"
#include "audio/resample.h"
#include "audio/trim.h"
#include "io/error.h"
#include "io/file.h"
#include "io/hash.h"
#include "io/parallel.h"
#include "io/progress.h"

namespace tacodca::data {

/// Why a clip cannot be used.
class ClipFault : public std::invalid_argument {
 public:
  ClipFault(const char* fault_kind, const std::string& message)
      : std::invalid_argument(message), kind(fault_kind) {}
  const char* kind;
};

namespace {

/// Raise it when the same sound and settings would give another entry.
constexpr int kFeatureVersion = 1;
/// A clip this much longer than data.max_seconds is refused before any work on it.
constexpr double kMaxTrimmedAwaySeconds = 60;
/// Segment times are often rounded up past the recording's end.
constexpr double kSegmentSlackSeconds = 0.5;

std::uint64_t hash_settings(const config::AudioSettings& settings) {
  // Unpacked, so that a new field cannot be left out of the key unnoticed.
  const auto& [rate, fft, window, hop, bands, min_hz, max_hz, centered, log10, floor] = settings.mel;
  const auto& [trim, trim_db, trim_keep_ms, loudness] = settings.cleanup;
  return io::hash_bytes(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", kFeatureVersion, rate,
                                    fft, window, hop, bands, min_hz, max_hz, centered, log10, floor, trim,
                                    trim_db, trim_keep_ms, loudness));
}

const char* kind_name(audio::AudioError::Kind kind) {
  using Kind = audio::AudioError::Kind;
  if (kind == Kind::Empty) return "empty_audio";
  if (kind == Kind::NonFinite) return "non_finite";
  return kind == Kind::TooLong ? "too_long" : "unreadable_audio";
}

std::vector<std::vector<std::size_t>> group_by_recording(std::span<const corpus::Row> rows) {
  std::unordered_map<std::string_view, std::size_t> group_of;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [entry, is_new] = group_of.try_emplace(rows[row].audio.native(), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(row);
  }
  return groups;
}

}  // namespace

/// One audio file: hashed at once, decoded only if the cache lacks one of its clips.
class Features::Recording {
 public:
  explicit Recording(const std::filesystem::path& path) {
    try {
      bytes_ = io::read_file(path, audio::kMaxAudioFileBytes);
    } catch (const io::InputError& error) {
      fault_.emplace("unreadable_audio", error.what());
    }
    hash_ = io::hash_bytes(bytes_);
  }

  std::uint64_t hash() const { return hash_; }

  /// Throws ClipFault. An end of 0 is the file's.
  audio::Wave cut(double start_seconds, double end_seconds) {
    if (!wave_ && !fault_) decode();
    if (fault_) throw ClipFault(*fault_);
    const double seconds = wave_->seconds();
    if (start_seconds >= seconds || end_seconds > seconds + kSegmentSlackSeconds) {
      throw ClipFault("bad_segment",
                      fmt::format("the segment from {:g} to {:g} s lies outside the recording's {:.2f} s",
                                  start_seconds, end_seconds, seconds));
    }
    const auto at = [&](double time) {
      return wave_->samples.begin() + std::llround(std::min(time, seconds) * wave_->sample_rate);
    };
    return {wave_->sample_rate,
            {at(start_seconds), end_seconds > 0 ? at(end_seconds) : wave_->samples.end()}};
  }

 private:
  void decode() {
    try {
      audio::DecodedAudio decoded = audio::decode_audio(std::exchange(bytes_, {}));
      if (decoded.truncated) {
        fault_.emplace("truncated",
                       fmt::format("the audio is truncated or damaged after {:.2f} s; copy the file again",
                                   decoded.wave.seconds()));
      }
      wave_ = std::move(decoded.wave);
    } catch (const audio::AudioError& error) {
      fault_.emplace(kind_name(error.kind()), error.what());
    }
  }

  std::string bytes_;
  std::uint64_t hash_ = 0;
  std::optional<audio::Wave> wave_;
  std::optional<ClipFault> fault_;
};

Features::Features(const config::Recipe& recipe)
    : settings_(recipe.audio),
      max_seconds_(recipe.data.max_seconds),
      settings_hash_(hash_settings(recipe.audio)),
      extractor_(recipe.audio.mel),
      cache_(recipe.data.cache_dir) {}

std::string Features::key_of(const Recording& recording, double start_seconds, double end_seconds) const {
  return io::to_hex(recording.hash()) +
         io::to_hex(io::hash_bytes(fmt::format("{} {}", start_seconds, end_seconds), settings_hash_));
}

audio::Wave Features::clean(audio::Wave wave, double* trim_start_seconds) const {
  wave = audio::resample(std::move(wave), settings_.mel.sample_rate);
  const audio::SampleRange kept = audio::speech_bounds(wave, settings_.cleanup);
  wave.samples.resize(kept.end);
  wave.samples.erase(wave.samples.begin(), wave.samples.begin() + static_cast<std::ptrdiff_t>(kept.begin));
  if (trim_start_seconds != nullptr) *trim_start_seconds = static_cast<double>(kept.begin) / wave.sample_rate;
  if (settings_.cleanup.loudness_lufs == 0) return wave;
  return audio::normalize_loudness(std::move(wave), settings_.cleanup.loudness_lufs);
}

CacheEntry Features::compute(audio::Wave wave, bool with_mel) const {
  if (wave.samples.empty()) throw ClipFault("empty_audio", "the segment is empty");
  if (wave.seconds() > max_seconds_ + kMaxTrimmedAwaySeconds) {
    throw ClipFault("too_long",
                    fmt::format("it lasts {:.0f} s and data.max_seconds is {:g}; cut it into sentences",
                                wave.seconds(), max_seconds_));
  }
  const audio::Inspection inspection = audio::inspect(wave);
  CacheEntry entry{{.seconds = wave.seconds(),
                    .clipped_share = inspection.clipped_share,
                    .bandwidth_hz = inspection.bandwidth_hz,
                    .longest_pause_seconds = inspection.longest_pause_seconds,
                    .sample_rate = wave.sample_rate,
                    .silent = inspection.silent}};
  wave = clean(std::move(wave), &entry.facts.trim_start_seconds);
  entry.facts.kept_seconds = wave.seconds();
  entry.facts.frames = audio::frame_count(wave.samples.size(), settings_.mel);
  if (with_mel && entry.facts.frames > 0) entry.mel = extractor_(wave.samples);
  return entry;
}

Clip Features::examine_clip(Recording& recording, const corpus::Row& row, bool with_mel) const {
  Clip clip{key_of(recording, row.start_seconds, row.end_seconds)};
  std::optional<CacheEntry> entry = cache_.load(clip.key);
  clip.reused = entry && (!with_mel || entry->mel.frames == entry->facts.frames);
  if (!clip.reused) {
    try {
      entry = compute(recording.cut(row.start_seconds, row.end_seconds), with_mel);
    } catch (const ClipFault& fault) {
      return {.fault_kind = fault.kind, .fault = fault.what()};
    }
    try {
      cache_.store(clip.key, *entry);
    } catch (const io::InputError&) {
      if (with_mel) throw;  // A check needs no cache; training reads every mel from it.
    }
  }
  clip.facts = entry->facts;
  return clip;
}

std::vector<Clip> Features::examine(std::span<const corpus::Row> rows, bool with_mels, int threads) const {
  const std::vector<std::vector<std::size_t>> groups = group_by_recording(rows);
  std::vector<Clip> clips(rows.size());
  io::ProgressBar progress("Reading audio", std::ssize(rows));
  io::parallel_for(groups.size(), threads, [&](std::size_t group) {
    Recording recording(rows[groups[group][0]].audio);
    for (const std::size_t row : groups[group]) {
      clips[row] = examine_clip(recording, rows[row], with_mels);
      progress.advance();
    }
  });
  return clips;
}

audio::Wave Features::reread(const Utterance& utterance) const {
  Recording recording(utterance.audio);
  const double start = utterance.segment_start_seconds;
  const double end = utterance.segment_end_seconds;
  if (key_of(recording, start, end) != utterance.feature_key) {
    throw io::InputError(utterance.audio, "was changed or removed after the corpus was checked; start again");
  }
  return recording.cut(start, end);
}

audio::Spectrogram Features::mel(const Utterance& utterance) const {
  std::optional<CacheEntry> entry = cache_.load(utterance.feature_key);
  if (!entry || entry->mel.frames == 0) {
    entry = compute(reread(utterance), /*with_mel=*/true);
    cache_.store(utterance.feature_key, *entry);
  }
  return std::move(entry->mel);
}

std::vector<float> Features::samples(const Utterance& utterance) const {
  return clean(reread(utterance)).samples;
}

}  // namespace tacodca::data
