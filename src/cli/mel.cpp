#include "audio/mel.h"

#include <fmt/format.h>

#include "audio/limiter.h"
#include "audio/pitch.h"
#include "audio/resample.h"
#include "cli/command.h"
#include "cli/output.h"
#include "config/load.h"
#include "io/console.h"
#include "io/error.h"
#include "io/npy.h"
#include "synth/arrays.h"
#include "synth/sound_file.h"
#include "synth/vocoder.h"

namespace tacodca::cli {
namespace {

class Mel : public Command {
 public:
  std::string name() const override { return "mel"; }
  std::string summary() const override { return "Write the log-mel spectrogram of an audio file, untrimmed"; }
  std::string example() const override { return R"(clip.wav -o clip.npy --preset hifigan)"; }

  std::vector<Option> options() override {
    const std::vector<std::string_view> presets = audio::mel_preset_names();
    return {{"AUDIO", &audio_, "A sound file or a video"},
            {"-o,--out", &mel_, "Write the spectrogram: float32, [bands, frames]", "X.npy"},
            {"--resynth", &resynthesis_, "Write the spectrogram turned back into sound", "X.wav"},
            {"--f0", &pitch_, "Write each frame's pitch in hertz, or 0 where it is not voiced", "X.npy"},
            {"--preset",
             &preset_,
             "The mel settings (default: those of the vocoder, or tacotron2)",
             "NAME",
             false,
             {presets.begin(), presets.end()}},
            vocoder_option(vocoder_),
            set_option(overrides_)};
  }

  void declare(io::Outputs& files) const override {
    files.reads(audio_);
    if (vocoder_ != synth::kGriffinLim) files.reads(vocoder_);
    files.writes(mel_, ".npy");
    files.writes(resynthesis_, io::kSoundExtensions);
    files.writes(pitch_, ".npy");
  }

  Status run(const Common& common) override {
    if (mel_.empty() && resynthesis_.empty() && pitch_.empty())
      throw io::InputError("nothing to write; give -o X.npy, --resynth X.wav or --f0 X.npy");
    const audio::MelSettings settings = chosen_settings();
    const auto vocoder = synth::load_vocoder(settings, vocoder_, common.device);
    audio::Wave wave = audio::read_audio(audio_);
    if (wave.sample_rate < settings.sample_rate) {
      io::log("warning: {}: upsampled from {} to {} Hz, which adds no detail\n", audio_, wave.sample_rate,
              settings.sample_rate);
    }
    wave = audio::resample(std::move(wave), settings.sample_rate);
    audio::Spectrogram mel = audio::MelExtractor(settings)(wave.samples);
    if (vocoder->has_pitch() && !resynthesis_.empty())
      mel.pitch = audio::track_pitch(wave).by_frame(mel.frames, settings);

    if (!mel_.empty()) synth::write_mel(mel_, mel);
    if (!pitch_.empty())
      io::write_npy(pitch_, synth::pitch_of_frames(std::move(wave), mel.frames, settings), {mel.frames});
    if (!resynthesis_.empty()) {
      if (vocoder_ == synth::kGriffinLim)
        io::log("notice: the sound is made by Griffin-Lim; --vocoder names another\n");
      synth::write_sound(resynthesis_, settings.sample_rate,
                         [&](const synth::SoundSink& sink) { sink(audio::limit_peaks((*vocoder)(mel))); });
    }
    common.outputs->commit();
    if (common.json) {
      print_json({{"bands", mel.bands}, {"frames", mel.frames}, {"sample_rate", settings.sample_rate}});
    } else {
      io::write_text(synth::is_standard_output(resynthesis_) ? stderr : stdout,
                     fmt::format("{} bands, {} frames\n", mel.bands, mel.frames));
    }
    return kSuccess;
  }

 private:
  audio::MelSettings chosen_settings() const {
    if (preset_.empty() && overrides_.empty() && vocoder_ != synth::kGriffinLim)
      return synth::load_vocoder_file(vocoder_)->settings();
    const std::string recipe =
        fmt::format("data.path = \"none\"\naudio.preset = \"{}\"", preset_.empty() ? "tacotron2" : preset_);
    return config::parse_recipe(recipe, "--preset", overrides_).audio.mel;
  }

  std::string audio_;
  std::string mel_;
  std::string resynthesis_;
  std::string pitch_;
  std::string preset_;
  std::string vocoder_ = synth::kGriffinLim;
  std::vector<std::string> overrides_;
};

}  // namespace

Command& mel_command() {
  static Mel command;
  return command;
}

}  // namespace tacodca::cli
