#include "train/step.h"

#include "tasks/replay.h"
#include "tasks/warm_start.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_training.h"
#include "train/failure.h"

namespace tacodca::tasks {
namespace {

using testing::contains;
using testing::flattened;
using testing::tiny_voice;
using testing::TinyTraining;
using train::StepReport;

std::vector<data::Example> ragged_batch() {
  return testing::random_examples({{5, 9}, {30, 120}, {2, 4}, {12, 50}, {7, 31}});
}

TEST(Step, MicroBatchesEqualTheLargeBatch) {
  const auto run = [](const std::string& parts) {
    const TinyTraining run({"train.accumulate=" + parts, "train.freeze_batch_norm=true",
                            "train.guided_attention=1", "train.attention_forcing=0.5"});
    const double loss = try_batch(run.state, run.batch(ragged_batch())).loss();
    return std::pair(loss, flattened(run.voice.model.parameters().weights(), /*gradients=*/true));
  };
  const auto [loss, gradient] = run("1");
  for (const char* parts : {"2", "5", "9"}) {
    EXPECT_NEAR(run(parts).first, loss, 1e-6);
    EXPECT_TRUE(testing::close(run(parts).second, gradient, 1e-5));
  }
}

TEST(Step, OneThatOverflowsChangesNothingButTheStepAndTheScale) {
  TinyTraining run({"train.precision=fp16", "train.accumulate=2"});
  ASSERT_FALSE(run.step(ragged_batch()).skipped());
  const Tensor before = run.stored_values();
  run.state.supervisor.scaler.scale = 0x1p40;
  const StepReport report = run.step(ragged_batch());
  EXPECT_TRUE(contains(report.skip_reason, "overflowed"));
  EXPECT_EQ(report.non_finite, "") << "a routine skip is quiet";
  EXPECT_TRUE(contains(to_json(report), R"("grad_norm":null)"));
  EXPECT_TRUE(at::equal(run.stored_values(), before));
  EXPECT_EQ(run.voice.step, 2);
  EXPECT_EQ(run.state.progress.updates, 1);
}

TEST(Step, AJumpInTheLossAtAChangeOfRIsNoBlowUp) {
  TinyTraining run({"train.gradual=[[0, 3, 4], [2, 1, 4]]"});
  run.step(ragged_batch());
  run.state.supervisor.guard.best_mean_loss = 0.01;
  EXPECT_TRUE(run.step(ragged_batch()).skipped());
  EXPECT_FALSE(run.step(ragged_batch()).skipped());
}

TEST(Step, LoggedNormsDoNotDependOnTheLossScale) {
  TinyTraining wide;
  TinyTraining narrow({"train.precision=fp16"});
  const StepReport expected = wide.step(ragged_batch());
  const StepReport report = narrow.step(ragged_batch());
  EXPECT_EQ(report.loss_scale, 65536);
  ASSERT_EQ(report.module_norms.size(), 8U);
  for (std::size_t i = 0; i < report.module_norms.size(); ++i) {
    EXPECT_NEAR(report.module_norms[i].second / expected.module_norms[i].second, 1, 0.02)
        << report.module_norms[i].first;
  }
}

TEST(Step, TheFirstNonFiniteValueIsTracedAndCanBeReplayed) {
  const testing::TempDir folder;
  for (const auto& [weight, module] :
       {std::pair("encoder.forward.bias", "encoder"), std::pair("attention.energy", "attention"),
        std::pair("postnet.convolution1.shift", "postnet")}) {
    TinyTraining run;
    testing::tensor_named(run.voice, weight)[0] = NAN;
    const StepReport report = run.step(ragged_batch());
    EXPECT_EQ(report.non_finite, std::string("the forward pass of ") + module);
    EXPECT_FALSE(is_healthy(run.state, run.batch(ragged_batch())));
    EXPECT_TRUE(contains(save_failure(folder / "f.safetensors", run.state, run.batch(ragged_batch()), report),
                         "clips: clip0 clip1"));
    EXPECT_EQ(to_json(replay_failure(folder / "f.safetensors")), to_json(report));
  }
}

TEST(Step, ARehearsedClipLeavesTheVoicesOwnSpeakerAloneAndItsFailureCanBeReplayed) {
  model::Voice voice = tiny_voice();
  model::Architecture architecture = voice.model.architecture();
  architecture.speakers = 1;
  voice.model = model::Tacotron2(architecture, 1);
  voice.speakers.emplace_back();
  const data::Dataset no_corpus;
  AcousticTask task(voice, no_corpus, {.speakers = at::ones({2, architecture.settings.encoder_dim})});
  train::State state = make_state(task, voice.recipe, at::kCPU);
  std::vector<data::Example> examples = ragged_batch();
  for (data::Example& example : examples) example.conditioning.speaker = 2;

  const Tensor before = testing::tensor_named(voice, "speaker.embedding").clone();
  ASSERT_FALSE(train::take_step(state, task.batch_of(examples, 1)).skipped());
  EXPECT_TRUE(at::allclose(testing::tensor_named(voice, "speaker.embedding"), before, 1e-6));

  const testing::TempDir folder;
  testing::tensor_named(voice, "attention.energy")[0] = NAN;
  const StepReport report = train::take_step(state, task.batch_of(examples, 2));
  save_failure(folder / "f.safetensors", state, task.batch_of(examples, 2), report);
  EXPECT_EQ(replay_failure(folder / "f.safetensors").non_finite, "the forward pass of attention");
}

TEST(Step, FrozenPartsAndTheirStatisticsStayAndTheRestLearns) {
  TinyTraining run({"train.freeze=encoder,attention", "train.weight_decay=0.1"});
  const model::Voice before = tiny_voice();
  for (int step = 0; step < 2; ++step) ASSERT_FALSE(run.step(ragged_batch()).skipped());
  for (const auto& [name, tensor] : run.voice.model.parameters().all()) {
    const bool stays =
        name.starts_with("encoder.") || name.starts_with("attention.") || name.starts_with("mel.");
    EXPECT_EQ(at::equal(tensor, testing::tensor_named(before, name)), stays) << name;
  }
  EXPECT_TRUE(
      contains(testing::error_of([] { tiny_voice({"train.freeze=encodr"}); }), R"(no part "encodr")"));
}

TEST(Step, AThawedWeightTakesStepsNoLargerThanTheLearningRate) {
  TinyTraining frozen({"train.freeze=projection"});
  for (int step = 0; step < 40; ++step) frozen.step(ragged_batch());
  for (const bool has_counts : {true, false}) {
    ops::StateDict checkpoint = to_checkpoint(frozen.state);
    if (!has_counts) checkpoint.metadata.erase("adam_steps");
    TinyTraining thawed;
    restore(thawed.state, checkpoint);
    const Tensor weight = testing::tensor_named(thawed.voice, "projection.bias");
    const Tensor before = weight.clone();
    const double rate = thawed.step(ragged_batch()).learning_rate;
    EXPECT_NEAR((weight - before).abs().max().item<double>() / rate, 1, 0.01) << has_counts;
  }
}

TEST(WarmStart, SaysWhatAnotherAttentionLeavesNewAndDropped) {
  const std::string said = warm_start(tiny_voice({"model.attention=location"}), tiny_voice(), {});
  for (const char* part :
       {"6 new [attention.location_query", "7 dropped [attention.energy", "model.attention changes"})
    EXPECT_TRUE(contains(said, part));
}

TEST(WarmStart, AnotherArchitectureIsRefusedByItsKey) {
  EXPECT_TRUE(contains(
      testing::error_of([] { warm_start(tiny_voice({"model.architecture=tacotron"}), tiny_voice(), {}); }),
      "model.architecture"));
}

TEST(WarmStart, RowsFollowTheirSymbols) {
  const model::Voice source = tiny_voice({"train.seed=9"}, at::kCPU, {"a", "b", "c"});
  const auto row = [](const model::Voice& voice, const char* symbol) {
    return testing::tensor_named(voice, "encoder.embedding")[*voice.frontend.symbols().find(symbol)];
  };
  for (const std::vector<std::string>& symbols :
       {std::vector<std::string>{"c", "b", "a"}, {"c", "a", "ñ", "b"}}) {
    const model::Voice voice = tiny_voice({"train.gradual=[[0, 5, 4]]"}, at::kCPU, symbols);
    EXPECT_TRUE(contains(warm_start(voice, source, {}),
                         symbols.size() == 3 ? "3 kept, 0 new" : "3 kept, 1 new [\"ñ\"]"));
    for (const char* symbol : {"a", "b", "c"})
      EXPECT_TRUE(at::equal(row(voice, symbol), row(source, symbol)));
  }
}

TEST(WarmStart, TheVoiceStopsAsItsSourceDoesWhateverTheLargestR) {
  const model::Voice source = tiny_voice({"train.gradual=[[0, 4, 4], [10, 2, 4]]"});
  const Tensor stop = testing::tensor_named(source, "stop.weight");
  stop.copy_(at::linspace(-1, 1, stop.numel()));
  const std::vector<data::Example> batch = ragged_batch();
  const auto stop_logits = [&](const model::Voice& voice) {
    return testing::predict(voice, batch, 2, false, ops::Kernels::kFused).decoded.stop_logits;
  };
  data::Dataset dataset;
  dataset.frontend = source.frontend;
  dataset.mel_mean = dataset.mel_deviation = std::vector<float>(80, 1);
  for (const std::string r : {"2", "4", "6"}) {
    const config::Recipe recipe = tiny_voice({"train.gradual=[[0, " + r + ", 4]]"}).recipe;
    const model::Voice voice = untrained_voice(recipe, dataset, at::kCPU, &source);
    warm_start(voice, source, dataset);
    EXPECT_TRUE(testing::close(stop_logits(voice), stop_logits(source), 1e-5)) << r;
  }
}

TEST(WarmStart, OtherSettingsAreRefusedByKey) {
  const auto error_with = [](const std::string& setting) {
    return testing::error_of([&] { warm_start(tiny_voice({setting}), tiny_voice(), {}); });
  };
  EXPECT_TRUE(contains(error_with("audio.max_hz=7600"), "audio.max_hz"));
  EXPECT_TRUE(contains(error_with("model.prenet_dim=9"), "model.prenet_dim"));
  const std::string both = testing::error_of(
      [] { warm_start(tiny_voice({"audio.max_hz=7600", "model.prenet_dim=9"}), tiny_voice(), {}); });
  EXPECT_TRUE(contains(both, "audio.max_hz = 8000 (not 7600), model.prenet_dim = 32 (not 9)"));
}

}  // namespace
}  // namespace tacodca::tasks
