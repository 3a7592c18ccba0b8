! Allocatables with their own lower bounds, passed as assumed-shape arrays.
module relaxation
  implicit none
contains
  subroutine sweep(old, new, weight)
    real(8), intent(in) :: old(0:, 0:), weight
    real(8), intent(inout) :: new(0:, 0:)
    integer :: i, j, rows, columns
    rows = size(old, 1) - 2
    columns = size(old, 2) - 2
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, columns
      do i = 1, rows
        new(i, j) = weight * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine
end module

program jacobi
  use relaxation
  implicit none
  real(8), allocatable :: u(:, :), v(:, :), a(:, :), b(:, :)
  integer :: step
  allocate(u(0:13, 0:9), v(0:13, 0:9))
  u = 0
  u(0, :) = 1
  v = u
  a = u
  b = u
  !$omp target data map(tofrom: u) map(to: v)
  do step = 1, 2
    call sweep(u, v, 0.25d0)
    call sweep(v, u, 0.25d0)
  end do
  !$omp end target data
  do step = 1, 2
    b(1:12, 1:8) = 0.25d0 * (a(0:11, 1:8) + a(2:13, 1:8) + a(1:12, 0:7) + a(1:12, 2:9))
    a(1:12, 1:8) = 0.25d0 * (b(0:11, 1:8) + b(2:13, 1:8) + b(1:12, 0:7) + b(1:12, 2:9))
  end do
  if (any(u /= a) .or. u(1, 4) == 0) error stop 1
end program
