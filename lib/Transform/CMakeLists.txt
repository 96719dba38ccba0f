hmppc_add_library(Transform USES hmppcAnalysis)
