#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/settings.h"
#include "text/symbols.h"

namespace tacodca::text {

class Lexicon;

/// A word as the English dictionary, the voice's lexicon or the letter-to-sound model reads it.
struct Pronunciation {
  std::string spelling;
  std::string ipa;
  bool guessed = false;
  int first_token = 0;  ///< An index into the tokens that `clean` gave.
};

struct Cleaned {
  std::string text;  ///< What will be said, for people to read.
  std::vector<std::string> tokens;
  std::vector<Pronunciation> words;  ///< Empty unless the settings use the dictionary.

  /// False when there is only punctuation, or nothing.
  bool has_speech() const;
};

struct Encoded {
  std::vector<std::int32_t> ids;       ///< Unknown symbols are left out.
  std::vector<UnknownSymbol> unknown;  ///< In order of first appearance.
};

/// Raw text to symbol ids. A voice stores all of it, so that training and synthesis cannot disagree.
/// Copies are cheap, and const members may be called from several threads.
class Frontend {
 public:
  /// Reads the lexicon. A `language` still at "auto" counts as not English: see resolve.h.
  explicit Frontend(TextSettings settings = {});

  /// Adds a lexicon's entries, in place of any for the same words. Refuses phones that the voice cannot say.
  void add_lexicon(const std::filesystem::path& file);

  /// Accepts any bytes. Throws io::InputError only when espeak-ng is needed and cannot be used.
  Cleaned clean(std::string_view raw) const;
  std::vector<Cleaned> clean_all(std::span<const std::string> raw, int threads = 1) const;

  /// The same text as characters, whatever the input is. They are in the case that its phones are not in:
  /// lower beside ARPAbet, and upper beside IPA.
  Cleaned letters_of(std::string_view raw) const;

  Encoded encode(std::span<const std::string> tokens) const;

  const TextSettings& settings() const { return settings_; }

  /// Until `set_symbols`, this is the settings' fixed table, or holds only padding if they have none.
  const SymbolTable& symbols() const { return symbols_; }
  void set_symbols(SymbolTable symbols) { symbols_ = std::move(symbols); }

  /// Settings, lexicon entries and symbols, with a format version and no path.
  std::string to_json() const;
  /// Throws io::InputError on damaged text or a newer version.
  static Frontend from_json(std::string_view json);

  /// A warning if this machine's espeak-ng is not the version that the voice was trained with; else empty.
  std::string espeak_warning() const;

 private:
  TextSettings settings_;
  std::shared_ptr<const Lexicon> lexicon_;
  SymbolTable symbols_;
  std::string trained_espeak_version_;
};

}  // namespace tacodca::text
