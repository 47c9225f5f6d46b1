#include "attention/autocast.h"

#include <random>

#include "tacodca/amp.h"
#include "tests/attention/scan_problem.h"
#include "tests/regression/coqui_attention.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/tensors.h"

namespace tacodca::attention {
namespace {

using testing::close;

using OnEachInstructionSet = testing::InstructionSetTest;
INSTANTIATE_TEST_SUITE_P(Fused, OnEachInstructionSet, testing::kInstructionSets,
                         testing::InstructionSetName());

TEST_P(OnEachInstructionSet, MatchesTheReferenceOnRaggedBatches) { expect_each_mechanism_agrees({}); }

TEST_P(OnEachInstructionSet, MatchesWithOneTokenOrOneStep) {
  expect_each_mechanism_agrees({.steps = {4}, .tokens = {1}});
  expect_each_mechanism_agrees({.steps = {1}, .tokens = {6}});
  expect_each_mechanism_agrees({.steps = {5, 1}, .tokens = {1, 2}});
}

TEST_P(OnEachInstructionSet, MatchesAroundEveryVectorWidth) {
  for (const std::int64_t size : {3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65, 129}) {
    SCOPED_TRACE(size);
    expect_each_mechanism_agrees({.steps = {4, 3}, .tokens = {size, size - 1}});
    expect_each_mechanism_agrees(
        {.steps = {3, 3}, .tokens = {5, 12}, .lstm = size, .memory = size, .width = size});
  }
}

TEST_P(OnEachInstructionSet, MatchesWithAFlooredPrior) { expect_paths_agree(Problem({.floor = 1e-3})); }

TEST_P(OnEachInstructionSet, MatchesOverSeveralTilesOfTokens) {
  // The floor gives far tokens weight from the first step.
  expect_paths_agree(Problem({.steps = {4, 3, 2}, .tokens = {300, 129, 256}, .floor = 1e-2}));
}

TEST_P(OnEachInstructionSet, MatchesOnRandomShapes) {
  std::mt19937 random(7);
  const auto up_to = [&](int most) { return static_cast<int>(1 + random() % most); };
  for (int trial = 0; trial < 25; ++trial) {
    Shape shape{{}, {}, up_to(40), up_to(40), up_to(40), up_to(9), 2 * up_to(20) - 1, up_to(20)};
    for (int row = up_to(14); row > 0; --row) {
      shape.steps.push_back(up_to(8));
      shape.tokens.push_back(up_to(70));
    }
    SCOPED_TRACE(trial);
    expect_each_mechanism_agrees(shape, Precision::kFp32, 1e-3, trial);
  }
}

TEST_P(OnEachInstructionSet, MatchesInSixteenBits) {
  expect_each_mechanism_agrees({}, Precision::kFp16, 5e-3);
  expect_each_mechanism_agrees({}, Precision::kBf16, 4e-2);
}

TEST_P(OnEachInstructionSet, MatchesWithSixteenBitGates) {
  expect_each_mechanism_agrees({.gates = at::kHalf}, Precision::kFp16, 5e-3);
  expect_each_mechanism_agrees({.gates = at::kBFloat16}, Precision::kBf16, 4e-2);
}

TEST(Fused, ACellThatOutgrowsFp16StillGivesTheReferencesGradients) {
  // Open gates, and a mask that drops nothing: the cell passes 65,504 at about the 40th step.
  const StepLayout layout({60});
  const Tensor gates = at::full({60, 4}, 12, at::kHalf).requires_grad_(), weight = at::zeros({4, 1});
  const LstmFeed feed{gates, {}, at::full({60, 1}, 1.25F)};
  const auto gradient = [&](ops::Kernels kernels) {
    const Tensor hidden =
        lstm_scan(feed, weight, layout, {.kernels = kernels, .precision = Precision::kFp16});
    return torch::autograd::grad({hidden.sum()}, {gates})[0].to(at::kFloat);
  };
  EXPECT_TRUE(at::allclose(gradient(ops::Kernels::kFused), gradient(ops::Kernels::kReference), 0, 1e-4));
}

TEST_P(OnEachInstructionSet, PlainLstmMatchesLibTorchs) {
  const Problem problem({.steps = {6, 6, 6}, .lstm = 17});
  const Tensor weight = (at::randn({68, 17}) * 0.3).requires_grad_();
  const Tensor zeros = at::zeros({1, 3, 17});
  const Tensor expected = std::get<0>(at::lstm(problem.feed.gates.view({6, 3, 68}), {zeros, zeros},
                                               {at::eye(68), weight}, false, 1, 0, true, false, false))
                              .view({18, 17});
  for (const ops::Kernels path : {ops::Kernels::kFused, ops::Kernels::kReference}) {
    const Tensor hidden = lstm_scan({problem.feed.gates}, weight, problem.layout, {.kernels = path});
    EXPECT_TRUE(close(hidden, expected));
    const auto gradients = [&](const Tensor& output) {
      return torch::autograd::grad({output}, {problem.feed.gates, weight}, {problem.loss_weights[0]}, true);
    };
    const std::vector<Tensor> ours = gradients(hidden);
    for (const int leaf : {0, 1}) EXPECT_TRUE(close(ours[leaf], gradients(expected)[leaf]));
  }
}

void expect_finite_differences_agree(const Problem& problem) {
  const std::vector<Tensor> results = problem.run(ops::Kernels::kFused);
  const std::vector<Tensor> leaves = problem.leaves();
  const at::NoGradGuard no_grad;
  for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
    const Tensor& gradient = results[3 + leaf];
    // Half along the gradient, so that the slope stands well above FP32's noise, and half at random.
    const Tensor noise = at::randn_like(gradient);
    const Tensor nudge = 2e-3 * (gradient / gradient.norm() + noise / noise.norm());
    const auto loss_after = [&](double steps) {
      leaves[leaf].add_(nudge, steps);
      return problem.forward(ops::Kernels::kFused).back().item<double>();
    };
    const double above = loss_after(1);
    const double below = loss_after(-2);
    loss_after(1);
    const auto predicted = 2 * (gradient * nudge).sum().item<double>();
    EXPECT_NEAR(above - below, predicted, 0.01 * std::abs(predicted)) << "leaf " << leaf;
  }
}

TEST(Fused, FiniteDifferencesConfirmEveryGradient) {
  for (const Shape& shape : with_each_mechanism({})) expect_finite_differences_agree(Problem(shape));
}

TEST(Fused, FreeRunningStepsAsTheReferenceDoes) {
  const at::NoGradGuard no_grad;
  for (const Shape& shape : with_each_mechanism({})) {
    const Problem problem(shape);
    const Mechanism::Stepper fused =
        problem.mechanism->stepper(shape.memory, {.kernels = ops::Kernels::kFused});
    State expected = problem.mechanism->initial(problem.memory);
    State actual = problem.mechanism->initial(problem.memory);
    for (int step = 0; step < 6; ++step) {
      const Tensor query = at::randn({3, shape.lstm});
      expected = problem.mechanism->step(query, expected, problem.memory);
      fused(query, actual, problem.memory);
      EXPECT_TRUE(close(actual.alignment, expected.alignment, 1e-4));
      EXPECT_TRUE(close(actual.context, expected.context, 1e-4));
    }
  }
}

TEST(Fused, ResultsDoNotDependOnTheThreadCount) {
  const Problem problem(
      {.steps = {5, 5, 4, 2}, .tokens = {60, 80, 9, 70}, .lstm = 128, .memory = 64, .width = 64});
  at::set_num_threads(1);
  const std::vector<Tensor> alone = problem.run(ops::Kernels::kFused);
  at::set_num_threads(3);
  const std::vector<Tensor> shared = problem.run(ops::Kernels::kFused);
  for (std::size_t i = 0; i < alone.size(); ++i)
    EXPECT_TRUE(close(shared[i], alone[i], i < 3 ? 0 : 1e-5)) << i;
}

TEST(Dca, ExtraPaddingChangesNothing) {
  for (const ops::Kernels path : {ops::Kernels::kFused, ops::Kernels::kReference}) {
    Problem problem({});
    const std::vector<Tensor> tight = problem.run(path);
    problem.memory.values =
        at::cat({problem.memory.values.detach(), 100 * at::randn({3, 13, 10})}, 1).requires_grad_();
    const std::vector<Tensor> padded = problem.run(path);
    for (std::size_t i = 0; i < tight.size(); ++i) {
      const bool over_tokens = tight[i].sizes() != padded[i].sizes();
      EXPECT_TRUE(close(over_tokens ? padded[i].narrow(1, 0, 30) : padded[i], tight[i], 1e-5)) << i;
      if (over_tokens) {
        EXPECT_EQ(padded[i].narrow(1, 30, 13).count_nonzero().item<int>(), 0);
      }
    }
  }
}

TEST(Dca, TwoTokensBesideOneHundredAndEightyGetNoWeightOnPadding) {
  const Problem problem({.steps = {60, 60}, .tokens = {2, 180}});
  for (const ops::Kernels path : {ops::Kernels::kFused, ops::Kernels::kReference}) {
    for (const Precision precision : {Precision::kFp32, Precision::kBf16, Precision::kFp16}) {
      const std::vector<Tensor> results = problem.run(path, precision);
      EXPECT_TRUE(close(results[2].sum(1), at::ones({120}), 1e-5));
      EXPECT_EQ(results[2].view({60, 2, 180}).select(1, 0).narrow(1, 2, 178).count_nonzero().item<int>(), 0);
      for (const Tensor& result : results) EXPECT_TRUE(testing::finite(result));
    }
  }
}

void expect_the_same_with_autocast(const Problem& problem) {
  problem.weight.detach().zero_();  // No 16-bit matmul then reaches the attention.
  for (const ops::Kernels path : {ops::Kernels::kFused, ops::Kernels::kReference}) {
    const std::vector<Tensor> off = problem.run(path);
    for (const Precision precision : {Precision::kBf16, Precision::kFp16}) {
      const std::vector<Tensor> on = problem.run(path, precision);
      for (std::size_t i = 0; i + 1 < on.size(); ++i) EXPECT_TRUE(at::equal(on[i], off[i])) << i;
      EXPECT_FALSE(at::equal(on.back(), off.back())) << "the RNN's matmuls should follow autocast";
    }
  }
}

TEST(Mechanism, EachIsTheSameWithAutocastOnAndOff) {
  for (const Shape& shape : with_each_mechanism({})) expect_the_same_with_autocast(Problem(shape));
}

TEST(Dca, ThePriorAdvancesOneTokenAStepAndNeverGoesBack) {
  const Tensor start = at::full({1, 30}, kernels::kNoMass);
  start[0][5] = 0;
  const Tensor next = prior_logits(start, beta_binomial_prior(11, 0.1, 0.9)).exp()[0];
  EXPECT_NEAR(next.sum().item<double>(), 1, 1e-5);
  EXPECT_NEAR((next * at::arange(30)).sum().item<double>(), 6, 1e-4);
  EXPECT_NEAR(next[5].item<double>(), 0.7400, 1e-4);
  EXPECT_EQ(next.narrow(0, 0, 5).sum().item<double>(), 0);
}

/// Moves on by one token a step: all that a new mechanism has to write.
class OneTokenAStep : public Mechanism {
 public:
  State initial(const Memory& memory) const override {
    const DcaState first = initial_dca_state(memory);
    return {first.alignment, first.context};
  }
  State step(const Tensor& query, const State& previous, const Memory& memory) const override {
    const Tensor alignment = previous.alignment.narrow(0, 0, query.size(0)).roll(1, 1);
    return {alignment, at::bmm(alignment.unsqueeze(1), memory.values.narrow(0, 0, query.size(0))).squeeze(1)};
  }
};

TEST(Mechanism, ANewOneIsScannedAndSteppedOnAnyKernels) {
  const Problem problem({.tokens = {9, 9, 9}});
  const OneTokenAStep mechanism;
  for (const ops::Kernels path : {ops::Kernels::kFused, ops::Kernels::kReference}) {
    const AttentionOutputs outputs =
        mechanism.scan(problem.feed, problem.weight, problem.memory, problem.layout, {.kernels = path});
    EXPECT_TRUE(close(outputs.contexts[problem.layout.row(1, 4)], problem.memory.values[1][5]));
    State next = mechanism.initial(problem.memory);
    mechanism.stepper(10, {.kernels = path})(at::zeros({3, 12}), next, problem.memory);
    EXPECT_TRUE(close(next.select_rows(at::tensor({2L})).context[0], problem.memory.values[2][1]));
  }
}

TEST(Scan, ShapesThatDoNotFitAreRefused) {
  Problem problem({});
  problem.memory.lengths[1] = 31;
  EXPECT_THROW(problem.forward(ops::Kernels::kFused), c10::Error);
  EXPECT_THROW(lstm_scan(problem.feed, problem.weight, problem.layout, {}), c10::Error);
}

/// dca_scan's arguments: sequences that are not sorted, and padding that would spoil any result it reached.
struct PaddedProblem {
  Problem problem{{.steps = {7, 5, 2}}};
  std::vector<std::int64_t> steps{2, 7, 5};
  Tensor padding = (at::arange(8) >= at::tensor(steps).unsqueeze(1)).unsqueeze(2);
  Tensor gates = at::randn({3, 8, 48}).masked_fill(padding, NAN).requires_grad_();
  Tensor mask = (at::rand({3, 8, 12}) > 0.2) / 0.8;
  Tensor loss_weights = at::randn({3, 8, 12 + 10 + 30});

  Tensor scanned(at::ScalarType inputs = at::kFloat) const {
    const Memory memory{problem.memory.values.to(inputs), problem.memory.lengths};
    const AttentionOutputs all = dca_scan(gates.to(inputs), steps, problem.weight, memory, problem.dca, mask);
    return at::cat({all.queries, all.contexts, all.alignments}, 2);
  }

  /// The loop that the header describes, on LibTorch's own LSTM cell.
  Tensor stepped() const {
    Tensor hidden = at::zeros({3, 12}), cell = hidden;
    DcaState state = initial_dca_state(problem.memory);
    const Tensor input_weight = at::cat({at::eye(48), problem.weight.narrow(1, 0, 10)}, 1);
    std::vector<Tensor> results;
    for (int step = 0; step < 8; ++step) {
      const Tensor input = at::cat({gates.masked_fill(padding, 0).select(1, step), state.context}, 1);
      std::tie(hidden, cell) =
          at::lstm_cell(input, {hidden, cell}, input_weight, problem.weight.narrow(1, 10, 12));
      hidden = hidden * mask.select(1, step);
      state = dca_step(hidden, state, problem.memory, problem.dca);
      results.push_back(at::cat({hidden, state.context, state.alignment}, 1));
    }
    return at::stack(results, 1).masked_fill(padding, 0);
  }

  std::vector<Tensor> with_gradients(const Tensor& results) const {
    std::vector<Tensor> leaves = problem.dca.tensors();
    leaves.insert(leaves.end(), {gates, problem.weight, problem.memory.values});
    std::vector<Tensor> all = torch::autograd::grad({results}, leaves, {loss_weights});
    all.push_back(results);
    return all;
  }
};

TEST(DcaScan, MatchesALoopOfStepsOnPaddedSequencesInAnyOrderAndPrecision) {
  const PaddedProblem padded;
  const std::vector<Tensor> expected = padded.with_gradients(padded.stepped());
  for (const auto& [precision, type, tolerance] :
       {std::tuple(Precision::kFp32, at::kFloat, 3e-4), std::tuple(Precision::kFp16, at::kHalf, 5e-3),
        std::tuple(Precision::kBf16, at::kBFloat16, 4e-2)}) {
    Tensor results;
    {
      const amp::Autocast autocast(precision);
      results = padded.scanned(type);
      EXPECT_EQ(bool(close(padded.scanned(), expected.back(), 2e-5)), precision == Precision::kFp32);
    }
    const std::vector<Tensor> actual = padded.with_gradients(results);
    for (std::size_t i = 0; i < actual.size(); ++i)
      EXPECT_TRUE(close(actual[i], expected[i], tolerance)) << amp::name_of(precision) << ", result " << i;
  }
}

TEST(DcaScan, LengthsThatDoNotFitAreRefused) {
  PaddedProblem padded;
  for (const std::vector<std::int64_t>& steps :
       {std::vector<std::int64_t>{2, 9, 5}, {2, 0, 5}, {2, 7}, std::vector<std::int64_t>()}) {
    padded.steps = steps;
    EXPECT_THROW(padded.scanned(), c10::Error);
  }
  padded.steps = {2, 7, 5};
  padded.problem.memory.lengths.pop_back();
  EXPECT_THROW(padded.scanned(), c10::Error);
}

/// Our scan, in the form of the control's.
AttentionOutputs attention_scan(const LstmFeed& feed, const Tensor& weight, const DcaWeights& dca,
                                const Memory& memory, const StepLayout& layout, ops::Kernels path) {
  return Dca(dca).scan(feed, weight, memory, layout, autocast_context(at::kCPU, path));
}
using AttentionScan = decltype(&attention_scan);

/// The gradient of each leaf in FP16, when the loss asks for more weight on a token that has almost none.
std::vector<Tensor> scaled_fp16_gradients(AttentionScan scan) {
  Problem problem({.steps = {12}, .tokens = {40}});
  const amp::Autocast autocast(Precision::kFp16);
  const Tensor alignments =
      scan(problem.feed, problem.weight, problem.dca, problem.memory, problem.layout, ops::Kernels::kFused)
          .alignments;
  const Tensor faint = (alignments > 2e-6) & (alignments < 1e-4);
  EXPECT_GT(faint.sum().item<int>(), 0);
  return torch::autograd::grad({-64 * alignments.masked_select(faint).log().mean()}, problem.dca.tensors());
}

TEST(Control, CoquisGradientOverflowsFp16WhereOursDoesNot) {
  EXPECT_TRUE(std::ranges::all_of(scaled_fp16_gradients(attention_scan), testing::finite));
  EXPECT_FALSE(std::ranges::all_of(scaled_fp16_gradients(control::coqui_scan), testing::finite));
}

TEST(Control, IsOurMathematicsInFp32WithoutPadding) {
  const Problem problem({.steps = {7, 5}, .tokens = {20, 20}, .floor = 1e-6});
  const auto run = [&](AttentionScan scan) {
    const Tensor contexts =
        scan(problem.feed, problem.weight, problem.dca, problem.memory, problem.layout, ops::Kernels::kFused)
            .contexts;
    std::vector<Tensor> results =
        torch::autograd::grad({contexts}, problem.leaves(), {problem.loss_weights[1]});
    results.push_back(contexts);
    return results;
  };
  const std::vector<Tensor> ours = run(attention_scan);
  const std::vector<Tensor> theirs = run(control::coqui_scan);
  for (std::size_t i = 0; i < ours.size(); ++i) EXPECT_TRUE(close(theirs[i], ours[i], 1e-3)) << i;
}

TEST(Dca, AFaintTraceNeverTakesOver) {
  // These weights hold attention still, and take 0.2 from the energy of the token that has it.
  const Tensor zero = at::zeros({1, 1});
  const Dca dca({zero, zero[0], zero, at::ones({1, 1}), at::tensor({50.0F, 0.0F}).view({1, 2}), zero[0],
                 at::full({1}, -0.2), Prior{{0.0F}}});
  const Memory memory{at::zeros({1, 9, 1}), {9}};
  for (const ops::Kernels choice : {ops::Kernels::kReference, ops::Kernels::kFused}) {
    State state = dca.initial(memory);
    state.carried[0][0][0] = -30;
    state.carried[0][0][8] = 0;
    state.alignment = state.carried[0].exp();
    const Mechanism::Stepper step = dca.stepper(1, {.kernels = choice});
    for (int count = 0; count < 300; ++count) step(zero, state, memory);
    EXPECT_GT(state.alignment[0][8].item<double>(), 0.999) << ops::name_of(choice);
  }
}

TEST(Control, LosesWeightToPadding) {
  const Problem problem({.steps = {20, 20}, .tokens = {3, 60}});
  const Tensor sums = control::coqui_scan(problem.feed, problem.weight, problem.dca, problem.memory,
                                          problem.layout, ops::Kernels::kFused)
                          .alignments.sum(1);
  EXPECT_LT(sums.min().item<float>(), 0.9);
}

}  // namespace
}  // namespace tacodca::attention
