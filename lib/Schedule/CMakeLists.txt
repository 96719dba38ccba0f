hmppc_add_library(Schedule USES hmppcTransform)
