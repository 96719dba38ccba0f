hmppc_add_library(Lower USES hmppcSchedule)
