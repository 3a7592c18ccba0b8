! Variables and a function that are declared for the device.
module constants
  implicit none
  real(8) :: weights(4)
  integer :: calls = 0
  !$omp declare target(weights, calls)
contains
  real(8) function weighted(x, which)
    !$omp declare target
    real(8), value :: x
    integer, value :: which
    weighted = x * weights(which)
  end function
end module

program module_variables
  use constants
  implicit none
  real(8) :: values(16)
  integer :: i, round
  weights = [1, 2, 4, 8]
  values = 1
  !$omp target update to(weights)
  do round = 1, 2
    !$omp target teams distribute parallel do map(tofrom: values)
    do i = 1, 16
      values(i) = weighted(values(i), mod(i, 4) + 1)
    end do
    !$omp target
    calls = calls + 1
    !$omp end target
  end do
  !$omp target update from(calls)
  if (sum(values) /= 340 .or. calls /= 2) error stop 1
end program
