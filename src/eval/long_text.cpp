#include "eval/long_text.h"

#include <fmt/format.h>

#include "audio/cepstrum.h"
#include "data/loader.h"
#include "synth/generate.h"

namespace tacodca::eval {
namespace {

constexpr std::size_t kTextsOfEachKind = 4;

/// Texts that are judged part by part.
struct PartedTexts {
  std::vector<data::Example> examples;
  std::vector<std::vector<int>> part_ends;

  void begin(const data::Dataset& dataset, const data::Utterance& clip) {
    examples.push_back({.dropout_seed = examples.size(), .conditioning = {dataset.speaker_of(clip)}});
    part_ends.emplace_back();
  }
  void add_part(std::span<const std::int32_t> part) {
    std::vector<std::int32_t>& tokens = examples.back().tokens;
    tokens.insert(tokens.end(), part.begin(), part.end());
    part_ends.back().push_back(static_cast<int>(tokens.size()));
  }
};

/// Reads the texts, and fills in the counts. Calls judge(text, its reading, which of its parts were misread).
template <class Judge>
void read_parted(const synth::Generator& generate, const PartedTexts& texts, LongTextScores& scores,
                 const Judge& judge) {
  const model::Voice& voice = generate.voice();
  std::ptrdiff_t most_faults = -1;
  for (synth::Generated& spoken : generate(texts.examples)) {
    const int text = scores.texts++;
    std::vector<bool> misread = misread_parts(spoken.alignment, texts.part_ends[text],
                                              voice.r / voice.pace_of(texts.examples[text].conditioning),
                                              voice.recipe.audio.mel.frames_per_second() / voice.r);
    if (!spoken.stopped) misread.back() = true;
    scores.stopped += spoken.stopped ? 1 : 0;
    scores.skips += spoken.errors.skips;
    scores.repeats += spoken.errors.repeats;
    judge(text, spoken, misread);
    if (const auto faults = std::ranges::count(misread, true); faults > most_faults)
      std::tie(most_faults, scores.worst) = std::pair(faults, std::move(spoken.alignment));
  }
}

/// The frames from the first step that attends to the tokens [first, end) to the last.
audio::Spectrogram frames_of_tokens(const synth::Generated& spoken, int r, int first, int end) {
  const std::vector<int>& peaks = spoken.alignment.peaks();
  const auto is_within = [&](int peak) { return peak >= first && peak < end; };
  const auto first_step = static_cast<int>(std::ranges::find_if(peaks, is_within) - peaks.begin());
  const auto end_step =
      static_cast<int>(peaks.rend() - std::find_if(peaks.rbegin(), peaks.rend(), is_within));
  return spoken.mel.slice(first_step * r, std::min(end_step * r, spoken.mel.frames));
}

LongTextScores read_joined_clips(const synth::Generator& generate, const data::Dataset& dataset,
                                 std::span<const data::Utterance> clips, int length, std::size_t count) {
  const std::optional<std::int32_t> space = dataset.frontend.symbols().find(" ");
  PartedTexts texts;
  std::vector<const data::Utterance*> sentences;  // [count, length]
  for (std::size_t text = 0; text < count; ++text) {
    std::size_t next = text * clips.size() / count;
    const data::Utterance& first = clips[next];
    texts.begin(dataset, first);
    while (std::ssize(texts.part_ends.back()) < length) {
      const data::Utterance& clip = clips[next++ % clips.size()];
      if (dataset.speaker_of(clip) != dataset.speaker_of(first)) continue;
      std::vector<std::int32_t> tokens = clip.tokens;
      if (space && std::ssize(texts.part_ends.back()) + 1 < length) tokens.push_back(*space);
      texts.add_part(tokens);
      sentences.push_back(&clip);
    }
  }
  LongTextScores scores{.name = fmt::format("long_text_{}", length),
                        .sentences = static_cast<int>(sentences.size())};
  const model::Voice& voice = generate.voice();
  read_parted(generate, texts, scores, [&](int text, const synth::Generated& spoken, const auto& misread) {
    const std::vector<int>& ends = texts.part_ends[text];
    for (int part = 0; part < length; ++part) {
      if (misread[part]) {
        scores.misread.push_back(part + 1);
        continue;
      }
      scores.mcd_dtw +=
          audio::mcd_dtw(frames_of_tokens(spoken, voice.r, part == 0 ? 0 : ends[part - 1], ends[part]),
                         dataset.mel(*sentences[text * length + part]), voice.recipe.audio.mel);
    }
  });
  scores.mcd_dtw /= std::max<std::size_t>(1, sentences.size() - scores.misread.size());
  return scores;
}

/// The longest word between two spaces, with the second. In a text that has none, its middle four tokens.
std::span<const std::int32_t> word_to_repeat(std::span<const std::int32_t> tokens,
                                             std::optional<std::int32_t> space) {
  constexpr std::size_t kFewestTokens = 4;  // Attention could step over a shorter word and still say it.
  std::span<const std::int32_t> word;
  for (auto before = std::find(tokens.begin(), tokens.end(), space); before != tokens.end();) {
    const auto after = std::find(before + 1, tokens.end(), space);
    if (after != tokens.end() && after - before > std::ssize(word)) word = {before + 1, after + 1};
    before = after;
  }
  if (word.size() >= kFewestTokens) return word;
  return tokens.size() < kFewestTokens + 2
             ? word.first(0)
             : tokens.subspan((tokens.size() - kFewestTokens) / 2, kFewestTokens);
}

LongTextScores read_repeated_words(const synth::Generator& generate, const data::Dataset& dataset,
                                   std::span<const data::Utterance> clips) {
  constexpr int kMostTimes = 9;
  PartedTexts texts;
  for (std::size_t index = 0; index < kTextsOfEachKind; ++index) {
    const data::Utterance& clip = clips[index * clips.size() / kTextsOfEachKind];
    const std::span tokens(clip.tokens);
    const std::span word = word_to_repeat(tokens, dataset.frontend.symbols().find(" "));
    for (int times = 1; times <= kMostTimes && !word.empty(); ++times) {
      const std::size_t start = word.data() - tokens.data();
      texts.begin(dataset, clip);
      texts.add_part(tokens.first(start));
      for (int copy = 0; copy < times; ++copy) texts.add_part(word);
      texts.add_part(tokens.subspan(start + word.size()));
    }
  }
  LongTextScores scores{.name = kRepeatedWords, .sentences = static_cast<int>(texts.examples.size())};
  if (texts.examples.empty()) return scores;
  read_parted(generate, texts, scores, [&](int text, const synth::Generated& spoken, const auto& misread) {
    // The first and last parts may be too short to be attended to.
    if (!spoken.is_faultless() || std::count(misread.begin() + 1, misread.end() - 1, true) > 0)
      scores.misread.push_back(text % kMostTimes + 1);
  });
  return scores;
}

}  // namespace

std::vector<bool> misread_parts(const attention::Alignment& alignment, std::span<const int> part_ends,
                                double expected_advance, double spare_steps) {
  std::vector<attention::Alignment> parts;
  parts.reserve(part_ends.size());
  for (int first = 0; const int end : part_ends) parts.emplace_back(end - std::exchange(first, end));
  for (const int peak : alignment.peaks()) {
    constexpr float kWholeWeight = 1;
    const auto part = std::ranges::upper_bound(part_ends, peak) - part_ends.begin();
    parts[part].append(&kWholeWeight, peak - (part_ends[part] - parts[part].tokens()), 1);
  }
  std::vector<bool> misread;
  for (const attention::Alignment& part : parts) {
    const attention::ReadingErrors errors = attention::reading_errors(part, expected_advance);
    misread.push_back(part.steps() == 0 || errors.skips + errors.repeats > 0 ||
                      part.steps() > 2 * part.tokens() / expected_advance + spare_steps);
  }
  return misread;
}

std::vector<LongTextScores> read_long_texts(const synth::Generator& generate, const data::Dataset& dataset,
                                            std::span<const data::Utterance> clips, int longest_clips) {
  if (longest_clips == 0) return {};
  std::vector tests{read_joined_clips(generate, dataset, clips, 10, kTextsOfEachKind)};
  // A voice that is lost would babble to the length limit, in quadratic time if its attention has no window.
  if (longest_clips >= kLongestTextClips) {
    tests.push_back(tests[0].misread_share() < 0.5
                        ? read_joined_clips(generate, dataset, clips, kLongestTextClips, 1)
                        : LongTextScores{.name = fmt::format("long_text_{}", kLongestTextClips)});
  }
  if (LongTextScores words = read_repeated_words(generate, dataset, clips); words.texts > 0)
    tests.push_back(std::move(words));
  return tests;
}

std::string describe(const LongTextScores& scores) {
  if (scores.texts == 0)
    return fmt::format("{:<20}not tried, since the voice loses its place in shorter texts\n", scores.name);
  const std::string first =
      scores.misread.empty() ? ""
      : scores.name == kRepeatedWords
          ? fmt::format(", the first with the word {} times", std::ranges::min(scores.misread))
          : fmt::format(", the first at sentence {}", std::ranges::min(scores.misread));
  return fmt::format("{:<20}{} of {} sentences misread{}; {} skips, {} repeats, {} of {} texts stop{}\n",
                     scores.name, scores.misread.size(), scores.sentences, first, scores.skips,
                     scores.repeats, scores.stopped, scores.texts,
                     scores.mcd_dtw > 0 ? fmt::format(", MCD {:.2f} dB", scores.mcd_dtw) : "");
}

}  // namespace tacodca::eval
