hmppc_add_library(Support USES hmppc::llvm)
