#include "check/probe.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "audio/quantile.h"
#include "audio/sound_reader.h"
#include "audio/wave.h"
#include "check/reference_times.h"
#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "io/parallel.h"

namespace tacodca::corpus {
namespace {

constexpr std::size_t kProbedRows = 400;
constexpr double kLongRecordingSeconds = 120;
constexpr std::size_t kMaxPhoneSet = 200;

template <class Item>
std::vector<const Item*> spread_sample(std::span<const Item> items, std::size_t most = kProbedRows) {
  std::vector<const Item*> sample;
  const std::size_t count = std::min(items.size(), most);
  sample.reserve(count);
  for (std::size_t index = 0; index < count; ++index) sample.push_back(&items[index * items.size() / count]);
  return sample;
}

struct Measurement {
  int sample_rate = 0;
  double seconds = 0;
};

Measurement measure(const std::filesystem::path& file) {
  try {
    // A long recording's header is believed, so that `init` need not decode hours.
    if (const double seconds = stated_seconds(file); seconds > kLongRecordingSeconds)
      return {audio::SoundReader(file).sample_rate(), seconds};
    const audio::Wave wave = audio::read_audio(file);
    return {wave.sample_rate, wave.seconds()};
  } catch (const std::invalid_argument&) {
    return {};  // `check` reports it.
  }
}

/// Only the start of a long recording is heard. A very short one has no pause in which to hear the room.
std::optional<audio::NoiseLevels> noise_in(const std::filesystem::path& file) try {
  constexpr double kMaxSeconds = 30;
  audio::SoundReader reader(file);
  audio::Wave wave{reader.sample_rate()};
  for (auto block = reader.read(); !block.empty() && wave.seconds() < kMaxSeconds; block = reader.read())
    wave.samples.insert(wave.samples.end(), block.begin(), block.end());
  return wave.seconds() < 1.5 ? std::nullopt : std::optional(audio::measure_noise(wave));
} catch (const std::invalid_argument&) {
  return std::nullopt;  // `check` reports it.
}

/// Stress and length marks, and those of IPA's letters that no spelling has taken up.
bool has_ipa_marks(std::string_view text) {
  return text::to_utf32(text).find_first_of(U"ˈˌːɹɾɐɚɜʁʌ") != std::u32string::npos;
}

}  // namespace

AudioProbe probe_audio(std::span<const Row> rows, int threads) {
  const std::vector<const Row*> sample = spread_sample(rows);
  std::map<std::filesystem::path, Measurement> recordings;
  std::vector<std::filesystem::path> files;
  for (const Row* row : sample) {
    // A segment's length is known, so a few of the long recordings are enough to learn the rate.
    if (row->end_seconds > 0 && files.size() >= 4) continue;
    if (recordings.try_emplace(row->audio).second) files.push_back(row->audio);
  }
  io::parallel_for(files.size(), threads,
                   [&](std::size_t file) { recordings.at(files[file]) = measure(files[file]); });

  AudioProbe probe{.exact = sample.size() == rows.size()};
  std::map<int, std::size_t> rates;
  for (const Row* row : sample) {
    const Measurement& recording = recordings[row->audio];
    if (recording.sample_rate > 0) ++rates[recording.sample_rate];
    const double end = row->end_seconds > 0 ? row->end_seconds : recording.seconds;
    probe.seconds += std::max(0.0, end - row->start_seconds);
  }
  if (rates.empty()) return {};
  probe.sample_rate =
      std::ranges::max_element(rates, {}, [](const auto& rate) { return rate.second; })->first;
  probe.seconds *= static_cast<double>(rows.size()) / static_cast<double>(sample.size());
  return probe;
}

audio::NoiseLevels probe_noise(std::span<const Row> rows, int threads) {
  constexpr std::size_t kRecordings = 24;
  std::set<std::filesystem::path> all;  // Sorted, so that the order of the rows does not matter.
  for (const Row& row : rows) all.insert(row.audio);
  const std::vector sorted(all.begin(), all.end());
  const auto files = spread_sample(std::span(sorted), kRecordings);
  std::vector<std::optional<audio::NoiseLevels>> measured(files.size());
  io::parallel_for(files.size(), threads, [&](std::size_t file) { measured[file] = noise_in(*files[file]); });
  std::erase(measured, std::nullopt);
  audio::NoiseLevels medians;
  if (measured.empty() || 8 * measured.size() < files.size()) return medians;
  for (const auto level :
       {&audio::NoiseLevels::noise_db, &audio::NoiseLevels::hum_db, &audio::NoiseLevels::rumble_db}) {
    std::vector<double> values(measured.size());
    std::ranges::transform(measured, values.begin(), [&](const auto& levels) { return (*levels).*level; });
    // Steady noise is in every clip, and speech without a pause passes for it in some.
    medians.*level = audio::quantile(std::move(values), level == &audio::NoiseLevels::noise_db ? 0.25 : 0.5);
  }
  return medians;
}

bool looks_like_phones(std::span<const std::string> transcripts) {
  const std::vector<const std::string*> sample = spread_sample(transcripts);
  std::size_t ipa_rows = 0;
  std::size_t words = 0;
  std::size_t wordlike = 0;
  std::size_t code_points = 0;
  std::set<std::string_view> distinct;
  for (const std::string* transcript : sample) {
    ipa_rows += has_ipa_marks(*transcript);
    for (std::string_view rest = *transcript; !rest.empty();) {
      const std::string_view word = take_word(rest);
      const std::size_t length = count_code_points(word);
      ++words;
      code_points += length;
      wordlike += length > 3 || (length > 1 && word.find_first_of(".,!?") != std::string_view::npos);
      distinct.insert(word);
    }
  }
  if (ipa_rows * 2 > sample.size()) return true;
  return words >= 3 * sample.size() && wordlike * 20 < words && code_points * 2 <= words * 5 &&
         distinct.size() <= kMaxPhoneSet;
}

std::string advice_on_phones(const text::TextSettings& settings, std::span<const Row> rows) {
  if (settings.input != "espeak") return {};
  std::vector<std::string> transcripts;
  for (const Row* row : spread_sample(rows)) {
    if (row->text.find('{') == std::string::npos)
      transcripts.push_back(row->text);  // Phones in braces are right.
  }
  if (transcripts.empty() || !looks_like_phones(transcripts)) return {};
  return R"(the transcripts look like phones, whose letters espeak-ng would read out by name; set text.input = "phones")";
}

std::filesystem::path find_reference_times(std::span<const Row> rows, const text::Frontend& frontend) {
  const std::filesystem::path home = rows.front().file.parent_path();
  for (const std::filesystem::path& folder : {home / "lab", home / "labs", home.parent_path() / "lab"}) {
    if (!is_folder(folder)) continue;
    const std::vector<const Row*> sample = spread_sample(rows);
    const std::size_t fitting = std::ranges::count_if(sample, [&](const Row* row) {
      data::Utterance utterance{.id = row->id, .seconds = std::numeric_limits<double>::infinity()};
      utterance.tokens.resize(frontend.clean(row->text).tokens.size());
      return reference_times(folder, utterance).has_value();
    });
    if (fitting * 2 > sample.size()) return folder;
  }
  return {};
}

}  // namespace tacodca::corpus
