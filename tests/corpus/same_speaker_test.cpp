#include "corpus/same_speaker.h"

#include <fmt/format.h>

#include <array>

#include "audio/biquad.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

/// A synthetic speaker in one session.
struct VowelSpeaker {
  double pitch_hz = 200;
  double formant_scale = 1;  ///< Less for a longer vocal tract.
  float gain = 1;
  float tilt = 0;  ///< How much the microphone favours high frequencies.
  float noise = 0;

  /// Pulses through the formants of random vowels.
  audio::Wave say(std::uint64_t seed, double seconds = 2) const {
    constexpr int kRate = 16000;
    constexpr std::array<std::array<double, 3>, 5> kVowels = {
        {{850, 1300, 2800}, {550, 2200, 2950}, {320, 2700, 3300}, {560, 950, 2700}, {370, 1000, 2650}}};
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> near_one(0.93, 1.07);
    std::normal_distribution<float> hiss;
    audio::Wave wave{kRate, {}};
    for (double phase = 0, last = 0; wave.seconds() < seconds;) {
      std::vector<audio::Biquad> formants;
      for (const double hz : kVowels[random() % kVowels.size()])
        formants.emplace_back(0, 0, 1, hz * formant_scale * near_one(random), 6, kRate);
      const double step = pitch_hz * near_one(random) / kRate;
      for (int index = 0; index < kRate / 8; ++index, phase += step) {
        double sample = 0.02 * (phase - std::round(phase));
        for (audio::Biquad& formant : formants) sample = formant(sample);
        wave.samples.push_back(gain * static_cast<float>(sample - tilt * std::exchange(last, sample)) +
                               noise * hiss(random));
      }
    }
    return wave;
  }
};

void add_folder(const TestCorpus& corpus, const std::string& name, const VowelSpeaker& speaker,
                int clips = 5) {
  for (int clip = 0; clip < clips; ++clip) {
    const std::string stem = fmt::format("{}/{}", name, clip);
    corpus.write(stem + ".wav", speaker.say(io::hash_bytes(stem)));
    corpus.write(stem + ".txt", "Go on.");
  }
}

std::string objection_to(const TestCorpus& corpus) {
  try {
    require_same_speaker(read_corpus(corpus.recipe({"data.speakers=*"})), corpus.path());
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}

TEST(SameSpeaker, SessionsMayDifferInLevelMicrophoneNoiseAndALittleInPitch) {
  const TestCorpus corpus;
  add_folder(corpus, "monday", {}, 6);
  add_folder(corpus, "tuesday", {.pitch_hz = 208, .gain = 0.2F});
  EXPECT_EQ(objection_to(corpus), "");
  add_folder(corpus, "friday", {.tilt = 0.2F, .noise = 0.0002F});
  corpus.write("friday/0.wav", "This is no sound.");
  EXPECT_EQ(objection_to(corpus), "");
}

TEST(SameSpeaker, AnotherPersonIsNamedEvenAtTheSamePitch) {
  for (const double pitch_hz : {110, 200}) {
    const TestCorpus corpus;
    add_folder(corpus, "anna", {}, 6);
    add_folder(corpus, "anna again", {});
    add_folder(corpus, "bob", {.pitch_hz = pitch_hz, .formant_scale = 0.85});
    const std::string objection = objection_to(corpus);
    EXPECT_TRUE(contains(objection, R"("bob" (5 clips) may be another person than "anna" (6 clips))"));
    EXPECT_TRUE(contains(objection, R"(data.speakers = ["anna", "anna again"])"));
  }
}

TEST(SameSpeaker, AFewSecondsAreNotJudged) {
  const TestCorpus corpus;
  add_folder(corpus, "anna", {});
  add_folder(corpus, "bob", {.pitch_hz = 110, .formant_scale = 0.85}, 1);
  EXPECT_EQ(objection_to(corpus), "");
}

TEST(SameSpeaker, NamesInSubtitlesAreComparedByTheirOwnStretches) {
  const TestCorpus corpus;
  audio::Wave talk{16000, {}};
  Corpus listed{.speakers = {{"ANNA", 5}, {"BOB", 5}}};
  for (int turn = 0; turn < 10; ++turn) {
    const VowelSpeaker speaker = turn % 2 == 0 ? VowelSpeaker{} : VowelSpeaker{110, 0.85};
    std::ranges::copy(speaker.say(turn).samples, std::back_inserter(talk.samples));
    listed.rows.push_back({.speaker = listed.speakers[turn % 2].name,
                           .audio = corpus.path("talk.wav"),
                           .start_seconds = 2.0 * turn,
                           .end_seconds = 2.0 * turn + 2});
  }
  corpus.write("talk.wav", talk);
  EXPECT_TRUE(contains(error_of([&] { require_same_speaker(listed, "talk"); }), "another person"));
}

TEST(SameSpeaker, CheckAsksUntilTheRecipeSettlesItAndAStoredVoiceGoesOn) {
  const TestCorpus corpus;
  add_folder(corpus, "anna", {}, 6);
  add_folder(corpus, "bob", {.pitch_hz = 110, .formant_scale = 0.85});
  EXPECT_TRUE(contains(corpus.refusal(), R"(data.speakers = ["anna"])"));
  const auto clips_with = [&](const Strings& overrides, const text::Frontend* frontend = nullptr) {
    return corpus.check(overrides, {.frontend = frontend, .features = false}).utterances();
  };
  EXPECT_EQ(clips_with({"data.speakers=anna"}), 6);
  EXPECT_EQ(clips_with({"data.speakers=*"}), 11);
  EXPECT_EQ(clips_with({"model.multi_speaker=true"}), 11);
  const text::Frontend stored = corpus.check({"data.speakers=*"}, {.features = false}).dataset.frontend;
  EXPECT_EQ(clips_with({}, &stored), 11);
}

}  // namespace
}  // namespace tacodca::corpus
