#pragma once

// Plain text, Markdown or SSML as the sentences to speak, each with what its markup asks.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/speech.h"

namespace tacodca::text {

/// The limits of a Markdown or SSML document. Plain text may have kMaxSpeechBytes.
inline constexpr std::size_t kMaxMarkupBytes = std::size_t{4} << 20;
inline constexpr int kMaxMarkupDepth = 64;

/// "text", "markdown" or "ssml". Throws io::InputError for another name.
Markup markup_named(std::string_view name);
/// The markup that the extension names: .md and .markdown; .ssml and .xml. Anything else is plain text.
Markup markup_of(const std::filesystem::path& file);

/// How a stretch is spoken, relative to the text around it.
struct Prosody {
  double rate = 1;
  double semitones = 0;
  double gain = 1;

  bool operator==(const Prosody&) const = default;
};

/// A stretch of a sentence, which lasts until the next begins.
struct Span {
  std::size_t begin = 0;  ///< A byte offset into the sentence's `raw`.
  Prosody prosody;
  std::optional<std::string> written;  ///< What the document has there, if something else is spoken.
};

/// A named place, whose time is to be reported.
struct Mark {
  std::string name;
  std::size_t offset = 0;    ///< A byte offset into the sentence's `raw`.
  double break_seconds = 0;  ///< For a mark at offset 0, how much of the sentence's break comes before it.
};

struct Sentence {
  SpeechPiece piece;
  bool runs_on = false;      ///< A break or another speaker cut it short, so its own pause is left out.
  double break_seconds = 0;  ///< Silence before it, in addition to the previous sentence's pause.
  std::string speaker;       ///< Empty for the default one.
  std::vector<Span> spans;   ///< If there are any, the first begins at byte 0.
  std::vector<Mark> marks;
};

struct Document {
  /// Each has ids, but for a last one that only holds the closing break and marks. None has `tokens`, which
  /// are eight times the size of the ids; the voice's symbols give them back.
  std::vector<Sentence> sentences;
  std::vector<UnknownSymbol> dropped;  ///< The symbols that the voice lacks.
  std::vector<std::string> warnings;   ///< Markup that is not followed, with its line.
};

struct DocumentOptions {
  Markup markup = Markup::kText;
  std::string name = "text";  ///< What messages call the text.
  SpeechOptions speech;       ///< Without `split`, each paragraph of a marked-up text is one sentence.
  std::vector<std::string> speakers;  ///< The speakers that SSML may name.
  bool may_be_silent = false;         ///< A text with nothing to say gives only its breaks, and no error.
};

/// Reads all of a UTF-8 text, so that nothing is spoken of one that will be refused. Throws io::InputError as
/// prepare_speech() does, and with the line for bad markup.
Document prepare_document(const Frontend& frontend, std::string_view raw,
                          const DocumentOptions& options = {});

}  // namespace tacodca::text
