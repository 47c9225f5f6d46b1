#include "distributed/group.h"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <string>
#include <thread>

#include "io/error.h"
#include "io/parallel.h"

#ifdef TACODCA_MPI
#include "distributed/nccl_link.h"
#include "distributed/open_mpi.h"
#include "distributed/watchdog.h"
#endif

namespace tacodca::distributed {
namespace {

/// The first of these environment variables that is set; `least` without one.
int number_from(std::initializer_list<const char*> variables, int least = 1) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable))
      return std::max(least, static_cast<int>(std::strtol(value, nullptr, 10)));
  }
  return least;
}

int launched_ranks() { return number_from({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}); }

}  // namespace

#ifdef TACODCA_MPI

/// MPI's default error handler ends the job, so no call's result is checked.
class Group::Connection {
 public:
  Connection(double timeout_seconds, Group& group) : watchdog_(timeout_seconds) {
    int provided = 0;
    watchdog_.guard([&] { mpi_.init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided); });
    mpi_.comm_rank(mpi_.world, &group.rank_);
    mpi_.comm_size(mpi_.world, &group.size_);
  }
  /// A rank that fails leaves without the others, which makes the launcher end them too.
  ~Connection() {
    if (std::uncaught_exceptions() == 0) watchdog_.guard(mpi_.finalize);
  }

  template <class Number>
  void all_reduce(std::span<Number> values) {
    MPI_Datatype type = sizeof(Number) == sizeof(float) ? mpi_.floats : mpi_.doubles;
    watchdog_.guard([&] {
      mpi_.allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, mpi_.sum,
                     mpi_.world);
    });
  }
  void all_reduce_on_gpu(const Group& group, GpuArray values, void* stream) {
    watchdog_.guard([&] {
      if (!nccl_) nccl_.emplace(mpi_, group.rank_, group.size_);
      nccl_->all_reduce(values, stream);
    });
  }
  void watch(const std::function<void()>& wait) { watchdog_.guard(wait); }
  void wait() const { mpi_.barrier(mpi_.world); }

 private:
  OpenMpi mpi_;
  Watchdog watchdog_;
  std::optional<NcclLink> nccl_;
};

#else

class Group::Connection {
 public:
  Connection(double /*timeout_seconds*/, Group& /*group*/) {
    throw io::InputError("started as one of " + std::to_string(launched_ranks()) +
                         " ranks, but built without MPI; install Open MPI and build again");
  }
  template <class Number>
  void all_reduce(std::span<Number> /*values*/) {}
  static void all_reduce_on_gpu(const Group& /*group*/, GpuArray /*values*/, void* /*stream*/) {}
  static void watch(const std::function<void()>& /*wait*/) {}
  static void wait() {}
};

#endif

Group::Group() = default;
Group::Group(Group&&) noexcept = default;
Group::~Group() = default;

Group Group::join(double timeout_seconds) {
  Group group;
  if (launched_ranks() == 1) return group;
  group.connection_ = std::make_unique<Connection>(timeout_seconds, group);
  if (group.size_ != launched_ranks()) {
    throw io::InputError("the launcher started " + std::to_string(launched_ranks()) +
                         " ranks, but MPI joined " + std::to_string(group.size_) +
                         "; use `srun --mpi=pmix`, or the mpirun of this build's MPI");
  }
  return group;
}

void Group::all_reduce(std::span<float> values) const {
  if (connection_) connection_->all_reduce(values);
}

void Group::all_reduce(std::span<double> values) const {
  if (connection_) connection_->all_reduce(values);
}

bool Group::any(bool mine) const {
  double count = mine ? 1 : 0;
  all_reduce(std::span(&count, 1));
  return count > 0;
}

void Group::all_reduce_on_gpu(GpuArray values, void* stream) const {
  if (connection_) connection_->all_reduce_on_gpu(*this, values, stream);
}

void Group::watch(const std::function<void()>& wait) const {
  connection_ ? connection_->watch(wait) : wait();
}

void Group::wait_without_limit() const {
  if (connection_) connection_->wait();
}

bool has_nccl() {
#ifdef TACODCA_NCCL
  return true;
#else
  return false;
#endif
}

int local_rank() {
  return number_from({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}, 0);
}

int default_threads() {
  const int share = static_cast<int>(std::thread::hardware_concurrency()) /
                    number_from({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  const int asked = number_from({"OMP_NUM_THREADS"}, 0);
  return std::clamp(asked > 0 ? asked : share, 1, io::available_cores());
}

}  // namespace tacodca::distributed
