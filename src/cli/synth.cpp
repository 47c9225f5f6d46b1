#include <fmt/format.h>

#include <cstring>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/synth_summary.h"
#include "cli/text_source.h"
#include "io/console.h"
#include "io/parallel.h"
#include "io/progress.h"
#include "synth/pictures.h"
#include "synth/timestamps.h"
#include "synth/wave_file.h"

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
         {"--speaker", &speaker_, "Whose voice, where the model has several", "NAME"},
         {"--words", &words_, "Write when each word is spoken", "X.json"},
         {"--srt", &subtitles_, "The same as subtitles", "X.srt"},
         {"--stream", &stream_, "Write raw 16-bit sound to stdout as the text comes in"},
         {"--each-line", &line_folder_, "Speak each line by itself, into LINE.wav and LINE.npy here", "DIR"},
         {"--rate", &rate_, "Speak so many times as fast (default: 1)", "X", false, {}, {0.25, 4}},
         {"--pitch",
          &semitones_,
          "Speak so much higher, or lower (default: 0)",
          "SEMITONES",
          false,
          {},
          {-synth::kMaxSemitones, synth::kMaxSemitones}},
         vocoder_option(vocoder_),
         weights_option(generate_.weights),
         {"--window,--band",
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

  std::vector<std::string> outputs() const override {
    return {wave_, mel_, plot_, words_, subtitles_, line_folder_.empty() ? "" : line_folder_ + "/000001.wav"};
  }

  Status run(const Common& common) override {
    check_outputs(common);
    generate_.device = common.device;
    const synth::Synthesizer synthesizer(model_, generate_);
    const synth::Vocoder vocoder =
        (vocoder_.empty() ? synthesizer.vocoder()
                          : synth::Vocoder(synthesizer.settings(), vocoder_, common.device))
            .transposed(semitones_);
    if (const std::string warning = synthesizer.frontend().espeak_warning(); !warning.empty())
      io::log("warning: {}\n", warning);
    synth::SpeakOptions options{source_.speech_options(), static_cast<std::uint64_t>(seed_),
                                /*show_progress=*/true, rate_};
    options.speaker = speaker_;
    if (!line_folder_.empty())
      return report(common, speak_lines(synthesizer, vocoder, options, common.threads));

    if (stream_)
      io::log("streaming signed 16-bit little-endian mono at {} Hz\n", synthesizer.settings().sample_rate);
    const synth::Spoken spoken = stream_ ? synthesizer.stream(source_.feed(), vocoder, play, options)
                                         : synthesizer.speak(source_.read(), options);
    warn_of_unknown(spoken.dropped);
    warn(spoken);
    if (!mel_.empty()) write_mel(mel_, spoken.mel());
    if (!plot_.empty()) synth::write_picture(plot_, spoken);
    if (!wave_.empty()) synth::write_wav(wave_, spoken, vocoder, common.threads, /*show_progress=*/true);
    if (!words_.empty())
      io::write_file_atomically(words_, synth::to_json(synth::time_words(synthesizer.frontend(), spoken)));
    if (!subtitles_.empty())
      io::write_file_atomically(subtitles_, synth::to_srt(synth::time_words(synthesizer.frontend(), spoken)));
    return report(common, SynthSummary().add(spoken));
  }

 private:
  bool writes_files() const { return !(wave_ + mel_ + plot_ + words_ + subtitles_).empty(); }

  void check_outputs(const Common& common) const {
    if (stream_ && common.json) throw io::InputError("--stream and --json both need stdout; leave one out");
    if (stream_ && isatty(STDOUT_FILENO) != 0)
      throw io::InputError("--stream writes raw sound; pipe it to a player or a file");
    if (!line_folder_.empty() && (stream_ || writes_files()))
      throw io::InputError("--each-line names its own files; leave out the other outputs");
  }

  static void play(std::span<const float> samples) {
    const std::string bytes = audio::encode_pcm(samples);
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
      throw std::runtime_error(std::string("stdout: cannot write: ") + std::strerror(errno));
  }

  /// A few hundred lines at a time, after all have been checked.
  SynthSummary speak_lines(const synth::Synthesizer& synthesizer, const synth::Vocoder& vocoder,
                           synth::SpeakOptions options, int threads) const {
    constexpr std::size_t kLinesAtOnce = 256;
    std::vector<text::Speech> lines =
        text::prepare_lines(synthesizer.frontend(), source_.read_lines(), options.text);
    std::vector<text::UnknownSymbol> unknown;
    for (const text::Speech& line : lines)
      text::merge_unknown(unknown, line.dropped, line.pieces.front().line);
    warn_of_unknown(unknown);
    options.show_progress = false;
    io::ProgressBar bar("speaking", std::ssize(lines));
    SynthSummary all;
    for (std::size_t first = 0; first < lines.size(); first += kLinesAtOnce) {
      const auto some = std::span(lines).subspan(first, std::min(kLinesAtOnce, lines.size() - first));
      const std::vector<synth::Spoken> spoken = synthesizer.speak_each({some.begin(), some.end()}, options);
      io::parallel_for(spoken.size(), vocoder.is_neural() ? 1 : threads, [&](std::size_t index) {
        const std::string stem =
            fmt::format("{}/{:06}", line_folder_, spoken[index].pieces.front().text.line);
        write_mel(stem + ".npy", spoken[index].mel());
        synth::write_wav(stem + ".wav", spoken[index], vocoder, 1);
      });
      for (const synth::Spoken& line : spoken) {
        warn(line);
        all.add_line(line);
      }
      bar.advance(std::ssize(some));
    }
    return all;
  }

  Status report(const Common& common, const SynthSummary& summary) const {
    if (common.json) {
      print_json(summary.to_json());
    } else {
      io::write_text(
          stream_ ? stderr : stdout,
          fmt::format("{} tokens, {} frames, {:.2f} s, r = {}{}\n", summary.tokens, summary.frames,
                      summary.seconds(), summary.r,
                      stream_ || writes_files() || !line_folder_.empty() ? "" : "; add -o X.wav to hear it"));
    }
    return summary.stopped ? kSuccess : kLengthLimit;
  }

  static void warn(const synth::Spoken& spoken) {
    for (const synth::SpokenPiece& piece : spoken.pieces) {
      if (piece.stopped) continue;
      io::log(
          "warning: the text at line {} did not stop, and was cut off after {} frames; "
          "the voice probably needs more training\n",
          piece.text.line, piece.mel.frames);
    }
  }

  TextSource source_;
  std::string model_;
  std::string speaker_;
  std::string wave_;
  std::string mel_;
  std::string plot_;
  std::string words_;
  std::string subtitles_;
  std::string line_folder_;
  bool stream_ = false;
  double rate_ = 1;
  double semitones_ = 0;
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
