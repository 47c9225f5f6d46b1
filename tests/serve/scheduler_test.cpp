#include "synth/scheduler.h"

#include <gtest/gtest.h>

#include <list>
#include <semaphore>
#include <thread>

namespace tacodca::synth {
namespace {

const Synthesizer& stored_voice() {
  static const Synthesizer synthesizer(TACODCA_SOURCE_DIR "/tests/cli/stored/version1/voice.safetensors");
  return synthesizer;
}

using Sentences = std::vector<text::Sentence>;

/// So many sentences, each of other phones.
std::string text_of_phones(int count, int first = 0) {
  std::string phones;
  for (int index = first; index < first + count; ++index) {
    phones += "\n\npau";
    for (int place = 0; place < 3 + index % 7; ++place)
      phones += {' ', static_cast<char>('a' + (index + place * place) % 12)};
  }
  return phones;
}

Sentences sentences_of_phones(int count, int first = 0) {
  return text::prepare_document(stored_voice().frontend(), text_of_phones(count, first)).sentences;
}

struct Heard {
  std::vector<float> samples;
  audio::Spectrogram mel;
  std::vector<SpokenSentence> pieces;
  bool ended = false;
};

class Hearer {
 public:
  Hearer(Scheduler& scheduler, Sentences sentences, const SpeakOptions& options = {})
      : stream_(scheduler, stored_voice(), options, [this] { ready_.release(); }) {
    stream_.say(std::move(sentences));
    stream_.close();
  }

  const Heard& hear_more() {
    if (!ready_.try_acquire_for(std::chrono::minutes(2))) throw std::runtime_error("no sound comes");
    const auto [chunks, ended] = stream_.take();
    for (const Chunk& chunk : chunks) {
      heard_.samples.insert(heard_.samples.end(), chunk.samples.begin(), chunk.samples.end());
      heard_.mel.append(chunk.mel);
      if (chunk.sentence) heard_.pieces.push_back(*chunk.sentence);
    }
    heard_.ended = ended;
    return heard_;
  }
  const Heard& hear_all() {
    while (!heard_.ended) hear_more();
    return heard_;
  }

 private:
  std::counting_semaphore<> ready_{0};
  ScheduledStream stream_;
  Heard heard_;
};

TEST(Scheduler, MakesTheMelsAndPausesThatSpeakMakes) {
  Scheduler scheduler(2);
  for (const double rate : {1.0, 0.25, 1.7, 4.0}) {
    const SpeakOptions options{.seed = 7, .rate = rate};
    const Spoken spoken = stored_voice().speak(text_of_phones(4), options);
    const Heard heard = Hearer(scheduler, sentences_of_phones(4), options).hear_all();
    ASSERT_EQ(heard.pieces.size(), 4);
    EXPECT_EQ(heard.mel.values, spoken.mel().values) << rate;
    for (std::size_t index = 0; index < 4; ++index)
      EXPECT_EQ(heard.pieces[index].stop_probabilities, spoken.sentences[index].stop_probabilities);
    EXPECT_EQ(heard.samples.size(), spoken.sound.samples.size()) << rate;
  }
}

TEST(Scheduler, StreamsShareBatchesAndEachSoundsAsAlone) {
  constexpr int kStreams = 24;
  Scheduler shared(2);
  std::vector<Sentences> texts(kStreams);
  for (int index = 0; index < kStreams; ++index) texts[index] = sentences_of_phones(1, index);
  std::list<Hearer> together;
  for (const Sentences& text : texts)
    together.emplace_back(shared, text, SpeakOptions{.seed = together.size()});

  Scheduler idle(1);
  std::uint64_t index = 0;
  for (Hearer& hearer : together) {
    EXPECT_TRUE(hearer.hear_all().samples == Hearer(idle, texts[index], {.seed = index}).hear_all().samples)
        << index;
    ++index;
  }
  EXPECT_EQ(shared.counts().sentences, kStreams);
  EXPECT_LT(shared.counts().batches, kStreams);
  EXPECT_EQ(idle.counts().batches, kStreams);
}

TEST(Scheduler, AStreamThatIsNotReadWaitsAndHoldsUpNoOther) {
  Scheduler scheduler(1);
  Hearer slow(scheduler, sentences_of_phones(80));
  EXPECT_FALSE(slow.hear_more().ended);
  EXPECT_FALSE(Hearer(scheduler, sentences_of_phones(10)).hear_all().samples.empty());
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_LT(scheduler.counts().sentences, 60);
  EXPECT_EQ(slow.hear_all().pieces.size(), 80);
}

TEST(Scheduler, ADestroyedStreamFreesItsWork) {
  Scheduler scheduler(1);
  Hearer(scheduler, sentences_of_phones(500)).hear_more();
  const std::int64_t begun = scheduler.counts().sentences;
  Hearer(scheduler, sentences_of_phones(1)).hear_all();
  EXPECT_EQ(scheduler.counts().sentences, begun + 1);
  EXPECT_EQ(scheduler.counts().decoding, 0);
}

TEST(Scheduler, AFailureReachesItsStreamAndTheWorkerGoesOn) {
  Scheduler scheduler(1);
  Sentences damaged = sentences_of_phones(1);
  damaged[0].piece.ids[0] = 1'000'000;
  EXPECT_THROW(Hearer(scheduler, damaged).hear_all(), std::exception);
  EXPECT_FALSE(Hearer(scheduler, sentences_of_phones(1)).hear_all().samples.empty());
  EXPECT_EQ(scheduler.counts().decoding, 0);
}

TEST(Scheduler, AStreamWithNothingToSayEnds) {
  Scheduler scheduler(1);
  EXPECT_TRUE(Hearer(scheduler, {}).hear_all().samples.empty());
}

}  // namespace
}  // namespace tacodca::synth
