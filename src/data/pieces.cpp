#include "data/pieces.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/forced_aligner.h"
#include "io/parallel.h"
#include "text/unicode.h"

namespace tacodca::data {
namespace {

/// A shorter silence may be the closure of a consonant.
constexpr double kCommaSeconds = 0.16;
constexpr double kFullStopSeconds = 0.5;
/// A longer pause would teach attention to wait, so the clip is always cut there.
constexpr double kLongestPauseSeconds = 0.65;
/// The aligner gives the faint end of a word to the pause, so this much more is kept beside the words.
constexpr double kMarginSeconds = 0.04;

/// A word with its punctuation, and the frames from its first sound to its last.
struct TimedWord {
  std::vector<std::int32_t> tokens;
  std::string text;
  int first_frame = -1;
  int end_frame = 0;
  bool ends_in_a_mark = false;
};

class ClipCutter {
 public:
  ClipCutter(const Utterance& clip, const Dataset& dataset, const config::AudioSettings& settings)
      : clip_(clip), symbols_(dataset.frontend.symbols()), settings_(settings) {}

  std::vector<Utterance> cut(const ForcedAligner& aligner, const audio::Spectrogram& mel) {
    find_words(aligner, mel);
    if (words_.empty()) return {clip_};
    move_unheard_words_on();
    const bool is_punctuated = std::ranges::any_of(words_, &TimedWord::ends_in_a_mark);
    for (std::size_t word = 0; word < words_.size(); ++word) {
      const bool is_last = word + 1 == words_.size();
      if (words_[word].ends_in_a_mark || (!is_last && pause_after(word) < kCommaSeconds)) continue;
      const bool ends_a_sentence = is_last || (!is_punctuated && pause_after(word) >= kFullStopSeconds);
      const char* mark = ends_a_sentence ? "." : ",";
      if (const auto id = symbols_.find(mark)) {
        words_[word].tokens.push_back(*id);
        words_[word].text += mark;
      }
    }
    split(0, words_.size());
    return std::move(pieces_);
  }

 private:
  void find_words(const ForcedAligner& aligner, const audio::Spectrogram& mel) {
    const std::vector<ForcedAligner::Frames> sounds = aligner.sounds_of(clip_.tokens, mel);
    const std::optional<std::int32_t> space = symbols_.find(" ");
    std::vector<TimedWord> parts(1);
    for (std::size_t index = 0; index < sounds.size(); ++index) {
      const std::int32_t token = clip_.tokens[index];
      if (token == space) {
        parts.emplace_back();
        continue;
      }
      TimedWord& part = parts.back();
      part.tokens.push_back(token);
      part.ends_in_a_mark = !aligner.is_speech(token);
      if (sounds[index].end == 0) continue;
      if (part.first_frame < 0) part.first_frame = sounds[index].first;
      part.end_frame = sounds[index].end;
    }
    const auto texts = text::split(clip_.text, ' ');
    has_texts_ = texts.size() == parts.size();
    for (std::size_t index = 0; index < parts.size(); ++index) {
      TimedWord& part = parts[index];
      if (has_texts_) part.text = texts[index];
      // What has no sound, such as a dash, goes with the word before it, or else with the first.
      if (words_.empty() || (part.first_frame >= 0 && words_.back().first_frame >= 0)) {
        words_.push_back(std::move(part));
        continue;
      }
      TimedWord& word = words_.back();
      word.tokens.push_back(*space);
      word.tokens.insert(word.tokens.end(), part.tokens.begin(), part.tokens.end());
      word.text += ' ' + part.text;
      word.ends_in_a_mark = part.ends_in_a_mark;
      if (part.first_frame >= 0)
        std::tie(word.first_frame, word.end_frame) = std::tie(part.first_frame, part.end_frame);
    }
    if (words_.front().first_frame < 0) words_.clear();
  }

  /// The aligner may drop a faint first word, such as "a", into the silence before it, at a frame a token.
  void move_unheard_words_on() {
    for (std::size_t next = words_.size() - 1; next > 0; --next) {
      TimedWord& word = words_[next - 1];
      if (!word.ends_in_a_mark && word.end_frame - word.first_frame <= std::ssize(word.tokens))
        word.first_frame = word.end_frame = words_[next].first_frame;
    }
  }

  double seconds(int frames) const { return frames / settings_.mel.frames_per_second(); }
  double pause_after(std::size_t word) const {
    return seconds(words_[word + 1].first_frame - words_[word].end_frame);
  }

  /// Makes pieces of the words from `first` up to `end`, cutting at the longest pause first.
  void split(std::size_t first, std::size_t end) {
    constexpr double kShortestPieceSeconds = 1;
    const double most = settings_.cleanup.piece_seconds;
    const bool is_long = most > 0 && seconds(words_[end - 1].end_frame - words_[first].first_frame) > most;
    std::optional<std::size_t> chosen;
    for (std::size_t word = first; word + 1 < end; ++word) {
      const double shorter_side = seconds(std::min(words_[word].end_frame - words_[first].first_frame,
                                                   words_[end - 1].end_frame - words_[word + 1].first_frame));
      const double least =
          is_long && shorter_side >= kShortestPieceSeconds ? kCommaSeconds : kLongestPauseSeconds;
      if (pause_after(word) >= (chosen ? std::max(least, pause_after(*chosen)) : least)) chosen = word;
    }
    if (!chosen) {
      add_piece(first, end);
      return;
    }
    split(first, *chosen + 1);
    split(*chosen + 1, end);
  }

  void add_piece(std::size_t first, std::size_t end) {
    const auto margin = static_cast<int>(std::lround(
        (settings_.cleanup.trim_keep_ms / 1000 + kMarginSeconds) * settings_.mel.frames_per_second()));
    Utterance piece = clip_;
    piece.first_frame =
        std::max(first == 0 ? 0 : words_[first - 1].end_frame, words_[first].first_frame - margin);
    piece.frames = std::min(end == words_.size() ? clip_.frames : words_[end].first_frame,
                            words_[end - 1].end_frame + margin) -
                   piece.first_frame;
    piece.tokens.clear();
    std::vector<std::string_view> texts;
    for (const TimedWord& word : std::span(words_).subspan(first, end - first)) {
      if (!texts.empty()) piece.tokens.push_back(*symbols_.find(" "));
      piece.tokens.insert(piece.tokens.end(), word.tokens.begin(), word.tokens.end());
      texts.push_back(word.text);
    }
    if (end - first < words_.size()) {
      piece.id += fmt::format("-part{}", pieces_.size() + 1);
      piece.seconds = seconds(piece.frames);
      if (has_texts_) piece.written = piece.text = fmt::format("{}", fmt::join(texts, " "));
    }
    pieces_.push_back(std::move(piece));
  }

  const Utterance& clip_;
  const text::SymbolTable& symbols_;
  const config::AudioSettings& settings_;
  std::vector<TimedWord> words_;
  bool has_texts_ = false;  // The text has as many words as the tokens have, so a piece can show its own.
  std::vector<Utterance> pieces_;
};

}  // namespace

std::string trim_to_words(Dataset& dataset, const config::Recipe& recipe, int threads) {
  // Reference times are for whole clips, and given phones have no spaces or marks of a known meaning.
  if (!recipe.audio.cleanup.trim_to_words || dataset.train.empty() || !recipe.data.reference_times.empty() ||
      dataset.frontend.settings().input == "phones")
    return {};
  const ForcedAligner aligner(dataset, threads);
  std::size_t clips_before = 0;
  double frames_gone = 0;
  for (std::vector<Utterance>* clips : {&dataset.train, &dataset.held_out}) {
    std::vector<std::vector<Utterance>> pieces(clips->size());
    io::parallel_for(pieces.size(), threads, [&](std::size_t index) {
      const Utterance& clip = (*clips)[index];
      pieces[index] = ClipCutter(clip, dataset, recipe.audio).cut(aligner, dataset.mel(clip));
    });
    clips_before += clips->size();
    for (const Utterance& clip : std::exchange(*clips, {})) frames_gone += clip.frames;
    for (std::vector<Utterance>& own : pieces) std::ranges::move(own, std::back_inserter(*clips));
    for (const Utterance& piece : *clips) frames_gone -= piece.frames;
  }
  measure_mel_statistics(dataset, recipe.audio.mel.bands, threads);
  return fmt::format("trimmed to the words: {} clips became {}, without {:.0f} s of pauses and room tone\n",
                     clips_before, dataset.train.size() + dataset.held_out.size(),
                     frames_gone / recipe.audio.mel.frames_per_second());
}

}  // namespace tacodca::data
