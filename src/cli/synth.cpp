#include <fmt/format.h>

#include "audio/limiter.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/synth_summary.h"
#include "cli/text_source.h"
#include "io/console.h"
#include "io/parallel.h"
#include "io/progress.h"
#include "synth/griffin_lim_notice.h"
#include "synth/narration_files.h"
#include "synth/pictures.h"
#include "synth/sound_file.h"
#include "synth/wave_file.h"

namespace tacodca::cli {
namespace {

class Synth : public Command {
 public:
  std::string name() const override { return "synth"; }
  std::string summary() const override {
    return "Turn text, Markdown or SSML into sound, subtitles, a spectrogram and a picture";
  }
  std::string example() const override {
    return R"(runs/voice --text "Good morning." -o hello.wav --plot hello.png)";
  }

  std::vector<Option> options() override {
    std::vector<Option> all = source_.options();
    all.insert(
        all.end(),
        {model_argument(model_),
         {"-o,--out", &wave_, "Write the sound: .wav, .flac, .ogg, .opus or .mp3; - is WAV on stdout",
          "X.wav"},
         {"--mel", &mel_, "Write the log-mel spectrogram, [bands, frames]", "X.npy"},
         {"--plot", &plot_, "Draw the alignment and the spectrogram", "X.png"},
         {"--seed", &seed_, "Another seed gives another reading (default: 1)", "N"},
         {"--speaker", &speaker_, "Whose voice, where the model has several", "NAME"},
         {"--words", &words_, "Write when each word is spoken", "X.json"},
         {"--srt", &word_srt_, "The same as subtitles, with a cue for each word", "X.srt"},
         {"--subtitles", &subtitles_, "Write subtitles in readable cues: .srt or .vtt", "X.srt"},
         {"--stream", &stream_, "Write raw 16-bit sound to stdout as the text comes in"},
         {"--each-line", &line_folder_, "Speak each line by itself, into LINE.wav and LINE.npy here", "DIR"},
         force_option(force_),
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

  void declare(io::Outputs& files) const override {
    files.reads(source_.file());
    files.reads(model_);
    if (vocoder_ != synth::kGriffinLim) files.reads(vocoder_);
    narration_files().declare(files);
    files.writes(mel_, ".npy");
    files.writes(plot_, ".png");
    const std::string line = "[0-9][0-9][0-9][0-9][0-9][0-9]*";
    files.writes_folder(line_folder_, {line + ".wav", line + ".npy"}, force_);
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
    if (vocoder_.empty() && !vocoder.is_neural() && (stream_ || !(wave_ + line_folder_).empty()))
      io::log("notice: {}\n", synth::kGriffinLimNotice);
    synth::SpeakOptions options{source_.speech_options(), static_cast<std::uint64_t>(seed_),
                                /*show_progress=*/!stream_, rate_};
    options.speaker = speaker_;
    if (!line_folder_.empty())
      return report(common, speak_lines(synthesizer, vocoder, options, common.threads));

    synth::Narrator narrator(synthesizer, vocoder,
                             {options, semitones_, narration_files().needs_times(), common.threads});
    SynthSummary summary;
    const auto speak = [&](const synth::SoundSink& stream) {
      summary = narrate(synthesizer, narrator, options, stream);
    };
    if (stream_ && synth::is_standard_output(wave_)) {
      synth::write_sound(wave_, synthesizer.settings().sample_rate, synth::Holding::kNone, speak);
    } else {
      if (stream_)
        io::log("streaming signed 16-bit little-endian mono at {} Hz\n", synthesizer.settings().sample_rate);
      speak([](std::span<const float> samples) {
        synth::write_standard_output(audio::encode_pcm(audio::limit_peaks({samples.begin(), samples.end()})));
      });
    }
    return report(common, summary);
  }

 private:
  bool writes_files() const { return !(wave_ + mel_ + plot_ + words_ + word_srt_ + subtitles_).empty(); }
  bool sound_takes_stdout() const { return stream_ || synth::is_standard_output(wave_); }

  synth::NarrationFiles narration_files() const {
    return {stream_ && synth::is_standard_output(wave_) ? "" : wave_, subtitles_, words_, word_srt_};
  }

  void check_outputs(const Common& common) const {
    const std::string taker = stream_ ? "--stream" : "-o " + wave_;
    if (sound_takes_stdout() && common.json)
      throw io::InputError(taker + " and --json both need stdout; leave one out");
    if (sound_takes_stdout() && isatty(STDOUT_FILENO) != 0)
      throw io::InputError(taker + " writes sound to stdout; pipe it to a player or a file");
    if (!line_folder_.empty() && (stream_ || writes_files()))
      throw io::InputError("--each-line names its own files; leave out the other outputs");
    if (!line_folder_.empty() && source_.markup() != text::Markup::kText)
      throw io::InputError("--each-line reads plain text only; give --format text, or leave it out");
  }

  /// `stream` is given the sound as well, with --stream.
  SynthSummary narrate(const synth::Synthesizer& synthesizer, synth::Narrator& narrator,
                       const synth::SpeakOptions& options, const synth::SoundSink& stream) const {
    // Markup must be read to its end first.
    std::optional<text::Document> document;
    if (!stream_ || source_.markup() != text::Markup::kText) {
      document = narrator.read(source_.read(), source_.markup(), source_.name());
      warn_of(*document);
    }
    SynthSummary summary = SynthSummary().add(narrator.form());
    synth::Spoken pictured = narrator.form();
    audio::Spectrogram mel;
    const auto source = [&](const synth::PassageSink& write) {
      const auto take = [&](std::span<const synth::Passage> passages) {
        if (stream_ && document) narrator.play(passages, stream);
        write(passages);
        if (!mel_.empty()) mel.append(narrator.mel_of(passages));
        for (const synth::Passage& passage : passages) {
          warn(passage.piece);
          summary.add(passage.piece);
          summary.frames += passage.silence_frames;
          if (!plot_.empty() && pictured.pieces.size() < synth::kPicturedPieces &&
              passage.piece.mel.frames > 0)
            pictured.pieces.push_back(passage.piece);
        }
      };
      if (document) {
        stream_ ? narrator.narrate(*document, take, 1) : narrator.narrate(*document, take);
        return;
      }
      synth::Spoken spoken = synthesizer.stream(source_.feed(), narrator.vocoder(), stream, options);
      warn_of_unknown(spoken.dropped);
      take(narrator.take(std::move(spoken)));
    };
    synth::write_narration(narration_files(), narrator, source, document ? &*document : nullptr);
    if (!mel_.empty()) write_mel(mel_, mel);
    if (!plot_.empty()) synth::write_picture(plot_, pictured, summary.pieces);
    return summary;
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
        std::ranges::for_each(line.pieces, warn);
        all.add_line(line);
      }
      bar.advance(std::ssize(some));
    }
    return all;
  }

  Status report(const Common& common, const SynthSummary& summary) const {
    common.outputs->commit();
    if (common.json) {
      print_json(summary.to_json());
    } else {
      io::write_text(
          sound_takes_stdout() ? stderr : stdout,
          fmt::format("{} tokens, {} frames, {:.2f} s, r = {}{}\n", summary.tokens, summary.frames,
                      summary.seconds(), summary.r,
                      stream_ || writes_files() || !line_folder_.empty() ? "" : "; add -o X.wav to hear it"));
    }
    return summary.stopped ? kSuccess : kLengthLimit;
  }

  static void warn(const synth::SpokenPiece& piece) {
    if (piece.stopped) return;
    io::log(
        "warning: the text at line {} did not stop, and was cut off after {} frames; "
        "the voice probably needs more training\n",
        piece.text.line, piece.mel.frames);
  }

  TextSource source_;
  std::string model_;
  std::string speaker_;
  std::string wave_;
  std::string mel_;
  std::string plot_;
  std::string words_;
  std::string word_srt_;
  std::string subtitles_;
  std::string line_folder_;
  bool force_ = false;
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
