! An allocatable component, and an array of a derived type.
program derived_types
  implicit none
  type particle
    integer(2) :: species
    real(8) :: position(3)
  end type
  type mesh
    integer :: cells
    real(8), allocatable :: density(:, :)
  end type
  type(particle), allocatable :: swarm(:)
  type(mesh) :: grid
  integer :: i
  allocate(swarm(20), grid%density(-1:2, 5))
  swarm = particle(1_2, 0d0)
  grid%density = 1
  !$omp target teams distribute parallel do map(tofrom: swarm)
  do i = 1, 20
    swarm(i)%position(2) = i * 1.5d0
  end do
  !$omp target map(tofrom: grid%density)
  grid%density(0, 3) = 7
  !$omp end target
  if (sum(swarm%position(2)) /= 315 .or. sum(grid%density) /= 26) error stop 1
end program
