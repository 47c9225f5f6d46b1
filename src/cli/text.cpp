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
    text::Cleaned cleaned = synthesizer.frontend().clean(raw);
    text::fit_to_voice(synthesizer.frontend(), cleaned);
    const text::Encoded encoded = synthesizer.frontend().encode(cleaned.tokens);
    const text::Speech speech = text::prepare_speech(synthesizer.frontend(), raw, source_.speech_options());
    warn_of_unknown(speech.dropped);
    std::vector<std::string> pieces;
    pieces.reserve(speech.pieces.size());
    for (const text::SpeechPiece& piece : speech.pieces) pieces.push_back(piece.cleaned);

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
