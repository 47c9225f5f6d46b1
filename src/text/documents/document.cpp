#include "text/documents/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/encoding.h"
#include "io/error.h"
#include "text/documents/builder.h"
#include "text/documents/markdown.h"
#include "text/documents/plain_text.h"
#include "text/documents/ssml.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

constexpr SpeechOptions kLenient{.drop_unknown = true};

Document read_plain_text(const Frontend& frontend, std::string_view raw, const SpeechOptions& options) {
  check_speech_size(raw.size());
  const std::string shown = PlainText(frontend).add(raw, /*last=*/true);
  Document document;
  for (Piece& piece : options.split
                          ? split_sentences(shown, options.max_piece_length, frontend.settings().language)
                          : std::vector<Piece>{{std::string(trim(shown))}})
    document.sentences.push_back({{.raw = std::move(piece.text), .line = piece.line, .pause = piece.pause}});
  return document;
}

Document read_markup(const Frontend& frontend, std::string_view raw, const DocumentOptions& options) {
  if (raw.size() > kMaxMarkupBytes) {
    throw io::InputError(options.name,
                         fmt::format("is over {} MiB, the limit of Markdown and SSML; speak it in parts",
                                     kMaxMarkupBytes >> 20));
  }
  const std::string source = io::without_colour_codes(raw);  // Their brackets would be taken for markup.
  DocumentBuilder builder(frontend.settings().language, options.speech);
  Document document;
  if (options.markup == Markup::kMarkdown) {
    read_markdown(source, options.name, builder);
  } else {
    document.warnings = read_ssml(source, frontend, options, builder);
  }
  document.sentences = builder.finish();
  return document;
}

/// Moves the lines of unknown symbols from where their sentences begin to where they are.
void place_unknown(const Frontend& frontend, const std::vector<Piece>& first_seen_in, std::string_view raw,
                   std::vector<UnknownSymbol>& unknown) {
  for (const UnknownSymbol& placed : prepare_pieces(frontend, first_seen_in, kLenient, raw).dropped)
    std::ranges::lower_bound(unknown, placed.symbol, {}, &UnknownSymbol::symbol)->first_line =
        placed.first_line;
}

void encode_sentences(const Frontend& frontend, Document& document, std::string_view plain_source) {
  std::vector<Piece> with_new_symbols;
  for (Sentence& sentence : document.sentences) {
    const Piece piece{sentence.piece.raw, sentence.piece.line, sentence.piece.pause};
    Speech speech = prepare_pieces(frontend, {piece}, kLenient);
    const std::size_t known = document.dropped.size();
    merge_unknown(document.dropped, speech.dropped, piece.line);
    if (document.dropped.size() > known) with_new_symbols.push_back(piece);
    if (speech.pieces.empty()) continue;
    sentence.piece = std::move(speech.pieces.front());
    sentence.piece.tokens = std::vector<std::string>();
  }
  place_unknown(frontend, with_new_symbols, plain_source, document.dropped);
}

/// Puts the break and the marks of `sentence` after those that `earlier` has gathered.
void join_breaks(Sentence& earlier, Sentence& sentence) {
  for (Mark& mark : sentence.marks) {
    if (mark.offset > 0 && sentence.piece.ids.empty()) mark = {mark.name, 0, sentence.break_seconds};
    if (mark.offset == 0)
      mark.break_seconds = std::min(mark.break_seconds + earlier.break_seconds, kMaxBreakSeconds);
    earlier.marks.push_back(std::move(mark));
  }
  // The silence is made in one piece, so punctuation between breaks must not let them pass the limit.
  earlier.break_seconds = std::min(earlier.break_seconds + sentence.break_seconds, kMaxBreakSeconds);
}

/// One with nothing to say leaves its pause to the sentence before, and its break and marks to the next.
std::vector<Sentence> without_speechless(std::vector<Sentence> sentences) {
  std::vector<Sentence> kept;
  kept.reserve(sentences.size());
  Sentence gathered;
  for (Sentence& sentence : sentences) {
    join_breaks(gathered, sentence);
    if (!sentence.piece.ids.empty()) {
      sentence.break_seconds = std::exchange(gathered.break_seconds, 0);
      sentence.marks = std::exchange(gathered.marks, {});
      kept.push_back(std::move(sentence));
    } else if (!kept.empty() && !sentence.runs_on) {
      kept.back().piece.pause = std::max(kept.back().piece.pause, sentence.piece.pause);
      kept.back().runs_on = false;
    }
  }
  if (gathered.break_seconds > 0 || !gathered.marks.empty()) {
    if (!kept.empty()) kept.back().runs_on = true;
    kept.push_back(std::move(gathered));
  }
  return kept;
}

}  // namespace

Markup markup_named(std::string_view name) {
  if (name == "text") return Markup::kText;
  if (name == "markdown") return Markup::kMarkdown;
  if (name == "ssml") return Markup::kSsml;
  throw io::InputError(fmt::format(R"(unknown format "{}"; choose text, markdown or ssml)", name));
}

Markup markup_of(const std::filesystem::path& file) {
  const std::string extension = lowercase(file.extension().string());
  if (extension == ".md" || extension == ".markdown") return Markup::kMarkdown;
  return extension == ".ssml" || extension == ".xml" ? Markup::kSsml : Markup::kText;
}

Document prepare_document(const Frontend& frontend, std::string_view raw, const DocumentOptions& options) {
  const bool is_plain = options.markup == Markup::kText;
  Document document =
      is_plain ? read_plain_text(frontend, raw, options.speech) : read_markup(frontend, raw, options);
  encode_sentences(frontend, document, is_plain ? raw : "");
  if (!options.speech.drop_unknown) refuse_lost_words(frontend, document.dropped);
  document.sentences = without_speechless(std::move(document.sentences));
  const bool is_silent = document.sentences.empty() || document.sentences.front().piece.ids.empty();
  if (is_silent && !options.may_be_silent) refuse_silence(document.dropped);
  return document;
}

}  // namespace tacodca::text
