#include <fmt/format.h>

#include "io/error.h"
#include "synth/stream.h"
#include "synth/text_list.h"
#include "text/documents/live_text.h"

namespace tacodca::synth {

struct Narrator::State {
  State(Synthesizer synthesizer, SpeakOptions options) : stream(std::move(synthesizer), std::move(options)) {}

  void say(std::vector<text::Sentence> sentences, bool whole) {
    std::int64_t tokens = 0;
    for (const text::Sentence& sentence : sentences) tokens += std::ssize(sentence.piece.ids);
    stream.say(stream.prepare(std::move(sentences), whole));
    tokens_left.back() += tokens;
    if (whole) tokens_left.push_back(0);
  }

  void warn_of(std::span<const text::UnknownSymbol> unknown) {
    if (!unknown.empty())
      warnings.push_back("the voice lacks these symbols:\n" + text::unknown_symbol_table(unknown));
  }

  void count(const SpokenSentence& sentence) {
    tokens_left.front() -= std::ssize(sentence.tokens);
    if (sentence.stopped) return;
    warnings.push_back(
        fmt::format("the text at line {} did not stop, and was cut off after {} frames; the voice probably "
                    "needs more training",
                    sentence.line, sentence.frames));
  }

  text::LiveText& live_text() {
    return live ? *live : live.emplace(stream.synthesizer().frontend(), stream.options().text);
  }

  Stream stream;
  std::optional<text::LiveText> live;
  bool live_has_ended = false;
  std::function<std::optional<std::string>()> feed;
  std::vector<std::string> warnings;
  std::deque<std::int64_t> tokens_left{0};  // For each text. The last is the one that has not ended.
};

Narrator::Narrator(Synthesizer synthesizer, SpeakOptions options)
    : state_(std::make_unique<State>(std::move(synthesizer), std::move(options))) {}

Narrator::~Narrator() = default;

std::int64_t Narrator::read(std::string_view text, text::Markup markup, const std::string& name) {
  text::Document document =
      text::prepare_document(synthesizer().frontend(), text,
                             {markup, name, state_->stream.options().text, synthesizer().speakers()});
  const auto pitched = std::ranges::find_if(document.sentences, [](const text::Sentence& sentence) {
    return std::ranges::any_of(sentence.spans,
                               [](const text::Span& span) { return span.prosody.semitones != 0; });
  });
  if (pitched != document.sentences.end() && !synthesizer().vocoder().has_pitch()) {
    document.warnings.push_back(
        fmt::format("{}:{}: the pitch stays as it is, since only a voice's own vocoder can change it", name,
                    pitched->piece.line));
  }
  const std::int64_t count = std::ranges::count_if(
      document.sentences, [](const text::Sentence& sentence) { return !sentence.piece.ids.empty(); });
  state_->say(std::move(document.sentences), /*whole=*/true);
  std::ranges::move(document.warnings, std::back_inserter(state_->warnings));
  state_->warn_of(document.dropped);
  return count;
}

std::vector<Narrator::Line> Narrator::read_lines(std::string_view lines, const std::string& name) {
  std::vector<ListedText> rows = parse_text_list(lines, name, synthesizer().speakers());
  std::string texts;
  for (const ListedText& row : rows) (texts += row.text) += '\n';
  std::vector<Line> spoken;
  std::vector<text::UnknownSymbol> unknown;
  for (text::Speech& speech :
       text::prepare_lines(synthesizer().frontend(), texts, state_->stream.options().text)) {
    const long number = speech.pieces.front().line;
    ListedText& row = rows[number - 1];
    spoken.push_back({number, std::exchange(row.id, {})});
    text::merge_unknown(unknown, speech.dropped, number);
    std::vector<text::Sentence> sentences;
    for (text::SpeechPiece& piece : speech.pieces) {
      piece.tokens = {};
      sentences.push_back({.piece = std::move(piece), .speaker = row.speaker});
    }
    state_->say(std::move(sentences), /*whole=*/true);
  }
  const auto unspoken = std::ranges::find_if(rows, [](const ListedText& row) { return !row.id.empty(); });
  if (unspoken != rows.end()) {
    throw io::InputError(
        name, unspoken - rows.begin() + 1,
        fmt::format(R"("{}" has nothing to say; give it words, or delete it)", unspoken->id));
  }
  state_->warn_of(unknown);
  return spoken;
}

void Narrator::add(std::string_view more) { state_->say(state_->live_text().add(more), /*whole=*/false); }

void Narrator::finish() {
  state_->say(state_->live_text().finish(), /*whole=*/false);
  state_->live_has_ended = true;
}

void Narrator::follow(std::function<std::optional<std::string>()> feed) { state_->feed = std::move(feed); }

std::optional<Chunk> Narrator::next() {
  std::optional<Chunk> chunk = state_->stream.next();
  for (; !chunk && state_->feed; chunk = state_->stream.next()) {
    if (const std::optional<std::string> more = state_->feed()) {
      add(*more);
    } else {
      state_->feed = nullptr;
      finish();
    }
  }
  if (!chunk && std::exchange(state_->live_has_ended, false)) {
    const text::LiveText ended = std::move(state_->live_text());
    state_->live.reset();
    ended.check();
    state_->warn_of(ended.dropped());
  }
  if (chunk && chunk->sentence) state_->count(*chunk->sentence);
  if (chunk && chunk->last) state_->tokens_left.pop_front();
  return chunk;
}

std::vector<std::string> Narrator::take_warnings() { return std::exchange(state_->warnings, {}); }
std::int64_t Narrator::tokens_left() const { return state_->tokens_left.front(); }
const Synthesizer& Narrator::synthesizer() const { return state_->stream.synthesizer(); }

}  // namespace tacodca::synth
