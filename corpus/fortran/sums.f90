! Reductions across teams, whose order cannot matter, and a square root.
program sums
  implicit none
  real(8), allocatable :: x(:)
  real(8) :: total, largest
  integer :: i
  x = [(real(i, 8)**2, i = 1, 500)]
  total = 0
  largest = 0
  !$omp target teams distribute parallel do reduction(+: total) map(to: x)
  do i = 1, 500
    total = total + sqrt(x(i))
  end do
  !$omp target teams distribute parallel do reduction(max: largest) map(to: x)
  do i = 1, 500
    largest = max(largest, x(i))
  end do
  if (total /= 125250 .or. largest /= 250000) error stop 1
end program
