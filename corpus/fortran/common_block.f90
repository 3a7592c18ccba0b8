! A common block of two types that is declared for the device.
module tallies
  implicit none
  integer :: counts(0:3)
  real(8) :: sums(0:3)
  common /totals/ counts, sums
  !$omp declare target(/totals/)
end module

program common_block
  use tallies
  implicit none
  counts = 0
  sums = 0
  !$omp target update to(counts, sums)
  !$omp target
  counts(1) = counts(1) + 1
  sums(3) = sums(3) + 2.5d0
  !$omp end target
  !$omp target update from(counts, sums)
  if (sum(counts) /= 1 .or. sum(sums) /= 2.5d0) error stop 1
end program
