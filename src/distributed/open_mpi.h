#pragma once

// Open MPI is loaded when a rank first needs it, because its transports take 0.4 s to start.

#include <dlfcn.h>
#include <mpi.h>

#include <string>

#include "io/error.h"

namespace tacodca::distributed {

template <class Pointer>
Pointer mpi_symbol(const char* name) {
  static void* const kLibrary = dlopen(TACODCA_MPI, RTLD_NOW | RTLD_GLOBAL);
  void* symbol = kLibrary == nullptr ? nullptr : dlsym(kLibrary, name);
  if (symbol == nullptr) {
    throw io::InputError(std::string("several ranks need Open MPI's " TACODCA_MPI " (") + dlerror() +
                         "); install it, or put its folder in LD_LIBRARY_PATH");
  }
  return reinterpret_cast<Pointer>(symbol);
}

#define TACODCA_MPI_FUNCTION(name) mpi_symbol<decltype(&(name))>(#name)

/// The constants of mpi.h are the addresses of the library's objects, so they are looked up too.
struct OpenMpi {
  decltype(&MPI_Init_thread) init_thread = TACODCA_MPI_FUNCTION(MPI_Init_thread);
  decltype(&MPI_Finalize) finalize = TACODCA_MPI_FUNCTION(MPI_Finalize);
  decltype(&MPI_Comm_rank) comm_rank = TACODCA_MPI_FUNCTION(MPI_Comm_rank);
  decltype(&MPI_Comm_size) comm_size = TACODCA_MPI_FUNCTION(MPI_Comm_size);
  decltype(&MPI_Allreduce) allreduce = TACODCA_MPI_FUNCTION(MPI_Allreduce);
  decltype(&MPI_Bcast) bcast = TACODCA_MPI_FUNCTION(MPI_Bcast);
  decltype(&MPI_Barrier) barrier = TACODCA_MPI_FUNCTION(MPI_Barrier);
  MPI_Comm world = mpi_symbol<MPI_Comm>("ompi_mpi_comm_world");
  MPI_Datatype bytes = mpi_symbol<MPI_Datatype>("ompi_mpi_byte");
  MPI_Datatype floats = mpi_symbol<MPI_Datatype>("ompi_mpi_float");
  MPI_Datatype doubles = mpi_symbol<MPI_Datatype>("ompi_mpi_double");
  MPI_Op sum = mpi_symbol<MPI_Op>("ompi_mpi_op_sum");
};

}  // namespace tacodca::distributed
