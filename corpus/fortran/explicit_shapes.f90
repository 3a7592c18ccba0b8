! Arrays without descriptors, mapped implicitly, of several types.
subroutine combine(low, high, a, b, c, factor, shift)
  implicit none
  integer :: low, high, i
  real :: a(low:high), b(low:high), factor
  complex(8) :: c(low:high, 2), shift
  !$omp target teams distribute parallel do
  do i = low, high
    c(i, 2) = factor * a(i) - b(i) + shift
  end do
end subroutine

program explicit_shapes
  implicit none
  real :: a(-3:40), b(-3:40)
  complex(8) :: c(-3:40, 2)
  integer(8) :: table(2:4, -1:1, 2)
  logical :: is_even(6)
  integer :: i
  a = [(i, i = -3, 40)]
  b = 1
  c = 0
  call combine(-3, 40, a, b, c, 2.0, (0.5d0, 1d0))
  if (any(c(:, 2) /= 2 * a - 1 + (0.5d0, 1d0)) .or. any(c(:, 1) /= 0)) error stop 1
  table = 0
  is_even = .false.
  !$omp target map(tofrom: table, is_even)
  table(3, 0, 2) = 7
  is_even(4) = .true.
  !$omp end target
  if (sum(table) /= 7 .or. count(is_even) /= 1) error stop 2
end program
