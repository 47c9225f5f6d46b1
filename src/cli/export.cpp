#include <fmt/ranges.h>

#include "audio/wave.h"
#include "cli/command.h"
#include "cli/output.h"
#include "config/keys.h"
#include "config/load.h"
#include "eval/evaluator.h"
#include "io/console.h"
#include "io/error.h"
#include "io/file.h"
#include "onnx/export.h"
#include "synth/arrays.h"
#include "tasks/outcome.h"
#include "text/unicode.h"

namespace tacodca::cli {
namespace {

class Export : public Command {
 public:
  std::string name() const override { return "export"; }
  std::string summary() const override {
    return "Write a voice file, an ONNX voice for Piper, or teacher-forced mels";
  }
  std::string example() const override { return R"(runs/voice -o voice.safetensors)"; }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {
        model_argument(model_),
        {"-o,--out", &voice_,
         "Write the voice: X.safetensors for tacodca, or X.onnx for Piper and sherpa-onnx", "FILE"},
        {"--mel-only", &mel_only_, "Leave the vocoder out of X.onnx, which then gives mels and attention"},
        {"--mels", &folder_, "Write ID.npy and the trimmed ID.wav for every clip", "DIR"},
        force_option(force_),
        recipe_option(recipe_),
        set_option(overrides_)};
  }

  void declare(io::Outputs& files) const override {
    files.reads(model_);
    files.reads(recipe_);
    files.writes(voice_, ".safetensors .onnx");
    if (is_onnx()) {
      const onnx::VoiceFiles beside(voice_);
      files.writes(beside.config, ".json");
      if (!mel_only_) {
        for (const std::filesystem::path& list : {beside.tokens, beside.lexicon}) files.writes(list, ".txt");
      }
    }
    files.writes_folder(folder_, {"*.npy", "*.wav"}, force_);
  }

  Status run(const Common& common) override {
    if (voice_.empty() && folder_.empty())
      throw io::InputError("nothing to write; give -o X.safetensors, -o X.onnx or --mels DIR");
    if (mel_only_ && !is_onnx()) throw io::InputError("--mel-only is for a graph; give -o X.onnx");
    for (const std::string& setting : overrides_) {
      if (const std::string key = config::key_of_override(setting);
          folder_.empty() && config::describes_the_corpus(key))
        throw io::InputError("--set " + key +
                             ": a voice file holds no corpus; leave it out, or add --mels DIR");
    }
    const std::vector<std::string> written = write_voice();
    if (const std::string unfit = tasks::unfitness_of(model_); !unfit.empty())
      io::log("warning: this voice was judged not fit to use: {}\n", unfit);
    const std::size_t clips = folder_.empty() ? 0 : write_mels(common);
    common.outputs->commit();
    if (common.json) {
      print_json({{"voice", voice_.empty() ? Json() : Json(voice_)}, {"files", written}, {"clips", clips}});
      return kSuccess;
    }
    if (!voice_.empty()) io::print("wrote {}\n", fmt::join(written, ", "));
    if (!folder_.empty()) io::print("wrote {} clips to {}\n", clips, folder_);
    return kSuccess;
  }

 private:
  bool is_onnx() const { return text::lowercase(voice_).ends_with(".onnx"); }

  std::vector<std::string> write_voice() const {
    if (voice_.empty()) return {};
    if (is_onnx()) return onnx::export_voice(model_, onnx::VoiceFiles(voice_), mel_only_, overrides_);
    synth::export_voice(model_, voice_, overrides_);
    return {voice_};
  }

  std::size_t write_mels(const Common& common) const {
    const eval::Evaluator evaluator(model_, recipe_, overrides_, common.threads, common.device);
    evaluator.warn_of_unusable_rows();
    const std::filesystem::path folder = folder_;
    evaluator.teacher_force_corpus([&](const data::Utterance& clip, const eval::TeacherForced& forced) {
      synth::write_mel(folder / (clip.id + ".npy"), forced.mel);
      io::write_file_atomically(folder / (clip.id + ".wav"), audio::encode_wav(evaluator.recording_of(clip)),
                                /*durable=*/false);
    });
    return evaluator.corpus().utterances();
  }

  std::string model_;
  std::string voice_;
  std::string folder_;
  bool mel_only_ = false;
  bool force_ = false;
  std::string recipe_;
  std::vector<std::string> overrides_;
};

}  // namespace

Command& export_command() {
  static Export command;
  return command;
}

}  // namespace tacodca::cli
