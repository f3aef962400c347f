// The processes that share the work: those that `mpirun` started, or this one alone in a build without MPI.
#pragma once

#ifdef OPTIONS_WITH_MPI
#include <mpi.h>
#endif

#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "poly/poly.h"

struct Share {
  std::size_t first;
  std::size_t count;
};

class Ranks {
 public:
  Ranks();
  ~Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// One rank's run of `total` things. The runs differ in length by one at most.
  Share share_of(int rank, std::size_t total) const {
    const std::size_t first = total * rank / size_;
    return {first, total * (rank + 1) / size_ - first};
  }

  /// The ranks of one machine take its GPUs in turn, unless `POLY_DEVICE` names the CPU or one GPU.
  poly::Device device() const {
#ifdef OPTIONS_WITH_CUDA
    const char* const variable = std::getenv("POLY_DEVICE");
    const std::string_view choice = variable == nullptr ? "" : variable;
    if ((choice.empty() || choice == "cuda") && poly::Device::cuda_count() > 1) {
      return poly::Device::cuda(local_rank_ % poly::Device::cuda_count());
    }
#endif
    return poly::Device::best();
  }

  /// Takes this rank's share of `rows` rows of `width` numbers. Gives rank 0 all the rows, and the others none.
  std::vector<float> gather(const std::vector<float>& share, std::size_t rows, std::size_t width) const;

  /// After a failure, ends the other ranks, which would wait for this one for ever.
  void abort() const;

 private:
  int rank_ = 0;
  int size_ = 1;
  [[maybe_unused]] int local_rank_ = 0;  ///< Among the ranks of this machine.
};

#ifdef OPTIONS_WITH_MPI

inline Ranks::Ranks() {
  // Kernels on the CPU run on threads, none of which calls MPI.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_free(&machine);
}

inline Ranks::~Ranks() { MPI_Finalize(); }

inline std::vector<float> Ranks::gather(const std::vector<float>& share, std::size_t rows, std::size_t width) const {
  std::vector<int> counts;
  std::vector<int> offsets;
  for (int rank = 0; rank < size_; ++rank) {
    counts.push_back(static_cast<int>(share_of(rank, rows).count * width));
    offsets.push_back(static_cast<int>(share_of(rank, rows).first * width));
  }
  std::vector<float> all(rank_ == 0 ? rows * width : 0);
  MPI_Gatherv(share.data(), counts[rank_], MPI_FLOAT, all.data(), counts.data(), offsets.data(), MPI_FLOAT, 0,
              MPI_COMM_WORLD);
  return all;
}

inline void Ranks::abort() const {
  if (size_ > 1) MPI_Abort(MPI_COMM_WORLD, 1);
}

#else

inline Ranks::Ranks() = default;
inline Ranks::~Ranks() = default;

inline std::vector<float> Ranks::gather(const std::vector<float>& share, std::size_t, std::size_t) const {
  return share;
}

inline void Ranks::abort() const {}

#endif
