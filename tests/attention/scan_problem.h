#pragma once

#include "attention/autocast.h"
#include "attention/gmm/gmm.h"
#include "attention/location/location.h"
#include "tacodca/amp.h"
#include "tests/support/tensors.h"

namespace tacodca::attention {

using amp::Precision;

struct Shape {
  std::vector<std::int64_t> steps{7, 5, 2};  // Falling, so that the layout keeps their order.
  std::vector<std::int64_t> tokens{9, 30, 4};
  std::int64_t lstm = 12;
  std::int64_t memory = 10;
  std::int64_t width = 14;
  std::int64_t filters = 3;
  std::int64_t filter_length = 21;
  int prior_length = 11;
  double floor = 0;
  at::Device device = at::kCPU;
  kernels::AttentionKind kind = kernels::AttentionKind::kDca;
  kernels::CellKind cell = kernels::CellKind::kLstm;
  bool sigmoid = false;
  at::ScalarType gates = at::kFloat;
};

/// The shape with each mechanism, on each cell.
inline std::vector<Shape> with_each_mechanism(Shape shape) {
  using enum kernels::AttentionKind;
  std::vector<Shape> shapes;
  for (const auto cell : {kernels::CellKind::kLstm, kernels::CellKind::kGru}) {
    for (const auto kind : {kDca, kGmm, kLocation}) {
      shape.kind = kind;
      shape.cell = cell;
      shape.sigmoid = cell == kernels::CellKind::kGru;
      shapes.push_back(shape);
    }
  }
  return shapes;
}

/// Random inputs for an attention scan, and a random linear loss on all that it returns.
struct Problem {
  StepLayout layout;
  LstmFeed feed;
  Tensor weight;
  DcaWeights dca;
  Memory memory;
  std::vector<Tensor> loss_weights;
  bool cuda_graphs = true;
  std::shared_ptr<const Mechanism> mechanism;
  std::vector<Tensor> mechanism_weights;

  explicit Problem(const Shape& s, int seed = 1) : layout(s.steps) {
    at::manual_seed(seed);
    const auto leaf = [&](at::IntArrayRef shape, double scale) {
      return (at::randn(shape) * scale).to(s.device).requires_grad_();
    };
    const auto mask = [&] {
      return (at::rand({layout.rows(), s.lstm}) > 0.2).to(s.device, at::kFloat) / 0.8;
    };
    const std::int64_t longest = std::ranges::max(s.tokens);
    feed = {leaf({layout.rows(), 4 * s.lstm}, 1), mask(), mask(), /*disposable=*/false, s.cell};
    feed.gates = feed.gates.detach().to(s.gates).requires_grad_();
    weight = leaf({4 * s.lstm, s.memory + s.lstm}, 0.2);
    dca = {leaf({s.width, s.lstm}, 0.5),
           leaf({s.width}, 0.3),
           leaf({s.filters * s.filter_length, s.width}, 0.3),
           leaf({s.filters + 1, s.filter_length}, 0.5),
           leaf({s.width, 2 * s.filters + 1}, 0.5),
           leaf({s.width}, 0.3),
           leaf({s.width}, 0.4),
           beta_binomial_prior(s.prior_length, 0.1, 0.9, s.floor)};
    memory = {leaf({layout.sequences(), longest, s.memory}, 1), s.tokens};
    for (const std::int64_t columns : {s.lstm, s.memory, longest})
      loss_weights.push_back(at::randn({layout.rows(), columns}).to(s.device));

    std::vector<Tensor>& w = mechanism_weights;
    if (s.kind == kernels::AttentionKind::kGmm) {
      w = {dca.query, dca.query_bias, leaf({3 * s.filters, s.width}, 0.1), leaf({3 * s.filters}, 0.5)};
      w[3].detach().add_(1);
      mechanism = std::make_shared<Gmm>(GmmWeights{w[0], w[1], w[2], w[3]});
    } else if (s.kind == kernels::AttentionKind::kLocation) {
      w = {dca.query,
           leaf({s.width, s.memory}, 0.3),
           leaf({s.filters, 2, s.filter_length}, 0.5),
           leaf({s.width, s.filters}, 0.5),
           dca.energy,
           leaf({1}, 1)};
      mechanism =
          std::make_shared<LocationSensitive>(LocationWeights{w[0], w[1], w[2], w[3], w[4], w[5], s.sigmoid});
      if (!s.sigmoid) w.pop_back();  // A softmax does not see the bias, so its gradient is only rounding.
    } else {
      w = dca.tensors();
      mechanism = std::make_shared<Dca>(dca);
    }
  }

  std::vector<Tensor> leaves() const {
    std::vector<Tensor> all = mechanism_weights;
    all.insert(all.end(), {feed.gates, memory.values, weight});
    return all;
  }

  /// The three outputs, then the loss.
  std::vector<Tensor> forward(ops::Kernels path, Precision precision = Precision::kFp32) const {
    const amp::Autocast autocast(precision);
    ops::ExecutionContext context = autocast_context(weight.device(), path);
    context.cuda_graphs = cuda_graphs;
    const auto [queries, contexts, alignments] = mechanism->scan(feed, weight, memory, layout, context);
    const Tensor scored = alignments.narrow(1, 0, loss_weights[2].size(1));
    return {queries, contexts, alignments,
            (at::cat({queries, contexts, scored}, 1).to(at::kDouble) * at::cat(loss_weights, 1)).sum()};
  }

  /// The three outputs, then the gradient of each leaf.
  std::vector<Tensor> run(ops::Kernels path, Precision precision = Precision::kFp32) const {
    std::vector<Tensor> results = forward(path, precision);
    const std::vector<Tensor> gradients = torch::autograd::grad({results.back()}, leaves());
    results.pop_back();
    results.insert(results.end(), gradients.begin(), gradients.end());
    return results;
  }
};

inline void expect_paths_agree(const Problem& problem, Precision precision = Precision::kFp32,
                               double tolerance = 3e-4) {
  const std::vector<Tensor> fused = problem.run(ops::Kernels::kFused, precision);
  const std::vector<Tensor> reference = problem.run(ops::Kernels::kReference, precision);
  for (std::size_t i = 0; i < fused.size(); ++i)
    EXPECT_TRUE(testing::close(fused[i], reference[i], tolerance)) << "result " << i;
}

inline void expect_each_mechanism_agrees(const Shape& sizes, Precision precision = Precision::kFp32,
                                         double tolerance = 3e-4, int seed = 1) {
  for (const Shape& shape : with_each_mechanism(sizes)) {
    SCOPED_TRACE(::testing::Message() << "attention " << static_cast<int>(shape.kind) << ", cell "
                                      << static_cast<int>(shape.cell));
    expect_paths_agree(Problem(shape, seed), precision, tolerance);
  }
}

}  // namespace tacodca::attention
