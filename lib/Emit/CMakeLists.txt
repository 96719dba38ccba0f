hmppc_add_library(Emit USES hmppcIR)
