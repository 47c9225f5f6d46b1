#include <numbers>

#include "models/tacotron2/autoregressive.h"
#include "models/tacotron2/loss.h"
#include "synth/generate.h"
#include "synth/stop_rule.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

namespace tacodca::model {
namespace {

using ops::Kernels;
using testing::close;
using testing::contains;
using testing::error_of;
using testing::ragged;
using testing::random_examples;
using testing::tiny_voice;

TEST(Tacotron2, FullHasTwentyEightMillionWeights) {
  const Tacotron2 model({.symbols = 130, .max_r = 2}, 1);
  EXPECT_NEAR(static_cast<double>(testing::flattened(model.parameters().weights()).numel()), 28.2e6, 0.2e6);
}

class EveryModel : public ::testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  static Voice make_voice(std::vector<std::string> settings = {}) {
    const auto& [architecture, attention] = GetParam();
    settings.insert(settings.end(), {"model.architecture=" + architecture, "model.attention=" + attention});
    return tiny_voice(settings);
  }
};
INSTANTIATE_TEST_SUITE_P(Models, EveryModel,
                         ::testing::Combine(::testing::Values("tacotron2", "tacotron"),
                                            ::testing::Values("dca", "gmm", "location")),
                         [](const auto& test) {
                           return std::get<0>(test.param) + "_" + std::get<1>(test.param);
                         });

TEST_P(EveryModel, FusedAndReferenceAgreeOnEveryGradient) {
  const Voice voice = make_voice({"train.ddc_r=5"});
  const auto batch = random_examples({{5, 20}, {33, 61}, {1, 2}, {17, 40}});
  const std::vector<ops::NamedTensor>& weights = voice.model.parameters().weights();
  const auto gradients = [&](Kernels path) {
    const Losses losses =
        compute_losses(testing::predict(voice, batch, 3, true, path), LossScope::of(batch, 3), 1);
    return torch::autograd::grad({1000 * losses.total()}, ops::tensors_of(weights), {}, false, false, true);
  };
  const auto fused = gradients(Kernels::kFused);
  const auto reference = gradients(Kernels::kReference);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    ASSERT_TRUE(fused[i].defined()) << weights[i].name;
    if (weights[i].name.ends_with("location_energy_bias")) continue;  // Softmax does not see it.
    EXPECT_GT(reference[i].abs().max().item<double>(), 0) << weights[i].name;
    EXPECT_TRUE(close(fused[i], reference[i], 1e-3)) << weights[i].name;
  }
}

TEST_P(EveryModel, AnUtteranceGivesTheSameResultAloneAndInABatch) {
  const Voice voice = make_voice();
  const auto batch = random_examples({{40, 30}, {6, 25}, {19, 90}});
  for (const Kernels path : {Kernels::kFused, Kernels::kReference}) {
    const Prediction together = testing::predict(voice, batch, 3, false, path);
    for (int i = 0; i < 3; ++i) {
      const Prediction alone = testing::predict(voice, data::Batch(batch).subspan(i, 1), 3, false, path);
      EXPECT_TRUE(close(together.speech.slice(together.after_postnet, i), alone.after_postnet, 1e-5));
    }
  }
}

TEST_P(EveryModel, InTrainingTheOrderOfABatchChangesNothing) {
  const Voice voice = make_voice();
  auto batch = random_examples({{40, 30}, {6, 25}, {19, 90}});
  const Prediction before = testing::predict(voice, batch, 3, true, Kernels::kFused);
  std::swap(batch[0], batch[2]);
  const Prediction after = testing::predict(voice, batch, 3, true, Kernels::kFused);
  EXPECT_TRUE(
      close(after.speech.slice(after.after_postnet, 0), before.speech.slice(before.after_postnet, 2)));
}

TEST_P(EveryModel, TeacherForcingOnItsOwnOutputRepeatsTheFreeRun) {
  for (const Kernels choice : {Kernels::kFused, Kernels::kReference}) {
    const Voice voice = make_voice({"model.postnet_layers=0"});
    auto batch = random_examples({{12, 0}, {3, 0}, {7, 0}});
    // Under a second, since attention that rests for longer is moved on, as it is not in training.
    const std::vector<synth::Generated> generated =
        synth::Generator(voice, {.limit_frames_per_token = 7}, {.kernels = choice})(batch);
    for (int i = 0; i < 3; ++i) batch[i].mel = generated[i].mel;
    const Prediction forced = testing::predict(voice, batch, voice.r, false, choice);
    EXPECT_TRUE(close(forced.after_postnet, forced.targets));
  }
}

TEST(Loss, EveryRLosesNoFrameAndHasOneStopTarget) {
  const Voice voice = tiny_voice({"train.gradual=[[0, 7, 4]]"});
  const auto batch = random_examples({{3, 1}, {4, 6}, {2, 7}, {5, 8}, {20, 101}});
  for (int r = 1; r <= 7; ++r) {
    Prediction prediction = testing::predict(voice, batch, r, true, Kernels::kFused);
    const ops::StepLayout& layout = prediction.decoded.layout;
    EXPECT_EQ(prediction.after_postnet.size(0), 123);
    const Tensor targets = stop_targets(layout);
    EXPECT_EQ(targets.sum().item<float>(), 5);
    for (int i = 0; i < 5; ++i)
      EXPECT_EQ(targets[layout.row(i, (batch[i].mel.frames - 1) / r)].item<float>(), 1);
    prediction.after_postnet = prediction.decoded.frames = prediction.targets + 0.25;
    EXPECT_NEAR(compute_losses(prediction, LossScope::of(batch, r), 0).mel.item<double>(), 0.25, 1e-5);
  }
}

TEST(Loss, TheCepstrumWeighsFormantsOverHarmonicsAndEndsWithItsUtterance) {
  const Voice voice = tiny_voice();
  const auto batch = random_examples({{3, 10}, {4, 10}});
  Prediction prediction = testing::predict(voice, batch, 2, true, Kernels::kFused);
  const std::int64_t bands = prediction.targets.size(1);
  const auto cepstral_part = [&](const Tensor& error) {
    prediction.after_postnet = prediction.decoded.frames = prediction.targets + error;
    const auto loss = [&](double weight) {
      return compute_losses(prediction, LossScope::of(batch, 2), 0, weight).mel.item<double>();
    };
    return (2 * loss(1) - loss(0)) * static_cast<double>(bands);
  };
  const auto ripple = [&](double index) {  // Of unit length.
    const auto count = static_cast<double>(bands);
    return ((at::arange(bands) + 0.5) * (index * std::numbers::pi / count)).cos() * std::sqrt(2 / count);
  };
  const auto from_frame = [](int first) { return at::arange(20).ge(first).unsqueeze(1); };
  EXPECT_NEAR(cepstral_part(ripple(3)), 1, 1e-3);
  EXPECT_NEAR(cepstral_part(ripple(30)), 0, 1e-3);
  EXPECT_NEAR(cepstral_part(ripple(3) * from_frame(10)), 10 / 20.0, 1e-3);
  EXPECT_NEAR(cepstral_part(ripple(3) * from_frame(15)), (5 + 2) / 20.0, 1e-3);
}

TEST(Tacotron2, FrameDropoutHidesTheFramesBeforeInTrainingOnly) {
  const Voice voice = tiny_voice({"model.frame_dropout=0.9999"});
  auto batch = random_examples({{5, 20}});
  const auto frames = [&](bool training) {
    return testing::predict(voice, batch, 2, training, Kernels::kFused).decoded.frames;
  };
  const Tensor trained = frames(true);
  const Tensor evaluated = frames(false);
  for (float& value : batch[0].mel.values) value += 1;
  EXPECT_TRUE(close(frames(true), trained));
  EXPECT_FALSE(close(frames(false), evaluated));
}

/// Alignments whose one token at each step is token_at(share of the utterance's time), for 30 and 9 tokens.
template <class Function>
Decoded drawn_path(int r, const Function& token_at) {
  const ops::StepLayout layout({(100 + r - 1) / r, (31 + r - 1) / r});
  const std::vector<std::int64_t> tokens = layout.map_rows([&](std::int64_t utterance, std::int64_t step) {
    const double time = std::min(0.999, (static_cast<double>(step) + 0.5) * r / (utterance == 0 ? 100 : 31));
    return static_cast<std::int64_t>(token_at(time) * (utterance == 0 ? 30 : 9));
  });
  return {r, layout, {}, {}, at::one_hot(at::tensor(tokens), 30).to(at::kFloat)};
}

TEST(Loss, GuidedAttentionIsNearZeroOnEachUtterancesOwnDiagonal) {
  const Decoded diagonal = drawn_path(3, [](double time) { return time; });
  EXPECT_EQ(diagonal.layout.length(0), 34);
  EXPECT_EQ(diagonal.layout.length(1), 11);
  EXPECT_LT(off_diagonal_weight(diagonal, ragged({30, 9})).max().item<double>(), 0.1);
  EXPECT_GT(
      off_diagonal_weight(drawn_path(3, [](double) { return 0.0; }), ragged({30, 9})).mean().item<double>(),
      0.7);
}

TEST(Loss, TwoDecodersAgreeAtAnyPairOfR) {
  const auto halves = [](double time) { return time < 0.5 ? 0.0 : 0.9; };
  const auto reversed = [](double time) { return time < 0.5 ? 0.9 : 0.0; };
  for (int fine = 1; fine <= 7; ++fine) {
    for (int coarse = 1; coarse <= 7; ++coarse) {
      const auto disagreeing_steps = [&](const Decoded& other) {
        return (alignment_disagreement(drawn_path(fine, halves), other, ragged({30, 9})) > 0)
            .to(at::kDouble)
            .mean()
            .item<double>();
      };
      EXPECT_LT(disagreeing_steps(drawn_path(coarse, halves)), 0.12) << fine << " " << coarse;
      EXPECT_GT(disagreeing_steps(drawn_path(coarse, reversed)), 0.88) << fine << " " << coarse;
    }
  }
}

TEST(Generate, UntrainedWeightsAreCutOffUnderFortyFramesAToken) {
  const Voice voice = tiny_voice();
  const auto batch = random_examples({{1, 0}, {10, 0}, {100, 0}});
  const std::vector<synth::Generated> generated = synth::Generator(voice)(batch);
  for (int i = 0; i < 3; ++i) {
    EXPECT_FALSE(generated[i].stopped);
    EXPECT_LT(generated[i].mel.frames, 40 * std::ssize(batch[i].tokens));
    EXPECT_GT(generated[i].mel.frames, 10 * std::ssize(batch[i].tokens));
    const synth::Generated alone = synth::Generator(voice)(data::Batch(batch).subspan(i, 1))[0];
    EXPECT_TRUE(close(at::tensor(alone.mel.values), at::tensor(generated[i].mel.values)));
  }
}

TEST(Generate, AWindowThatSlidesGivesWhatFullAttentionGives) {
  const Voice voice = tiny_voice({"model.prior_length=2", "model.prior_alpha=100", "model.prior_beta=1"});
  const auto batch = random_examples({{700, 0}, {30, 0}, {300, 0}});
  const auto whole = synth::Generator(voice, {.limit_frames_per_token = 3, .band_tokens = 1000})(batch);
  const auto windowed = synth::Generator(voice, {.limit_frames_per_token = 3, .band_tokens = 256})(batch);
  for (int i = 0; i < 3; ++i) {
    EXPECT_GT(windowed[i].alignment.peaks().back(), 0.9 * std::ssize(batch[i].tokens));
    EXPECT_TRUE(close(at::tensor(windowed[i].mel.values), at::tensor(whole[i].mel.values)));
  }
}

TEST(Generate, FewerBitsChangeTheMelALittleHoweverTheVoiceWasTrained) {
  const Voice voice = tiny_voice({"train.kernels=reference"});
  const auto mel = [&](const char* weights) {
    return at::tensor(synth::Generator(voice, {weights})(random_examples({{9, 0}}))[0].mel.values);
  };
  for (const char* weights : {"bf16", "int8"}) {
    EXPECT_TRUE(close(mel(weights), mel("fp32"), 0.03));
    EXPECT_FALSE(at::equal(mel(weights), mel("fp32")));
  }
}

TEST(Generate, AVoiceWithAnInt8DecoderSpeaksAlikeOnBothKernelsAndStillHasItsFp32Weights) {
  const auto mel = [](const char* key, const char* weights, ops::Kernels kernels = ops::Kernels::kFused) {
    const Voice voice = tiny_voice({key});
    return at::tensor(
        synth::Generator(voice, {weights}, {.kernels = kernels})(random_examples({{9, 0}}))[0].mel.values);
  };
  const Tensor exact = mel("model.int8_decoder=false", "auto");
  const Tensor rounded = mel("model.int8_decoder=true", "auto");
  EXPECT_TRUE(at::equal(mel("model.int8_decoder=true", "fp32"), exact));
  const Tensor reference = mel("model.int8_decoder=true", "auto", ops::Kernels::kReference);
  EXPECT_LT((reference - rounded).abs().max().item<double>(),
            (exact - rounded).abs().max().item<double>() / 10);
}

TEST(Generate, APitchIsLearntBesideTheMelAndComesBackBesideIt) {
  const Voice voice = tiny_voice({"model.pitch=true"});
  std::vector<data::Example> batch = random_examples({{9, 12}});
  batch[0].mel.pitch.assign(12, {200, 0.25});
  const Prediction prediction = testing::predict(voice, batch, 3, false, ops::Kernels::kFused);
  const audio::Spectrogram back = voice.model.to_spectrogram(prediction.targets);
  EXPECT_TRUE(close(at::tensor(back.values), at::tensor(batch[0].mel.values)));
  EXPECT_NEAR(back.pitch.at(11).hz, 200, 0.01);
  EXPECT_NEAR(back.pitch.at(11).voicing, 0.25, 1e-5);
  const audio::Spectrogram spoken = synth::Generator(voice)(batch)[0].mel;
  EXPECT_EQ(spoken.bands, 80);
  EXPECT_EQ(std::ssize(spoken.pitch), spoken.frames);
}

TEST(Generate, OnlyAVoiceThatIsToldTheRecordingsConditionFollowsIt) {
  for (const bool is_told : {false, true}) {
    const Voice voice =
        tiny_voice({is_told ? "model.recording_condition=true" : "model.recording_condition=false"});
    std::vector<data::Example> batch = random_examples({{9, 0}});
    const std::vector<float> studio = synth::Generator(voice)(batch)[0].mel.values;
    batch[0].conditioning.recording.noise = 1;
    EXPECT_EQ(synth::Generator(voice)(batch)[0].mel.values != studio, is_told);
  }
}

TEST(StopRule, APauseInMidTextDoesNotStopAndAnUnsureEndDoes) {
  synth::StopRule rule(40, 0.5);
  EXPECT_FALSE(rule.stops_after(20, 0.99F));
  for (int step = 0; step < 500; ++step) EXPECT_FALSE(rule.stops_after(39, 0.01F));
  for (int step = 0; step < 3; ++step) EXPECT_FALSE(rule.stops_after(39, 0.4F));
  EXPECT_TRUE(rule.stops_after(39, 0.4F));
}

TEST(StopRule, AttentionThatHasLeftTheTextStopsAfterTwoTokensTime) {
  synth::StopRule rule(40, 0.5);
  EXPECT_FALSE(rule.stops_after(20, 0, 100));
  EXPECT_FALSE(rule.stops_after(39, 0, 4));
  EXPECT_TRUE(rule.stops_after(39, 0, 5));
}

TEST_P(EveryModel, AVoiceFileHoldsAllThatIsNeededToSpeak) {
  const testing::TempDir folder;
  Voice voice = make_voice({"train.seed=5", "audio.preset=speecht5", "train.gradual=[[0, 6, 4]]"});
  voice.r = 2;
  to_file(voice).write(folder / "voice.safetensors");
  const Voice loaded = load_voice(folder / "voice.safetensors");
  const auto batch = random_examples({{5, 0}});
  EXPECT_EQ(loaded.r, 2);
  EXPECT_EQ(loaded.recipe.audio.mel, voice.recipe.audio.mel);
  EXPECT_EQ(loaded.frontend.symbols(), voice.frontend.symbols());
  EXPECT_EQ(synth::Generator(loaded)(batch)[0].mel.values, synth::Generator(voice)(batch)[0].mel.values);
}

TEST(VoiceFile, OneThatIsNewerForeignOrIncompleteIsRefusedByName) {
  const testing::TempDir folder;
  const auto error_with = [&](const std::function<void(ops::StateDict&)>& change) {
    ops::StateDict file = to_file(tiny_voice());
    change(file);
    file.write(folder / "v.safetensors");
    return error_of([&] { load_voice(folder / "v.safetensors"); });
  };
  EXPECT_TRUE(
      contains(error_with([](ops::StateDict& f) { f.metadata["version"] = "2"; }), "upgrade tacodca"));
  EXPECT_TRUE(contains(error_with([](ops::StateDict& f) { f.metadata.clear(); }),
                       "v.safetensors: it is not a tacodca"));
  EXPECT_TRUE(contains(error_with([](ops::StateDict& f) { f.metadata["r"] = "4"; }),
                       "\"r\" is not a number from 1 to 3"));
  EXPECT_TRUE(contains(error_with([](ops::StateDict& f) { f.tensors.pop_back(); }), "lacks the F32 tensor"));
  EXPECT_TRUE(contains(error_with([](ops::StateDict& f) { f.find("stop.bias").detach().fill_(NAN); }),
                       "damaged: \"stop.bias\""));
}

}  // namespace
}  // namespace tacodca::model
