hmppc_add_library(Analysis USES hmppcIR PRIVATELY_USES hmppc::isl)
