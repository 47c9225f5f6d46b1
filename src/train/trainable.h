#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>

#include "ops/execution_context.h"
#include "train/optimizer.h"
#include "train/validation.h"

namespace tacodca::train {

struct ParameterGroup {
  std::shared_ptr<Optimizer> optimizer;               ///< It holds the group's weights.
  std::function<double(std::int64_t)> learning_rate;  ///< Gives the rate for a step.
};

/// What the losses are averaged over, such as "frames".
using Totals = std::map<std::string, double>;

/// One rank's shard of a step's examples. It may be empty.
struct Batch {
  std::any examples;               ///< Only the model looks inside.
  std::vector<std::string> names;  ///< The name of each example, for messages.
  Totals totals;                   ///< Counted over this shard only.
  NamedValues schedule;            ///< Logged with the step, such as the reduction factor.
  int stage = 0;                   ///< What Trainable::stage_at gives for its step.
  /// The fewest parts to split it into; the memory probe may find that more are needed.
  int micro_batches = 1;
};

/// Which batch is wanted. It must be a pure function of these, or a resumed run would differ.
struct BatchKey {
  std::int64_t step;
  std::uint64_t seed;
  int rank = 0;
  int ranks = 1;
};

/// The examples from `begin` up to `end`.
struct MicroBatch {
  const Batch& batch;
  std::size_t begin;
  std::size_t end;
  /// Counted over the whole batch on all ranks, so that the losses of its parts add up.
  const Totals& totals;
};

struct LossTerm {
  std::string name;
  /// The one parameter group that learns from it, as a discriminator does from its own loss. By default all
  /// do.
  std::optional<std::size_t> group;
};

struct ForwardPass {
  std::map<std::string, Tensor> losses;  ///< FP32 scalars by the terms' names. Their sum must be positive.
  /// Each module's output, in forward order, to find where a NaN arose.
  std::vector<ops::NamedTensor> outputs;
};

/// All that the trainer knows of a model. Steps count from 1.
class Trainable {
 public:
  virtual ~Trainable() = default;

  /// Makes new optimisers for the weights. It is called once.
  virtual std::vector<ParameterGroup> parameter_groups() = 0;
  virtual std::vector<LossTerm> loss_terms() const = 0;
  virtual Batch batch(const BatchKey& key) = 0;
  virtual ForwardPass losses(const MicroBatch& part, const ops::ExecutionContext& context) = 0;
  /// Scores the model on held-out data, on the main rank and without gradients. A dry run does the least work
  /// that exercises every part, and its result is not kept.
  virtual Validation validate(const ops::ExecutionContext& context, bool dry_run) = 0;

  /// The model as its users load it. The tensors are its own, not copies.
  virtual ops::StateDict save() const = 0;
  /// save() for the run's best model, which people pass on. It leaves out what is private, such as paths.
  virtual ops::StateDict save_to_share() const { return save(); }
  /// What else a checkpoint must hold.
  virtual nlohmann::json progress() const { return nlohmann::json::object(); }
  /// Restores what save() and progress() returned.
  virtual void load(const ops::StateDict& saved, const nlohmann::json& progress) = 0;

  /// The tensors that a forward pass changes, such as batch norm's running mean. They are averaged over the
  /// ranks, and restored after a skipped step.
  virtual std::vector<Tensor> running_statistics() const { return {}; }
  /// The stage of the schedule that a step is in. The last checkpoint of each stage is kept. It is called
  /// from another thread too.
  virtual int stage_at(std::int64_t /*step*/) const { return 0; }
  /// Whether the losses of `step` are not to be compared with those of the last update.
  virtual bool changes_task(std::int64_t /*step*/) const { return false; }
  virtual void finish_step(std::int64_t /*step*/, bool /*updated*/) {}

  /// For the memory probe: a rank's largest batch in each stage from `step` on, the most demanding first.
  /// Its longest examples come last, since the last micro-batch is the largest.
  virtual std::vector<Batch> largest_batches(std::int64_t /*step*/, int /*ranks*/) { return {}; }
  /// Adds a batch to the checkpoint of a failed step, for `tacodca replay`. Returns false if the model cannot
  /// store a batch.
  virtual bool save_batch(const Batch& /*batch*/, ops::StateDict& /*checkpoint*/) const { return false; }
};

}  // namespace tacodca::train
