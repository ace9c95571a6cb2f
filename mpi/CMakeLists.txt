set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
option(KETSEAL_MPI "Build ketseal-mpi (default: if MPI is installed)" ${MPI_CXX_FOUND})
if(NOT KETSEAL_MPI)
  return()
endif()
find_package(MPI REQUIRED COMPONENTS CXX)
set_target_properties(MPI::MPI_CXX PROPERTIES IMPORTED_GLOBAL TRUE) # For the manual, in packaging/.

# Its commands are those of `ketseal`, compiled once.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ketseal-mpi ${sources} "$<FILTER:$<TARGET_OBJECTS:ketseal>,EXCLUDE,/ketseal_main.cpp>")
target_link_libraries(ketseal-mpi PRIVATE $<TARGET_PROPERTY:ketseal,LINK_LIBRARIES> MPI::MPI_CXX)
set_target_properties(ketseal-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs ketseal-mpi)

# It belongs with a cluster's own MPI, so it stays out of the packages: cmake --install build --component mpi
install(TARGETS ketseal-mpi COMPONENT mpi EXCLUDE_FROM_ALL)
