hmppc_add_library(FrontendC USES hmppcDirective hmppcIR PRIVATELY_USES hmppcAnalysis hmppc::clang)
