#include "corpus/segment/segment.h"

#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"
#include "io/error.h"
#include "tacodca/synth.h"
#include "text/frontend.h"

namespace tacodca::cli {
namespace {

class SegmentRecording : public Command {
 public:
  std::string name() const override { return "segment"; }
  std::string summary() const override { return "Cut a long recording and its text into a corpus"; }
  std::string example() const override { return R"(chapter.mp3 book.txt -o clips)"; }

  std::vector<Option> options() override {
    return {
        {"AUDIO", &audio_, "A recording, or a folder of them"},
        {"TEXT", &text_, "What was read, as plain text or subtitles"},
        {"-o,--out", &folder_, "The corpus to write: a new or empty folder", "DIR", true},
        {"--language", &options_.language, "For reading numbers and abbreviations (default: auto)", "TAG"},
        {"--model", &model_, "Take the language from this voice", "MODEL"},
        encoding_option(options_.encoding),
        force_option(force_)};
  }

  void declare(io::Outputs& files) const override {
    files.reads(audio_);
    files.reads(text_);
    files.reads(model_);
    files.writes_folder(folder_, {"wavs", "metadata.csv", "segments.jsonl", "review.html"}, force_);
  }

  Status run(const Common& common) override {
    if (!force_) corpus::require_empty_folder(folder_);
    if (!model_.empty()) {
      if (options_.language != "auto") throw io::InputError("give --language or --model, not both");
      options_.language = synth::Synthesizer(model_).frontend().settings().language;
    }
    options_.threads = common.threads;
    const corpus::Segmentation result = corpus::find_segments(audio_, text_, options_);
    corpus::write_segments(result, folder_);
    common.outputs->commit();
    const std::string review = (std::filesystem::path(folder_) / "review.html").string();
    if (common.json) {
      print_json(as_json(result));
    } else {
      io::print("{}Hear the doubtful clips, and all that was left out, in {}.\n", corpus::describe(result),
                review);
      if (result.keeps_most()) io::print("Next:\n  tacodca init {} -o voice.toml\n", folder_);
    }
    if (result.keeps_most()) return kSuccess;
    io::log(
        "error: {}: under half of the sound was kept; {} plays the rest, which the text may lack or word "
        "otherwise, or which noise or music may cover\n",
        audio_, review);
    return kFailed;
  }

 private:
  static Json as_json(const corpus::Segmentation& result) {
    Json sounds = Json::array();
    for (const auto& [span, reason] : result.unused_sound)
      sounds.push_back(
          {{"audio", span.audio.string()}, {"start", span.start}, {"end", span.end}, {"reason", reason}});
    Json passages = Json::array();
    for (const auto& [line, words] : result.unused_text)
      passages.push_back({{"line", line}, {"text", words}});
    return {{"clips", result.segments.size()},
            {"sound_seconds", result.sound_seconds},
            {"kept_seconds", result.kept_seconds},
            {"unused_sound", sounds},
            {"unused_text", passages}};
  }

  std::string audio_;
  std::string text_;
  std::string folder_;
  std::string model_;
  bool force_ = false;
  corpus::SegmentOptions options_;
};

}  // namespace

Command& segment_command() {
  static SegmentRecording command;
  return command;
}

}  // namespace tacodca::cli
