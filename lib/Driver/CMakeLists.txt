hmppc_add_library(Driver USES hmppcEmit hmppcFrontendC hmppcLower)
