#ifdef __cplusplus
extern "C" {
#endif

#pragma hmpp in_c codelet, target=CUDA, args[a].size={n}
void scale_in_c(int n, float factor, float *a);

#ifdef __cplusplus
}
#endif
