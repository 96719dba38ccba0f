hmppc_add_library(Report USES hmppcSchedule)
