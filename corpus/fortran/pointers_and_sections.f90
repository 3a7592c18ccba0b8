! Pointers, a section that does not start at its array's start, and a scalar
! that is allocatable.
program pointers_and_sections
  implicit none
  integer, pointer :: window(:)
  integer, allocatable, target :: line(:)
  real(8), allocatable :: planes(:, :), scalar
  integer :: i
  allocate(line(100), planes(4, 10), scalar)
  line = 0
  planes = 0
  scalar = 2
  window(11:) => line(41:60)
  !$omp target teams distribute parallel do map(tofrom: window)
  do i = 11, 30
    window(i) = i
  end do
  !$omp target teams distribute parallel do map(tofrom: planes(:, 5:8)) map(to: scalar)
  do i = 5, 8
    planes(2, i) = scalar * i
  end do
  if (sum(line) /= 410 .or. line(41) /= 11 .or. sum(planes) /= 52) error stop 1
end program
