#include <fmt/format.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/text_source.h"
#include "synth/pictures.h"
#include "synth/speaker.h"

namespace tacodca::cli {
namespace {

class Synth : public Command {
 public:
  std::string name() const override { return "synth"; }
  std::string summary() const override {
    return "Turn text into a spectrogram, sound and an alignment picture";
  }
  std::string example() const override {
    return R"(runs/voice --text "Good morning." -o hello.wav --plot hello.png)";
  }

  std::vector<Option> options() override {
    std::vector<Option> all = source_.options();
    all.insert(
        all.end(),
        {model_argument(model_),
         {"-o,--out", &wave_, "Write the sound", "X.wav"},
         {"--mel", &mel_, "Write the log-mel spectrogram, [bands, frames]", "X.npy"},
         {"--plot", &plot_, "Draw the alignment and the spectrogram", "X.png"},
         {"--seed", &seed_, "Another seed gives another reading (default: 1)", "N"},
         {"--vocoder", &vocoder_, "What turns the spectrogram into sound", "NAME", false, {"griffin-lim"}},
         weights_option(generate_.weights),
         {"--band",
          &generate_.band_tokens,
          "Tokens of a long text that attention sees at a time (default: 256)",
          "N",
          false,
          {},
          {64, 1e9}},
         {"--max-frames-per-token",
          &generate_.limit_frames_per_token,
          "The length limit (default: from the pace of the voice)",
          "N",
          false,
          {},
          {0.1, 1000}}});
    return all;
  }

  Status run(const Common& common) override {
    const synth::Speaker speaker(model_, generate_);
    const synth::Spoken spoken =
        speaker.speak(source_.read(),
                      {source_.speech_options(), static_cast<std::uint64_t>(seed_), /*show_progress=*/true});
    warn(speaker, spoken);

    const audio::Spectrogram mel = spoken.mel();
    if (!mel_.empty()) write_mel(mel_, mel);
    if (!plot_.empty()) synth::write_picture(plot_, spoken);
    if (!wave_.empty()) io::write_file_atomically(wave_, audio::encode_wav(spoken.wave(common.threads)));

    const double seconds = mel.frames / spoken.settings.frames_per_second();
    const char* stop_reason = spoken.stopped() ? "stop" : "limit";
    if (common.json) {
      print_json({{"tokens", spoken.tokens()},
                  {"frames", mel.frames},
                  {"r", spoken.r},
                  {"stop_reason", stop_reason},
                  {"seconds", seconds},
                  {"sample_rate", spoken.settings.sample_rate},
                  {"pieces", spoken.pieces.size()}});
    } else {
      fmt::print("{} tokens, {} frames, {:.2f} s, r = {}{}\n", spoken.tokens(), mel.frames, seconds, spoken.r,
                 wave_.empty() && mel_.empty() && plot_.empty() ? "; add -o X.wav to hear it" : "");
    }
    return spoken.stopped() ? kSuccess : kLengthLimit;
  }

 private:
  static void warn(const synth::Speaker& speaker, const synth::Spoken& spoken) {
    if (const std::string warning = speaker.frontend().espeak_warning(); !warning.empty()) {
      fmt::print(stderr, "warning: {}\n", warning);
    }
    if (!spoken.dropped.empty()) {
      fmt::print(stderr, "warning: symbols were left out:\n{}\n", text::unknown_symbol_table(spoken.dropped));
    }
    for (const synth::SpokenPiece& piece : spoken.pieces) {
      if (piece.stopped) continue;
      fmt::print(stderr,
                 "warning: the text at line {} did not stop, and was cut off after {} frames; "
                 "the voice probably needs more training\n",
                 piece.text.line, piece.mel.frames);
    }
  }

  TextSource source_;
  std::string model_;
  std::string wave_;
  std::string mel_;
  std::string plot_;
  std::string vocoder_;
  std::int64_t seed_ = 1;
  synth::GenerateOptions generate_;
};

}  // namespace

Command& synth_command() {
  static Synth command;
  return command;
}

}  // namespace tacodca::cli
