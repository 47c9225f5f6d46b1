#include "check/problems.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "audio/quantile.h"
#include "check/probe.h"
#include "corpus/string_tools.h"

namespace tacodca::corpus {
namespace {

constexpr double kMaxClippedShare = 0.001;
constexpr double kMaxPauseSeconds = 1.5;
/// A clip's bandwidth should reach this share of the range that the mel covers.
constexpr double kMinBandwidthShare = 0.75;
/// Speech that dies away by itself ends further than this under its loud frames.
constexpr double kCutOffDb = -15;
constexpr double kMaxLevelOffsetDb = 9;
/// The level and the ends of anything shorter depend on the one sound that it holds.
constexpr double kShortestPhraseSeconds = 0.5;

constexpr std::size_t kMinClipsForRates = 5;
/// A lone word takes about this many tokens' time longer than it would inside a sentence.
constexpr double kEdgeTokens = 4;
/// An outlier is off the median by this factor, and by this many robust standard deviations.
constexpr double kOutlierFactor = 1.7;
constexpr double kOutlierDeviations = 3.5;
constexpr double kDeviationsPerMad = 1.4826;

Problem warning_about(const data::Utterance& utterance, std::string kind, std::string message) {
  return {Severity::kWarning, utterance.source_file, utterance.source_line, std::move(message),
          std::move(kind)};
}

std::string place_of(const data::Utterance& utterance) {
  return fmt::format("{} ({}:{})", excerpt(utterance.id), utterance.source_file.filename().string(),
                     utterance.source_line);
}

double median(std::vector<double> values) { return audio::quantile(std::move(values), 0.5); }

void find_speaker_outliers(const std::vector<const data::Utterance*>& clips, double frames_per_second,
                           std::vector<Problem>& problems) {
  std::vector<double> rates;
  std::vector<double> log_rates;
  for (const data::Utterance* clip : clips) {
    const auto tokens = static_cast<double>(clip->tokens.size());
    rates.push_back(tokens * frames_per_second / clip->frames);
    log_rates.push_back(std::log((tokens + kEdgeTokens) / clip->frames));
  }
  const double usual_rate = median(rates);
  const double centre = median(log_rates);
  std::vector<double> distances(clips.size());
  std::ranges::transform(log_rates, distances.begin(), [&](double rate) { return std::abs(rate - centre); });
  const double limit =
      std::max(std::log(kOutlierFactor), kOutlierDeviations * kDeviationsPerMad * median(distances));

  for (std::size_t index = 0; index < clips.size(); ++index) {
    const data::Utterance& clip = *clips[index];
    const std::string rate = fmt::format("{} has {:.1f} tokens per second", excerpt(clip.id), rates[index]);
    if (clips.size() >= kMinClipsForRates && distances[index] > limit) {
      const char* cause =
          log_rates[index] > centre ? "the audio may be cut short" : "the transcript may lack words";
      problems.push_back(
          warning_about(clip, "speaking_rate",
                        fmt::format("{} where {:.1f} is usual; {}, or the two do not belong together", rate,
                                    usual_rate, cause)));
    } else if (std::ssize(clip.tokens) > clip.frames) {
      problems.push_back(
          warning_about(clip, "speaking_rate", rate + ", more than it has frames; nobody speaks that fast"));
    }
  }
}

}  // namespace

bool judge_audio(const Row& row, const data::Clip& clip, const config::Recipe& recipe,
                 std::vector<Problem>& problems) {
  const data::ClipFacts& facts = clip.facts;
  const audio::MelSettings& mel = recipe.audio.mel;
  const auto about_file = [&](const std::string& message) {
    return row.audio.filename().string() + ": " + message;
  };
  const auto refuse = [&](const std::string& kind, const std::string& message) {
    problems.push_back(unusable(row, kind, about_file(message)));
    return false;
  };
  const auto warn = [&](const char* kind, const std::string& message) {
    problems.push_back(warning(row, kind, about_file(message)));
  };

  if (!clip.fault_kind.empty()) return refuse(clip.fault_kind, clip.fault);
  const bool too_short = facts.kept_seconds < recipe.data.min_seconds;
  if (facts.silent != 0 && facts.seconds >= recipe.data.min_seconds) {
    return refuse("silent", "the audio is silent; record it again or remove the row");
  }
  if (too_short || facts.frames == 0) {
    return refuse("too_short",
                  fmt::format("too short: {:.3f} s of sound, under {}", facts.kept_seconds,
                              too_short ? fmt::format("data.min_seconds ({:g})", recipe.data.min_seconds)
                                        : "one frame"));
  }
  if (facts.kept_seconds > recipe.data.max_seconds) {
    return refuse("too_long", fmt::format("too long: {:.1f} s of sound, over data.max_seconds ({:g}); "
                                          "`tacodca segment` cuts it into sentences",
                                          facts.kept_seconds, recipe.data.max_seconds));
  }

  if (facts.full_scale != 1) {
    warn("rescaled",
         fmt::format("its float samples have the scale of {:g}-bit integers, so they were divided by {:.0f}",
                     std::log2(facts.full_scale) + 1, facts.full_scale));
  }
  if (facts.clipped_share > kMaxClippedShare) {
    warn("clipped", fmt::format("{:.1f}% of the samples are clipped; the voice will learn the distortion",
                                100 * facts.clipped_share));
  }
  // Fine-tuning cannot choose its rate, and loses little if the recording fills the mel's bands up to 8 kHz.
  const bool may_be_narrow = !recipe.train.from.empty() || recipe.model.recording_condition;
  const double needed_hz = may_be_narrow ? std::min(mel.max_hz, 8000.0) : mel.max_hz;
  if (facts.sample_rate < mel.sample_rate && (!may_be_narrow || facts.sample_rate < 2 * needed_hz)) {
    warn("upsampled",
         fmt::format("is upsampled from {} Hz to audio.sample_rate ({} Hz), which adds no detail{}",
                     facts.sample_rate, mel.sample_rate,
                     facts.sample_rate == 16000 ? "; audio.preset = \"speecht5\" fits it" : ""));
  } else if (facts.bandwidth_hz < kMinBandwidthShare * needed_hz) {
    warn("upsampled",
         fmt::format("has no sound above {:.0f} Hz, so it was upsampled or filtered; the mel reaches {:g} Hz",
                     facts.bandwidth_hz, mel.max_hz));
  }
  if (facts.longest_pause_seconds > kMaxPauseSeconds && !recipe.audio.cleanup.trim_to_words) {
    warn("long_pause", fmt::format("has a pause of {:.1f} s, which teaches attention to stall; cut the clip "
                                   "there, or set audio.trim_to_words = true",
                                   facts.longest_pause_seconds));
  }
  return true;
}

bool is_cut_off(const data::ClipFacts& facts) {
  // A word begins far more suddenly than it ends.
  return facts.seconds >= kShortestPhraseSeconds &&
         (facts.start_db > kCutOffDb / 2 || facts.end_db > kCutOffDb);
}

void find_cut_off_speech(std::span<const Row> rows, std::span<const data::Clip> clips,
                         const std::vector<bool>& usable, std::vector<Problem>& problems) {
  std::vector<Problem> found;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const data::ClipFacts& facts = clips[index].facts;
    if (!usable[index] || !is_cut_off(facts)) continue;
    const bool ends = facts.end_db > kCutOffDb;
    found.push_back(
        warning(rows[index], "cut_off",
                fmt::format("{} {} in the middle of a sound, which teaches the voice to do so; cut it "
                            "again in a pause, by hand or with `tacodca segment`",
                            excerpt(rows[index].id), ends ? "ends" : "begins")));
  }
  if (found.size() >= std::max<std::size_t>(3, rows.size() / 10))
    std::ranges::move(found, std::back_inserter(problems));
}

void find_level_outliers(std::span<const Row> rows, std::span<const data::Clip> clips,
                         const std::vector<bool>& usable, std::vector<Problem>& problems) {
  std::vector<std::size_t> measured;
  std::vector<double> levels;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const data::ClipFacts& facts = clips[index].facts;
    if (!usable[index] || facts.kept_seconds < kShortestPhraseSeconds || !std::isfinite(facts.loudness_lufs))
      continue;
    measured.push_back(index);
    levels.push_back(facts.loudness_lufs);
  }
  if (levels.empty()) return;
  const double usual = median(levels);
  for (const std::size_t index : measured) {
    const double offset = clips[index].facts.loudness_lufs - usual;
    if (std::abs(offset) <= kMaxLevelOffsetDb) continue;
    problems.push_back(
        warning(rows[index], "level",
                fmt::format("{} is {:.0f} dB {} than the median clip, so the voice's level will wander; "
                            "set audio.loudness_lufs = -23 to level them all",
                            excerpt(rows[index].id), std::abs(offset), offset > 0 ? "louder" : "quieter")));
  }
}

void judge_noise(const audio::NoiseLevels& noise, const Row& first_row, const audio::CleanupSettings& cleanup,
                 std::vector<Problem>& problems) {
  const auto warn = [&](const char* kind, const char* what, double audio::NoiseLevels::* level,
                        const char* cost) {
    if (noise.*level <= kHarmlessNoise.*level) return;
    problems.push_back(warning(
        {first_row.file}, kind,
        fmt::format("the recordings have {} {:.0f} dB under the speech; {}", what, -(noise.*level), cost)));
  };
  warn("noise", "steady noise", &audio::NoiseLevels::noise_db,
       cleanup.denoise ? "audio.denoise lowers it, but the voice will be duller than from a quiet room"
                       : "the voice will learn it, and be hard to understand; set audio.denoise = true");
  warn("hum", "mains hum", &audio::NoiseLevels::hum_db,
       cleanup.denoise ? "audio.denoise takes it out, at little cost"
                       : "the voice will learn it, and its pitch will suffer; set audio.denoise = true");
  warn("rumble", "rumble", &audio::NoiseLevels::rumble_db,
       cleanup.high_pass_hz > 0
           ? "audio.high_pass_hz takes it out, at little cost"
           : "it hides the pauses, so the voice may not stop; set audio.high_pass_hz = 70");
}

void find_duplicates(std::span<const data::Utterance> utterances, std::vector<Problem>& problems) {
  std::unordered_map<std::string_view, const data::Utterance*> by_sound;
  std::map<std::string_view, std::unordered_map<std::string_view, const data::Utterance*>> by_text;
  for (const data::Utterance& utterance : utterances) {
    const auto [sound, new_sound] = by_sound.try_emplace(utterance.feature_key, &utterance);
    const auto [text, new_text] = by_text[utterance.speaker].try_emplace(utterance.text, &utterance);
    if (!new_sound) {
      const bool same_text = sound->second->text == utterance.text;
      problems.push_back(
          warning_about(utterance, "duplicate_audio",
                        fmt::format("the audio of {} is a duplicate of {}{}", excerpt(utterance.id),
                                    place_of(*sound->second), same_text ? "" : ", with another text")));
    } else if (!new_text) {
      problems.push_back(warning_about(utterance, "duplicate_text",
                                       fmt::format("the text of {} is a duplicate of {}",
                                                   excerpt(utterance.id), place_of(*text->second))));
    }
  }
}

void find_rate_outliers(std::span<const data::Utterance> utterances, double frames_per_second,
                        std::vector<Problem>& problems) {
  std::map<std::string_view, std::vector<const data::Utterance*>> by_speaker;
  for (const data::Utterance& utterance : utterances) by_speaker[utterance.speaker].push_back(&utterance);
  for (const auto& [speaker, clips] : by_speaker) find_speaker_outliers(clips, frames_per_second, problems);
}

}  // namespace tacodca::corpus
