#pragma once

// Text to speech with a trained voice. Link tacodca::synth. Bad input throws std::invalid_argument.
// Times are in seconds from the start of the text's sound, to the millisecond.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tacodca/audio.h"
#include "tacodca/text.h"

namespace tacodca::text {
class Frontend;
}

namespace tacodca::synth {

/// How a voice is loaded and run.
struct GenerateOptions {
  /// "fp32"; "bf16"; "int8", which has 8-bit weights in the decoder's LSTMs and elsewhere the CPU's fastest
  /// type; or "auto", which is FP32 but for those LSTMs in a voice with model.int8_decoder.
  std::string weights = "auto";
  double limit_frames_per_token = 0;  ///< The length limit. 0 follows the speaker's pace.
  std::int64_t band_tokens = 256;     ///< How many tokens of a long text attention sees at a time.
  std::string device = "cpu";         ///< Or "cuda:N".
  std::string vocoder;                ///< A name for load_vocoder(), in place of the voice's own vocoder.
  std::string lexicon;                ///< A file of pronunciations that overrule the voice's own.
};

struct SpeakOptions {
  text::SpeechOptions text;
  std::uint64_t seed = 1;        ///< Another seed gives another reading.
  double rate = 1;               ///< From 0.25 to 4; over 1 is faster. The pitch stays.
  std::string speaker;           ///< Who speaks, in a voice that has several speakers.
  double semitones = 0;          ///< From -12 to 12. It needs a vocoder that has a pitch of its own.
  double lead_in_seconds = 0.1;  ///< Silence before the first sound, for a device that is waking.
  bool sound = true;             ///< Without it nothing is vocoded, and there are no samples.
  bool timed = true;             ///< Without it words, cues and marks may be missing, which saves time.
  int batch_size = 32;           ///< Sentences decoded together. 1 gives the first sound soonest.
  double chunk_seconds = 24;     ///< A longer sentence comes in several chunks.
};

/// A word as it was written.
struct TimedWord {
  std::string text;
  double start = 0;
  double end = 0;
  long line = 1;  ///< Where its sentence begins.
};

/// A subtitle. Its text is plain, on one line or two.
struct Cue {
  std::string text;
  double start = 0;
  double end = 0;
};

/// When the speech reaches one of SSML's marks.
struct TimedMark {
  std::string name;
  double time = 0;
};

/// The attention that one decoder step pays to one token.
struct AttentionWeight {
  int step;
  int token;
  float value;
};

/// What the decoder did with one sentence, or one clause of a long sentence.
struct SpokenSentence {
  std::string text;     ///< As it was written, without markup.
  std::string cleaned;  ///< As it was read.
  long line = 1;
  std::vector<std::string> tokens;
  double start = 0;
  double end = 0;
  int frames = 0;                          ///< Without the silence before it.
  std::vector<AttentionWeight> attention;  ///< In order of steps. Weights under a millionth are left out.
  std::vector<float> stop_probabilities;   ///< One for each decoder step.
  bool stopped = true;                     ///< Otherwise it was cut off at the length limit.
  int skips = 0;                           ///< How often attention leapt over tokens.
  int repeats = 0;                         ///< How often it went back.
};

/// The next part of the speech. A sentence's first chunk begins with the silence before it, and its last
/// chunk brings its words, cues and attention.
struct Chunk {
  std::vector<float> samples;  ///< Within full scale. Inside a sentence they lag a little behind the mel.
  audio::Spectrogram mel;
  std::vector<TimedWord> words;
  std::vector<Cue> cues;
  std::vector<TimedMark> marks;
  std::optional<SpokenSentence> sentence;  ///< The sentence that ends in this chunk.
  bool last = false;                       ///< Whether a text that was given whole ends here.
};

/// All the chunks of one text, joined.
struct Spoken {
  audio::Wave sound;
  audio::Spectrogram spectrogram;
  std::vector<TimedWord> words;
  std::vector<SpokenSentence> sentences;
  std::vector<std::string> warnings;

  /// False if a sentence was cut off at the length limit.
  bool stopped() const;
  const audio::Spectrogram& mel() const { return spectrogram; }
  /// The sound is made with the speech, on LibTorch's threads, so the argument has no effect.
  const audio::Wave& wave(int /*threads*/ = 0) const { return sound; }
};

/// Turns log-mels into sound. Any number of threads may use one at once.
class Vocoder {
 public:
  /// Takes the next frames of one utterance, and returns the samples that have become final. After the last
  /// frames it has returned hop_size samples for each frame. It must not outlive its vocoder.
  using Stream = std::function<std::vector<float>(const audio::Spectrogram& more, bool last)>;
  struct StreamOptions {
    double semitones = 0;
    bool eager = false;  ///< Hold back as few frames as possible, at some cost in speed.
  };

  virtual ~Vocoder() = default;

  /// The mels that it was made for.
  virtual const audio::MelSettings& settings() const = 0;
  virtual Stream start(const StreamOptions& options) const = 0;
  /// Whether it can speak higher or lower with the same formants.
  virtual bool has_pitch() const { return false; }

  /// The sound of a whole mel.
  std::vector<float> operator()(const audio::Spectrogram& mel, double semitones = 0) const;
};

inline constexpr const char* kGriffinLim = "griffin-lim";

/// `name` is kGriffinLim, a converted HiFi-GAN, or a voice or run that has a vocoder. One that was made for
/// other mels than these is refused.
std::shared_ptr<const Vocoder> load_vocoder(const audio::MelSettings& settings, const std::string& name,
                                            const std::string& device = "cpu");

class Generator;

/// A loaded voice. Copies share it, and any number of threads may speak with it at once.
class Synthesizer {
 public:
  /// `model` is a voice file, a checkpoint, a run folder or "builtin:en".
  explicit Synthesizer(const std::filesystem::path& model, const GenerateOptions& options = {});

  /// Speaks plain text, all in memory. Narrator reads markup, and texts of any length.
  Spoken speak(std::string_view text, const SpeakOptions& options = {}) const;

  const audio::MelSettings& settings() const;
  /// The frames of one decoder step.
  int r() const;
  /// Empty unless the voice was trained with model.multi_speaker.
  std::vector<std::string> speakers() const;
  /// Who speaks when no speaker is named; empty if the voice has chosen none.
  const std::string& default_speaker() const;
  const Vocoder& vocoder() const;
  /// Whether it speaks through Griffin-Lim because the voice has no vocoder and none was named.
  bool lacks_vocoder() const;

  // These two serve the project's own front ends. Their types are not public.
  const text::Frontend& frontend() const;
  const Generator& generator() const;

 private:
  struct Loaded;
  std::shared_ptr<const Loaded> loaded_;
};

/// Reads texts aloud, chunk by chunk, and keeps nothing that it has given out. All the work is done in
/// next(). Texts are UTF-8.
class Narrator {
 public:
  explicit Narrator(Synthesizer synthesizer, SpeakOptions options = {});
  ~Narrator();
  Narrator(const Narrator&) = delete;
  Narrator& operator=(const Narrator&) = delete;

  /// Queues a whole text, which is checked before any of it is spoken. Each has its own lead-in and times.
  /// `name` stands for it in messages. Returns the number of its sentences.
  std::int64_t read(std::string_view text, text::Markup markup = text::Markup::kText,
                    const std::string& name = "text");

  struct Line {
    long number;
    std::string id;  ///< Empty unless the lines are `id|text`. It is fit to be a file's name.
  };
  /// Queues each line that has something to say as a text of its own, and returns those lines.
  std::vector<Line> read_lines(std::string_view lines, const std::string& name = "text");

  /// Queues more of a plain text that is still being written, cut anywhere. A word that the voice cannot say
  /// is refused only by the next() that follows the last chunk.
  void add(std::string_view more);
  /// Ends that text.
  void finish();
  /// The same, but next() asks `feed` whenever it needs more, until that returns nothing.
  void follow(std::function<std::optional<std::string>()> feed);

  /// Nothing once all that is queued has been given out.
  std::optional<Chunk> next();

  /// What has not been spoken as it was written, since the last call.
  std::vector<std::string> take_warnings();
  /// The tokens that are left of the text that next() is to speak, as a measure of the work to come.
  std::int64_t tokens_left() const;
  const Synthesizer& synthesizer() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The files to write of one text. An empty name is left out. Arrays are NumPy files of float32.
struct NarrationFiles {
  std::filesystem::path sound;      ///< In the format of its extension; "-" is WAV on stdout.
  std::filesystem::path subtitles;  ///< Readable cues: WebVTT for .vtt, and otherwise SRT.
  std::filesystem::path words;      ///< JSON with the times of the words and marks.
  std::filesystem::path word_srt;   ///< Subtitles with a cue for each word.
  std::filesystem::path mel;        ///< [bands, frames].
  std::filesystem::path attention;  ///< [decoder steps, tokens], with the sentences along the diagonal.
  std::filesystem::path stop;       ///< [decoder steps]: the stop token's probability.
  std::filesystem::path f0;         ///< [frames]: the sound's pitch in hertz, or 0 where it is not voiced.
  std::filesystem::path plot;       ///< A PNG of the first sentences' alignments and spectrograms.
};

/// Writes the narrator's next text as it is spoken, in memory that does not grow with it. Each file replaces
/// an old one only once it is whole. `on_chunk` sees every chunk.
void write_narration(const NarrationFiles& files, Narrator& narrator,
                     const std::function<void(const Chunk&)>& on_chunk = {});

/// Writes a model and its vocoder as one voice file, which has no optimiser and names no path. `overrides`
/// are as for --set; one that a trained voice cannot follow is refused.
void export_voice(const std::filesystem::path& model, const std::filesystem::path& out,
                  const std::vector<std::string>& overrides = {});

}  // namespace tacodca::synth

#ifdef TACODCA_INSTALLED_VOICES
namespace tacodca::io {
extern const char* installed_voices;
/// Tells the library where the installed package keeps builtin:en.
inline const char* const kInstalledVoices = installed_voices = TACODCA_INSTALLED_VOICES;
}  // namespace tacodca::io
#endif
