#include "data/clip_features.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <utility>

#include "audio/inspect.h"
#include "audio/levels.h"
#include "audio/loudness.h"
#include "audio/noise.h"
#include "audio/pauses.h"
#include "audio/pitch.h"
#include "audio/resample.h"
#include "audio/trim.h"
#include "corpus/timed/join_cues.h"
#include "data/recording.h"
#include "io/error.h"
#include "io/hash.h"
#include "io/parallel.h"
#include "io/progress.h"

namespace tacodca::data {

namespace {

/// Raise it when the same sound and settings would give another entry.
constexpr int kFeatureVersion = 3;
/// A clip this much longer than data.max_seconds is refused before any work on it.
constexpr double kMaxTrimmedAwaySeconds = 60;

std::uint64_t hash_settings(const config::AudioSettings& settings, bool with_pitch) {
  // Unpacked, so that a new field cannot be left out of the key unnoticed.
  const auto& [rate, fft, window, hop, bands, min_hz, max_hz, centered, log10, floor] = settings.mel;
  const auto& [trim, trim_db, trim_keep_ms, loudness, high_pass_hz, denoise, to_words, piece_seconds] =
      settings.cleanup;  // The last two choose among an entry's frames, and do not change it.
  return io::hash_bytes(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}{}", kFeatureVersion,
                                    rate, fft, window, hop, bands, min_hz, max_hz, centered, log10, floor,
                                    trim, trim_db, trim_keep_ms, loudness, high_pass_hz, denoise,
                                    with_pitch ? " pitch" : ""));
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

/// For what can be done without a cache, as a check can.
template <class Store>
void store_if_possible(const Store& store) {
  try {
    store();
  } catch (const io::InputError&) {
    return;
  }
}

bool is_segment(const Utterance& clip) {
  return clip.segment_start_seconds > 0 || clip.segment_end_seconds > 0;
}

/// The clip, and the others that are cut from its recording.
std::vector<const Utterance*> with_its_siblings(const Utterance& clip, const Dataset& dataset) {
  std::vector<const Utterance*> clips = {&clip};
  if (!is_segment(clip)) return clips;
  for (const auto* list : {&dataset.train, &dataset.held_out}) {
    for (const Utterance& other : *list) {
      if (other.audio.native() == clip.audio.native() && other.id != clip.id) clips.push_back(&other);
    }
  }
  return clips;
}

}  // namespace

Features::Features(const config::Recipe& recipe)
    : settings_(recipe.audio),
      max_seconds_(recipe.data.max_seconds),
      with_pitch_(recipe.model.pitch),
      settings_hash_(hash_settings(recipe.audio, with_pitch_)),
      extractor_(recipe.audio.mel),
      cache_(recipe.data.cache_dir) {}

std::string Features::key_of(const Recording& recording, double start_seconds, double end_seconds) const {
  return io::to_hex(recording.hash()) +
         io::to_hex(io::hash_bytes(fmt::format("{} {}", start_seconds, end_seconds), settings_hash_));
}

audio::Wave Features::clean(audio::Wave wave, double* trim_start_seconds) const {
  if (settings_.cleanup.high_pass_hz > 0)
    wave = audio::high_pass(std::move(wave), settings_.cleanup.high_pass_hz);
  if (settings_.cleanup.denoise) wave = audio::denoise(std::move(wave));
  wave = audio::resample(std::move(wave), settings_.mel.sample_rate);
  const audio::SampleRange kept = audio::speech_bounds(wave, settings_.cleanup);
  wave.samples.resize(kept.end);
  wave.samples.erase(wave.samples.begin(), wave.samples.begin() + static_cast<std::ptrdiff_t>(kept.begin));
  if (trim_start_seconds != nullptr) *trim_start_seconds = static_cast<double>(kept.begin) / wave.sample_rate;
  if (settings_.cleanup.loudness_lufs == 0) return wave;
  return audio::normalize_loudness(std::move(wave), settings_.cleanup.loudness_lufs);
}

CacheEntry Features::compute(Recording& recording, double start_seconds, double end_seconds,
                             bool with_mel) const {
  audio::Wave wave = recording.cut(start_seconds, end_seconds);
  if (wave.samples.empty()) throw ClipFault("empty_audio", "the segment is empty");
  if (wave.seconds() > max_seconds_ + kMaxTrimmedAwaySeconds) {
    throw ClipFault(
        "too_long",
        fmt::format(
            "it lasts {:.0f} s and data.max_seconds is {:g}; `tacodca segment` cuts it into sentences",
            wave.seconds(), max_seconds_));
  }
  const audio::Inspection inspection = audio::inspect(wave);
  CacheEntry entry{{.seconds = wave.seconds(),
                    .clipped_share = inspection.clipped_share,
                    .bandwidth_hz = inspection.bandwidth_hz,
                    .longest_pause_seconds = inspection.longest_pause_seconds,
                    .start_db = inspection.start_db,
                    .end_db = inspection.end_db,
                    .full_scale = recording.full_scale(),
                    .sample_rate = wave.sample_rate,
                    .silent = inspection.silent}};
  wave = clean(std::move(wave), &entry.facts.trim_start_seconds);
  entry.facts.kept_seconds = wave.seconds();
  entry.facts.loudness_lufs = audio::loudness_lufs(wave);
  entry.facts.frames = audio::frame_count(wave.samples.size(), settings_.mel);
  if (!with_mel || entry.facts.frames == 0) return entry;
  entry.mel = extractor_(wave.samples);
  if (with_pitch_)
    entry.mel.pitch = audio::track_pitch(std::move(wave)).by_frame(entry.mel.frames, settings_.mel);
  return entry;
}

Clip Features::examine_clip(Recording& recording, const corpus::Row& row, bool with_mel) const {
  Clip clip{key_of(recording, row.start_seconds, row.end_seconds)};
  std::optional<CacheEntry> entry = cache_.load(clip.key);
  clip.reused = entry && (!with_mel || entry->mel.frames == entry->facts.frames);
  if (!clip.reused) {
    try {
      entry = compute(recording, row.start_seconds, row.end_seconds, with_mel);
    } catch (const ClipFault& fault) {
      return {.fault_kind = fault.kind, .fault = fault.what()};
    }
    const auto store = [&] { cache_.store(clip.key, *entry); };
    with_mel ? store() : store_if_possible(store);  // Training reads every mel from the cache.
  }
  clip.facts = entry->facts;
  return clip;
}

std::vector<audio::Pause> Features::pauses_of(Recording& recording) const {
  const std::string key = fmt::format("{}-levels-{}", io::to_hex(recording.hash()), kFeatureVersion);
  // The level of each frame, and last a frame's length in seconds.
  std::optional<std::vector<float>> values = cache_.load_values(key);
  if (!values) {
    audio::Levels levels = audio::measure_levels(recording.wave());
    values = std::move(levels.wide_db);
    values->push_back(static_cast<float>(levels.frame_samples) /
                      static_cast<float>(recording.wave().sample_rate));
    store_if_possible([&] { cache_.store_values(key, *values); });
  }
  return audio::find_pauses(std::span(*values).first(values->size() - 1), values->back());
}

Examined Features::examine_recording(std::vector<corpus::Row> rows, bool with_mels) const {
  Recording recording(rows[0].audio);
  Examined examined{std::move(rows)};
  try {
    if (std::ranges::any_of(examined.rows, [](const corpus::Row& row) { return row.cue.has_value(); }))
      corpus::join_cues(examined.rows, pauses_of(recording), examined.problems);
  } catch (const ClipFault& fault) {
    const corpus::Row& first = examined.rows[0];
    return {.problems = {
                corpus::unusable(first, fault.kind, first.audio.filename().string() + ": " + fault.what())}};
  }
  for (const corpus::Row& row : examined.rows)
    examined.clips.push_back(examine_clip(recording, row, with_mels));
  return examined;
}

Examined Features::examine(std::vector<corpus::Row> rows, bool with_mels, int threads) const {
  const std::vector<std::vector<std::size_t>> groups = group_by_recording(rows);
  Examined all{std::move(rows)};
  all.clips.resize(all.rows.size());
  std::vector<std::vector<corpus::Problem>> problems(groups.size());
  io::ProgressBar progress("Reading audio", std::ssize(all.rows));
  io::parallel_for(groups.size(), threads, [&](std::size_t group) {
    const std::vector<std::size_t>& places = groups[group];
    std::vector<corpus::Row> own;
    own.reserve(places.size());
    for (const std::size_t place : places) own.push_back(std::exchange(all.rows[place], {}));
    Examined examined = examine_recording(std::move(own), with_mels);
    for (std::size_t index = 0; index < examined.rows.size(); ++index) {
      all.rows[places[index]] = std::move(examined.rows[index]);
      all.clips[places[index]] = std::move(examined.clips[index]);
    }
    problems[group] = std::move(examined.problems);
    progress.advance(std::ssize(places));
  });
  // The places of cues that were joined to others are still empty.
  std::erase_if(all.rows, [](const corpus::Row& row) { return row.audio.empty(); });
  std::erase_if(all.clips, [](const Clip& clip) { return clip.key.empty() && clip.fault_kind.empty(); });
  for (std::vector<corpus::Problem>& some : problems)
    std::ranges::move(some, std::back_inserter(all.problems));
  return all;
}

Recording Features::reopen(const Utterance& utterance) const {
  Recording recording(utterance.audio);
  if (key_of(recording, utterance.segment_start_seconds, utterance.segment_end_seconds) !=
      utterance.feature_key)
    throw io::InputError(utterance.audio, "was changed or removed after the corpus was checked; start again");
  return recording;
}

audio::Spectrogram Features::mel(const Utterance& utterance, const Dataset& dataset) const {
  const auto load = [&] {
    std::optional<CacheEntry> entry = cache_.load(utterance.feature_key);
    return entry ? std::move(entry->mel) : audio::Spectrogram();
  };
  audio::Spectrogram mel = load();
  if (mel.frames > 0) return mel;
  const std::lock_guard lock(refilling_);
  if (mel = load(); mel.frames > 0) return mel;
  Recording recording = reopen(utterance);
  for (const Utterance* clip : with_its_siblings(utterance, dataset)) {
    CacheEntry entry =
        compute(recording, clip->segment_start_seconds, clip->segment_end_seconds, /*with_mel=*/true);
    cache_.store(clip->feature_key, entry);
    if (clip == &utterance) mel = std::move(entry.mel);
  }
  return mel;
}

std::vector<float> Features::samples(const Utterance& utterance, const Dataset& dataset) const {
  if (!is_segment(utterance)) return clean(reopen(utterance).cut(0, 0)).samples;
  const auto key = [](const Utterance& clip) { return clip.feature_key + "-samples"; };
  if (auto stored = cache_.load_values(key(utterance))) return std::move(*stored);
  const std::lock_guard lock(refilling_);
  if (auto stored = cache_.load_values(key(utterance))) return std::move(*stored);
  Recording recording = reopen(utterance);
  std::vector<float> wanted;
  for (const Utterance* clip : with_its_siblings(utterance, dataset)) {
    std::vector<float> samples =
        clean(recording.cut(clip->segment_start_seconds, clip->segment_end_seconds)).samples;
    if (clip == &utterance) wanted = samples;
    cache_.store_values(key(*clip), std::move(samples));
  }
  return wanted;
}

}  // namespace tacodca::data
