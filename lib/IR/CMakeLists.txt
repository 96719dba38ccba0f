hmppc_add_library(IR USES hmppcSupport)
