#pragma once

// How a text is read. <tacodca/synth.h> includes this header.

#include <cstddef>

namespace tacodca::text {

enum class Markup { kText, kMarkdown, kSsml };

/// About twelve seconds of English, a little over the longest clips of common corpora.
inline constexpr std::size_t kDefaultPieceLength = 200;

struct SpeechOptions {
  bool split = true;          ///< Read sentence by sentence. Otherwise the text is decoded in one pass.
  bool drop_unknown = false;  ///< Leave out letters that the voice cannot say, instead of refusing the text.
  std::size_t max_piece_length = kDefaultPieceLength;  ///< A sentence of more characters is cut at a clause.
};

}  // namespace tacodca::text
