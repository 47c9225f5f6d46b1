#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/text_source.h"
#include "tacodca/synth.h"
#include "text/documents/pronunciation.h"
#include "text/nearest.h"
#include "text/unicode.h"

namespace tacodca::cli {
namespace {

class Text : public Command {
 public:
  std::string name() const override { return "text"; }
  std::string summary() const override {
    return "Show how a voice reads a text: its words, phones and tokens";
  }
  std::string example() const override { return R"(runs/voice --text "Dr. Hale paid $3.50.")"; }

  std::vector<Option> options() override {
    std::vector<Option> all = source_.options();
    all.push_back({"--guessed", &guessed_,
                   "List the words that no dictionary has, commonest first, as a lexicon to correct"});
    all.push_back(lexicon_option(lexicon_));
    all.push_back(model_argument(model_));
    return all;
  }

  Status run(const Common& common) override {
    const synth::Synthesizer synthesizer(model_, {.lexicon = lexicon_});
    const std::string raw = source_.read();
    const text::Document document = text::prepare_document(
        synthesizer.frontend(), raw,
        {source_.markup(), source_.name(), source_.speech_options(), synthesizer.speakers()});
    for (const std::string& warning : document.warnings) io::log("warning: {}\n", warning);
    if (!document.dropped.empty())
      io::log("warning: the voice lacks these symbols:\n{}\n", text::unknown_symbol_table(document.dropped));
    if (guessed_) return list_guessed(synthesizer.frontend(), document, common.json);
    std::vector<text::Pronunciation> words;
    std::string unmarked;
    bool lacks_stop = false;  // The voice is given a full stop there.
    std::vector<std::string> pieces;
    for (const text::Sentence& sentence : document.sentences) {
      if (sentence.piece.ids.empty()) continue;
      if (!pieces.empty()) unmarked += lacks_stop ? ". " : " ";
      unmarked += sentence.piece.raw;
      lacks_stop = synthesizer.frontend().settings().input != "phones" &&
                   text::is_word_character(text::to_utf32(sentence.piece.raw).back());
      pieces.push_back(sentence.piece.cleaned);
      std::ranges::move(text::pronounce_written_words(synthesizer.frontend(), sentence),
                        std::back_inserter(words));
    }
    text::Cleaned cleaned = synthesizer.frontend().clean(unmarked);
    text::fit_to_voice(synthesizer.frontend(), cleaned);
    const text::Encoded encoded = synthesizer.frontend().encode(cleaned.tokens);

    if (common.json) {
      Json rows = Json::array();
      for (const text::Pronunciation& word : words)
        rows.push_back({{"text", word.spelling}, {"ipa", word.ipa}, {"guessed", word.guessed}});
      print_json({{"raw", raw},
                  {"cleaned", cleaned.text},
                  {"tokens", cleaned.tokens},
                  {"ids", encoded.ids},
                  {"pieces", pieces},
                  {"words", rows}});
    } else {
      io::print("raw      {}\ncleaned  {}\ntokens   {}\nids      {}\n", raw, cleaned.text,
                fmt::join(cleaned.tokens, "|"), fmt::join(encoded.ids, " "));
      if (pieces.size() > 1) io::print("pieces   {}\n", fmt::join(pieces, "\n         "));
      std::erase_if(words, [](const text::Pronunciation& word) { return word.ipa.empty(); });
      for (const text::Pronunciation& word : words) {
        io::print("{:<8} {:<16} {}{}\n", &word == words.data() ? "words" : "", word.spelling, word.ipa,
                  word.guessed ? "  (guessed)" : "");
      }
    }
    return kSuccess;
  }

 private:
  static Status list_guessed(const text::Frontend& frontend, const text::Document& document, bool as_json) {
    if (!frontend.settings().uses_dictionary()) {
      throw io::InputError(fmt::format(
          R"(--guessed needs a voice that reads the English dictionary, such as builtin:en; this one has text.input = "{}")",
          frontend.settings().input));
    }
    Json rows = Json::array();
    for (const text::GuessedWord& word : text::guessed_words(frontend, document)) {
      rows.push_back({{"text", word.text}, {"ipa", word.ipa}, {"count", word.count}});
      if (!as_json) io::print("{}\t{} # {}\n", word.text, word.ipa, word.count);
    }
    if (as_json) print_json({{"guessed", rows}});
    return kSuccess;
  }

  TextSource source_;
  std::string model_;
  std::string lexicon_;
  bool guessed_ = false;
};

}  // namespace

Command& text_command() {
  static Text command;
  return command;
}

}  // namespace tacodca::cli
