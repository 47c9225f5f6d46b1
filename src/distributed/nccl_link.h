#pragma once

#include <stdexcept>
#include <string>

#include "distributed/group.h"
#include "distributed/open_mpi.h"

#ifdef TACODCA_NCCL
#include <nccl.h>
#endif

namespace tacodca::distributed {

#ifdef TACODCA_NCCL

/// The GPUs of all MPI ranks. It is left for the process's end to close, since closing waits for every rank.
class NcclLink {
 public:
  NcclLink(const OpenMpi& mpi, int rank, int size) {
    ncclUniqueId id{};
    if (rank == 0) check(ncclGetUniqueId(&id));
    mpi.bcast(&id, sizeof(id), mpi.bytes, 0, mpi.world);
    check(ncclCommInitRank(&communicator_, size, id, rank));
  }

  void all_reduce(GpuArray values, void* stream) const {
    check(ncclAllReduce(values.data, values.data, values.count, values.doubles ? ncclDouble : ncclFloat,
                        ncclSum, communicator_, static_cast<cudaStream_t>(stream)));
  }

 private:
  static void check(ncclResult_t result) {
    if (result == ncclSuccess) return;
    throw std::runtime_error(std::string("NCCL: ") + ncclGetErrorString(result) +
                             "; each rank needs a GPU of its own, and NCCL_DEBUG=WARN says more");
  }

  ncclComm_t communicator_ = nullptr;
};

#else

class NcclLink {
 public:
  NcclLink(const OpenMpi& /*mpi*/, int /*rank*/, int /*size*/) {
    throw std::logic_error("this build has no NCCL");
  }
  void all_reduce(GpuArray /*values*/, void* /*stream*/) const {}
};

#endif

}  // namespace tacodca::distributed
