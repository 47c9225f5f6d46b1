#include "record/judge.h"

#include <fmt/format.h>

#include <algorithm>

#include "audio/levels.h"
#include "audio/noise.h"
#include "check/probe.h"
#include "check/problems.h"
#include "io/builtin.h"
#include "text/espeak.h"
#include "text/language.h"
#include "text/nearest.h"
#include "text/unicode.h"

namespace tacodca::record {
namespace {

constexpr std::ptrdiff_t kComparedTakes = 20;
/// A well set microphone gives speech about this level.
constexpr double kUsualSpeechDb = -23;
/// Further down, a 16-bit converter's own noise comes within reach of the soft sounds.
constexpr double kMinLoudnessLufs = -45;
/// No live microphone is this quiet.
constexpr double kDeadDb = -110;
/// One take's noise strays this far from the corpus's, which is what `check` judges.
constexpr double kNoiseScatterDb = 3;
/// Noise that is this far over the room's has begun since the room was measured.
constexpr double kNewNoiseDb = 6;
/// These are more lenient than eval::kWrongTranscript, since a false alarm costs the speaker a retake. The
/// base voice reads other languages with an English accent, so its reading fits their right takes less well.
constexpr double kMaxEnglishSuspicion = -0.39;
constexpr double kMaxForeignSuspicion = -0.35;

/// Another language's sentence as the nearest English phones, in braces, which the base voice can read.
std::string as_english_phones(const std::string& sentence, const std::string& language) {
  constexpr std::u32string_view kEnglishIpa = U" ˈˌaɑɒæʌəɐɔɛeɪioʊuɜbdðfɡhjklmnŋpɹsʃtθvwzʒ";
  std::vector<std::string> symbols;
  for (const char32_t c : kEnglishIpa) symbols.push_back(text::to_utf8(c));
  const text::Frontend frontend({.input = "espeak", .language = language, .symbols = symbols});
  text::Cleaned cleaned = frontend.clean(sentence);
  text::fit_to_voice(frontend, cleaned);
  std::string phones;
  for (const std::string& token : cleaned.tokens) phones += token;
  std::string words;
  for (const std::string_view word : text::split(phones, ' ')) {
    if (!word.empty()) words += fmt::format(" {{{}}}", word);
  }
  return words + '.';
}

/// The level of the quietest tenth of a clip, which in a take is the silence around the words.
double floor_db(const audio::Wave& wave) {
  std::vector<float> levels = audio::measure_levels(wave).wide_db;
  const auto tenth = levels.begin() + std::ssize(levels) / 10;
  std::ranges::nth_element(levels, tenth);
  return *tenth;
}

/// Without levelling or cleaning, which would hide what the microphone gave.
config::Recipe raw_recipe(const config::Recipe& given) {
  config::Recipe recipe;
  recipe.data = given.data;
  return recipe;
}

}  // namespace

Room judge_room(const audio::Wave& wave) {
  const double level_db = floor_db(wave);
  if (level_db < kDeadDb) return {level_db, "dead"};
  if (level_db < kUsualSpeechDb + corpus::kHarmlessNoise.noise_db) return {level_db, "quiet"};
  const audio::NoiseLevels noise = audio::measure_noise(wave);
  return {level_db, noise.hum_db > noise.noise_db ? "hum" : "noisy"};
}

Judge::Judge(text::Frontend frontend, const config::Recipe& given)
    : frontend_(std::move(frontend)), recipe_(raw_recipe(given)), features_(recipe_) {
  const std::string& language = frontend_.settings().language;
  if (text::is_english(language) || text::espeak_speaks(language)) scorer_.emplace(io::kBaseVoice);
}

bool Judge::has_other_words(const audio::Wave& wave, const std::string& sentence) const try {
  if (!scorer_) return false;
  const std::string& language = frontend_.settings().language;
  const bool is_english = text::is_english(language);
  const std::optional<double> suspicion =
      scorer_->suspicion(wave, is_english ? sentence : as_english_phones(sentence, language));
  return suspicion && *suspicion > (is_english ? kMaxEnglishSuspicion : kMaxForeignSuspicion);
} catch (const std::invalid_argument&) {
  return false;  // The base voice cannot read this sentence, which must not cost the take.
}

std::vector<std::string> Judge::check_last(const data::Examined& examined) const {
  std::vector<corpus::Problem> problems;
  std::vector<bool> usable;
  std::vector<data::Utterance> utterances;
  for (std::size_t index = 0; index < examined.rows.size(); ++index) {
    const corpus::Row& row = examined.rows[index];
    usable.push_back(corpus::judge_audio(row, examined.clips[index], recipe_, problems));
    if (!usable.back()) continue;
    utterances.push_back({.source_line = row.line,
                          .tokens = std::vector<std::int32_t>(frontend_.clean(row.text).tokens.size()),
                          .frames = static_cast<int>(examined.clips[index].facts.frames)});
  }
  corpus::find_level_outliers(examined.rows, examined.clips, usable, problems);
  corpus::find_rate_outliers(utterances, recipe_.audio.mel.frames_per_second(), problems);

  std::vector<std::string> kinds;
  for (const corpus::Problem& problem : problems) {
    if (problem.line == examined.rows.back().line) kinds.push_back(problem.kind);
  }
  return kinds;
}

Verdict Judge::judge(const corpus::Row& take, const audio::Wave& wave, std::vector<corpus::Row> earlier,
                     std::optional<double> room_db) const {
  earlier.erase(earlier.begin(), earlier.end() - std::min(std::ssize(earlier), kComparedTakes));
  earlier.push_back(take);
  const data::Examined examined = features_.examine(std::move(earlier), /*with_mels=*/false, /*threads=*/1);
  const data::ClipFacts& facts = examined.clips.back().facts;
  const std::vector<std::string> kinds = check_last(examined);
  const auto found = [&](const char* kind) { return std::ranges::count(kinds, kind) > 0; };
  for (const char* kind : {"silent", "too_short", "too_long"}) {
    if (found(kind)) return {facts.kept_seconds, {kind}};
  }

  Verdict verdict{facts.kept_seconds};
  const auto flag = [&](const char* fault, bool holds) {
    if (holds) verdict.faults.emplace_back(fault);
  };
  const auto louder = std::ranges::count_if(
      examined.clips, [&](const data::Clip& clip) { return clip.facts.loudness_lufs > facts.loudness_lufs; });
  flag("clipped", found("clipped"));
  flag("quiet", facts.loudness_lufs < kMinLoudnessLufs ||
                    (found("level") && 2 * louder >= std::ssize(examined.clips)));
  flag("cut_off", corpus::is_cut_off(facts));
  flag(room_db && floor_db(wave) > *room_db + kNewNoiseDb ? "new_noise" : "noise",
       audio::measure_noise(wave).noise_db > corpus::kHarmlessNoise.noise_db + kNoiseScatterDb);
  flag("mismatch", found("speaking_rate") || has_other_words(wave, take.text));
  return verdict;
}

}  // namespace tacodca::record
