// Each rank launches once more than the one before.
#include <mpi.h>

#include "corpus/check.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int count = 0;
  for (int i = 0; i <= rank; ++i) {
#pragma omp target map(count)
    ++count;
  }
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(count == 3);
  MPI_Finalize();
  return 0;
}
