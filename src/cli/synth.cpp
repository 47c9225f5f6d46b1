#include <fmt/format.h>

#include "audio/wave.h"
#include "cli/command.h"
#include "cli/line_files.h"
#include "cli/synth_summary.h"
#include "cli/text_source.h"
#include "io/console.h"
#include "io/progress.h"
#include "synth/arrays.h"
#include "synth/narration_files.h"
#include "synth/sound_file.h"
#include "synth/vocoder.h"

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
         {"--attention", &attention_, "Write the attention, [decoder steps, tokens]", "X.npy"},
         {"--stop", &stop_, "Write the stop token's probability at each decoder step", "X.npy"},
         {"--f0", &f0_, "Write each frame's pitch in hertz, or 0 where it is not voiced", "X.npy"},
         {"--plot", &plot_, "Draw the alignment and the spectrogram", "X.png"},
         {"--seed", &seed_, "Another seed gives another reading (default: 1)", "N"},
         {"--speaker", &speak_.speaker, "Whose voice, where the model has several", "NAME"},
         {"--words", &words_, "Write when each word is spoken", "X.json"},
         {"--srt", &word_srt_, "The same as subtitles, with a cue for each word", "X.srt"},
         {"--subtitles", &subtitles_, "Write subtitles in readable cues: .srt or .vtt", "X.srt"},
         {"--stream", &stream_, "Write raw 16-bit sound to stdout as the text comes in"},
         {"--each-line", &line_folder_,
          "Speak each line by itself, into files here that are named by its number, or by the id of id|text",
          "DIR"},
         {"--kinds", &kinds_, "Which files --each-line writes (default: wav,mel): " + LineFiles::all_kinds(),
          "KIND,..."},
         force_option(force_),
         {"--rate", &speak_.rate, "Speak so many times as fast (default: 1)", "X", false, {}, {0.25, 4}},
         {"--pitch",
          &speak_.semitones,
          "Speak so much higher, or lower (default: 0)",
          "SEMITONES",
          false,
          {},
          {-synth::kMaxSemitones, synth::kMaxSemitones}},
         {"--lead-in",
          &lead_in_,
          "Silence before the first sound (default: 0.1, or 0 for arrays alone)",
          "SECONDS",
          false,
          {},
          {0, 10}},
         vocoder_option(generate_.vocoder),
         lexicon_option(generate_.lexicon),
         weights_option(generate_.weights),
         {"--window",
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
    files.reads(generate_.lexicon);
    if (generate_.vocoder != synth::kGriffinLim) files.reads(generate_.vocoder);
    synth::declare_files(files, named_files());
  }

  Status run(const Common& common) override {
    check_outputs(common);
    const LineFiles line_files(kinds_.empty() ? "wav,mel" : kinds_);
    generate_.device = common.device;
    const synth::Synthesizer synthesizer(model_, generate_);
    const synth::SpeakOptions options =
        speak_options(line_folder_.empty() ? named_files() : line_files.of(line_folder_, "any"));
    synth::Narrator narrator(synthesizer, options);
    if (const std::string warning = synthesizer.frontend().espeak_warning(); !warning.empty())
      io::log("warning: {}\n", warning);
    if (options.sound && synthesizer.lacks_vocoder()) io::log("notice: {}\n", synth::kGriffinLimNotice);

    summary_ = {synthesizer.r(), synthesizer.settings()};
    Json lines;
    if (!line_folder_.empty()) {
      lines = write_lines(narrator, line_files, *common.outputs);
    } else if (stream_) {
      write_stream(narrator);
    } else {
      write_text(narrator);
    }
    log_warnings(narrator);
    common.outputs->commit();
    report(common, lines);
    return summary_.stopped ? kSuccess : kLengthLimit;
  }

 private:
  synth::NarrationFiles named_files() const {
    return {wave_, subtitles_, words_, word_srt_, mel_, attention_, stop_, f0_, plot_};
  }
  bool names_files() const {
    return !(wave_ + subtitles_ + words_ + word_srt_ + mel_ + attention_ + stop_ + f0_ + plot_).empty();
  }
  bool sound_takes_stdout() const { return stream_ || synth::is_standard_output(wave_); }

  void check_outputs(const Common& common) const {
    const std::string taker = stream_ ? "--stream" : "-o " + wave_;
    if (sound_takes_stdout() && common.json)
      throw io::InputError(taker + " and --json both need stdout; leave one out");
    if (sound_takes_stdout() && isatty(STDOUT_FILENO) != 0)
      throw io::InputError(taker + " writes sound to stdout; pipe it to a player or a file");
    if (line_folder_.empty() && !kinds_.empty())
      throw io::InputError("--kinds chooses the files of --each-line; add that, or name each file");
    if (!line_folder_.empty() && (stream_ || names_files()))
      throw io::InputError(
          "--each-line names its own files; choose among them with --kinds, as in --kinds mel,plot");
    if (!line_folder_.empty() && source_.markup() != text::Markup::kText)
      throw io::InputError("--each-line reads plain text only; give --format text, or leave it out");
  }

  synth::SpeakOptions speak_options(const synth::NarrationFiles& files) const {
    synth::SpeakOptions options = speak_;
    options.text = source_.speech_options();
    options.seed = static_cast<std::uint64_t>(seed_);
    synth::spare_work(options, files);
    if (stream_) {
      options.sound = true;
      options.batch_size = 1;
      options.chunk_seconds = 3.5;  // The vocoder's first block, with the context that it needs.
    }
    // With no lead-in, a sentence's decoder step k makes the frames from k * r.
    const bool arrays_alone =
        !stream_ && files.sound.empty() && !options.timed && (names_files() || !line_folder_.empty());
    if (lead_in_ >= 0 || arrays_alone) options.lead_in_seconds = std::max(0.0, lead_in_);
    return options;
  }

  static void log_warnings(synth::Narrator& narrator, io::ProgressBar* bar = nullptr) {
    for (const std::string& warning : narrator.take_warnings())
      bar != nullptr ? bar->print_line("warning: " + warning) : io::log("warning: {}\n", warning);
  }

  void write_text(synth::Narrator& narrator) {
    const std::int64_t sentences = narrator.read(source_.read(), source_.markup(), source_.name());
    log_warnings(narrator);
    io::ProgressBar bar("speaking", sentences);
    synth::write_narration(named_files(), narrator, [&](const synth::Chunk& chunk) {
      summary_.add(chunk);
      log_warnings(narrator, &bar);
      bar.update(summary_.pieces, io::format_duration(summary_.seconds()) + " of speech");
    });
  }

  void write_stream(synth::Narrator& narrator) {
    // Markup, and a text in one pass, must be read to the end first.
    if (source_.markup() == text::Markup::kText && source_.speech_options().split) {
      narrator.follow(source_.feed());
    } else {
      narrator.read(source_.read(), source_.markup(), source_.name());
    }
    const bool has_header = synth::is_standard_output(wave_);
    synth::NarrationFiles files = named_files();
    if (has_header) files.sound.clear();
    const auto speak = [&](const synth::SoundSink& play) {
      synth::write_narration(files, narrator, [&](const synth::Chunk& chunk) {
        play(chunk.samples);
        summary_.add(chunk);
        log_warnings(narrator);
      });
    };
    if (has_header)
      return synth::write_sound(wave_, summary_.settings.sample_rate, speak, /*buffer_seconds=*/0);
    io::log("streaming signed 16-bit little-endian mono at {} Hz\n", summary_.settings.sample_rate);
    speak([](std::span<const float> samples) { synth::write_standard_output(audio::encode_pcm(samples)); });
  }

  /// Returns each line's summary.
  Json write_lines(synth::Narrator& narrator, const LineFiles& files, io::Outputs& outputs) {
    const std::vector<synth::Narrator::Line> lines =
        narrator.read_lines(source_.read_lines(), source_.name());
    const bool has_ids = !lines.front().id.empty();
    outputs.writes_folder(line_folder_, files.patterns(has_ids ? "*" : "[0-9][0-9][0-9][0-9][0-9][0-9]*"),
                          force_);
    outputs.begin();
    synth::write_mel_settings(std::filesystem::path(line_folder_) / LineFiles::kMelSettings,
                              summary_.settings, summary_.r);
    io::ProgressBar bar("speaking", std::ssize(lines));
    Json summaries;
    for (const auto& [number, id] : lines) {
      log_warnings(narrator, &bar);
      SynthSummary line{summary_.r, summary_.settings};
      synth::write_narration(files.of(line_folder_, has_ids ? id : fmt::format("{:06}", number)), narrator,
                             [&](const synth::Chunk& chunk) {
                               line.add(chunk);
                               summary_.add(chunk);
                             });
      summaries.push_back(line.to_json());
      summaries.back()["line"] = number;
      if (has_ids) summaries.back()["id"] = id;
      bar.advance();
    }
    return summaries;
  }

  void report(const Common& common, const Json& lines) const {
    if (common.json) {
      Json json = summary_.to_json();
      if (!lines.empty()) json["lines"] = lines;
      return print_json(json);
    }
    io::write_text(
        sound_takes_stdout() ? stderr : stdout,
        fmt::format("{} tokens, {} frames, {:.2f} s, r = {}{}\n", summary_.tokens, summary_.frames,
                    summary_.seconds(), summary_.r,
                    stream_ || names_files() || !line_folder_.empty() ? "" : "; add -o X.wav to hear it"));
  }

  TextSource source_;
  std::string model_;
  std::string wave_;
  std::string mel_;
  std::string attention_;
  std::string stop_;
  std::string f0_;
  std::string plot_;
  std::string words_;
  std::string word_srt_;
  std::string subtitles_;
  std::string line_folder_;
  std::string kinds_;
  bool force_ = false;
  bool stream_ = false;
  double lead_in_ = -1;  // Negative unless it was given.
  std::int64_t seed_ = 1;
  synth::GenerateOptions generate_;
  synth::SpeakOptions speak_;
  SynthSummary summary_;
};

}  // namespace

Command& synth_command() {
  static Synth command;
  return command;
}

}  // namespace tacodca::cli
