# Runs PROGRAM under MPIEXEC on one, two and three ranks, and wants the same bits for every path's payoff.

# Open MPI otherwise refuses root, and more ranks than there are cores.
set(ENV{OMPI_ALLOW_RUN_AS_ROOT} 1)
set(ENV{OMPI_ALLOW_RUN_AS_ROOT_CONFIRM} 1)
set(ENV{OMPI_MCA_rmaps_base_oversubscribe} 1)
set(ENV{PRTE_MCA_rmaps_default_mapping_policy} :oversubscribe)

foreach(ranks 1 2 3)
  file(REMOVE payoffs-${ranks}.bin)
  execute_process(COMMAND "${MPIEXEC}" -n ${ranks} "${PROGRAM}" payoffs-${ranks}.bin
                  OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  # Under another MPI's launcher, each process would think itself alone.
  string(REGEX MATCHALL "rank [0-9]+ of ${ranks}:" started "${output}")
  list(LENGTH started count)
  if(NOT count EQUAL ranks)
    message(FATAL_ERROR "${count} of ${ranks} ranks took a share")
  endif()
  file(SHA256 payoffs-${ranks}.bin payoffs_${ranks})
  if(NOT payoffs_${ranks} STREQUAL payoffs_1)
    message(FATAL_ERROR "the payoffs of ${ranks} ranks differ from those of one")
  endif()
endforeach()
