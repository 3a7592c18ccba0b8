! Arrays of derived types that end in padding: plain, nested and extended.
program padded_types
  implicit none
  type cell
    real(8) :: pressure
    integer :: material
  end type
  type, extends(cell) :: wall
    logical(1) :: sliding
  end type
  type patch
    type(cell) :: corners(3)
    real :: area
  end type
  type(cell) :: cells(8)
  type(cell), allocatable :: spare(:)
  type(wall) :: walls(8)
  type(patch) :: patches(8)
  allocate(spare(8))
  cells = cell(1d0, 1)
  spare = cell(1d0, 1)
  walls = wall(1d0, 1, .false.)
  patches = patch(cell(1d0, 1), 1.0)
  !$omp target map(tofrom: cells)
  cells(6)%pressure = 2.5d0
  !$omp end target
  !$omp target map(tofrom: spare)
  spare(7)%pressure = 2.5d0
  !$omp end target
  !$omp target map(tofrom: walls)
  walls(5)%pressure = 2.5d0
  !$omp end target
  !$omp target map(tofrom: patches)
  patches(4)%corners(3)%pressure = 2.5d0
  !$omp end target
  if (sum(cells%pressure + spare%pressure + walls%pressure + patches%corners(3)%pressure) /= 38) error stop 1
end program
