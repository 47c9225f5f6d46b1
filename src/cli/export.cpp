#include <fmt/format.h>

#include "audio/wave.h"
#include "cli/command.h"
#include "cli/output.h"
#include "eval/evaluator.h"
#include "io/error.h"
#include "io/file.h"
#include "synth/synthesizer.h"

namespace tacodca::cli {
namespace {

class Export : public Command {
 public:
  std::string name() const override { return "export"; }
  std::string summary() const override {
    return "Write a voice file, or teacher-forced mels for tuning a vocoder";
  }
  std::string example() const override { return R"(runs/voice -o voice.safetensors)"; }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {model_argument(model_),
            {"-o,--out", &voice_, "Write the voice without the optimiser", "X.safetensors"},
            {"--mels", &folder_, "Write ID.npy and the trimmed ID.wav for every clip", "DIR"},
            recipe_option(recipe_),
            set_option(overrides_)};
  }

  Status run(const Common& common) override {
    if (voice_.empty() && folder_.empty())
      throw io::InputError("nothing to write; give -o X.safetensors or --mels DIR");
    if (!voice_.empty()) synth::export_voice(model_, voice_);
    const std::size_t clips = folder_.empty() ? 0 : write_mels(common.threads);
    if (common.json) {
      print_json({{"voice", voice_.empty() ? Json() : Json(voice_)}, {"clips", clips}});
      return kSuccess;
    }
    if (!voice_.empty()) fmt::print("wrote {}\n", voice_);
    if (!folder_.empty()) fmt::print("wrote {} clips to {}\n", clips, folder_);
    return kSuccess;
  }

 private:
  std::size_t write_mels(int threads) const {
    const eval::Examiner examiner(model_, recipe_, overrides_, threads);
    warn_of_unusable_rows(examiner.corpus().unusable_rows);
    const std::filesystem::path folder = folder_;
    for (const auto* clips : {&examiner.corpus().dataset.train, &examiner.corpus().dataset.held_out}) {
      for (const data::Utterance& clip : *clips) {
        if (std::error_code absent;
            std::filesystem::equivalent(clip.audio, folder / (clip.id + ".wav"), absent)) {
          throw io::InputError(folder, "the corpus's own recordings are here; give --mels a new folder");
        }
      }
    }
    examiner.follow_every_clip([&](const data::Utterance& clip, const eval::Forced& forced) {
      write_mel(folder / (clip.id + ".npy"), forced.mel);
      const audio::Wave wave{examiner.recipe().audio.mel.sample_rate,
                             examiner.corpus().dataset.samples(clip)};
      io::write_file_atomically(folder / (clip.id + ".wav"), audio::encode_wav(wave), /*durable=*/false);
    });
    return examiner.corpus().utterances();
  }

  std::string model_;
  std::string voice_;
  std::string folder_;
  std::string recipe_;
  std::vector<std::string> overrides_;
};

}  // namespace

Command& export_command() {
  static Export command;
  return command;
}

}  // namespace tacodca::cli
