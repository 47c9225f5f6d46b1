#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/text_source.h"
#include "synth/synthesizer.h"
#include "text/nearest.h"

namespace tacodca::cli {
namespace {

class Text : public Command {
 public:
  std::string name() const override { return "text"; }
  std::string summary() const override { return "Show how a voice cleans and encodes a text"; }
  std::string example() const override { return R"(runs/voice --text "Dr. Hale paid $3.50.")"; }

  std::vector<Option> options() override {
    std::vector<Option> all = source_.options();
    all.push_back(model_argument(model_));
    return all;
  }

  Status run(const Common& common) override {
    const synth::Synthesizer synthesizer(model_);
    const std::string raw = source_.read();
    const text::Document document = text::prepare_document(
        synthesizer.frontend(), raw,
        {source_.markup(), source_.name(), source_.speech_options(), synthesizer.speakers()});
    warn_of(document);
    std::string unmarked;
    std::vector<std::string> pieces;
    for (const text::Sentence& sentence : document.sentences) {
      if (sentence.piece.ids.empty()) continue;
      unmarked += (pieces.empty() ? "" : " ") + sentence.piece.raw;
      pieces.push_back(sentence.piece.cleaned);
    }
    text::Cleaned cleaned =
        synthesizer.frontend().clean(source_.markup() == text::Markup::kText ? raw : unmarked);
    text::fit_to_voice(synthesizer.frontend(), cleaned);
    const text::Encoded encoded = synthesizer.frontend().encode(cleaned.tokens);

    if (common.json) {
      print_json({{"raw", raw},
                  {"cleaned", cleaned.text},
                  {"tokens", cleaned.tokens},
                  {"ids", encoded.ids},
                  {"pieces", pieces}});
    } else {
      io::print("raw      {}\ncleaned  {}\ntokens   {}\nids      {}\n", raw, cleaned.text,
                fmt::join(cleaned.tokens, "|"), fmt::join(encoded.ids, " "));
      if (pieces.size() > 1) io::print("pieces   {}\n", fmt::join(pieces, "\n         "));
    }
    return kSuccess;
  }

 private:
  TextSource source_;
  std::string model_;
};

}  // namespace

Command& text_command() {
  static Text command;
  return command;
}

}  // namespace tacodca::cli
