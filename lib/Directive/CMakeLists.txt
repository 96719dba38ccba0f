hmppc_add_library(Directive USES hmppcSupport)
