/* What the mock driver takes for a fatbin: one kernel, as a host function that runs one thread. */
typedef struct mock_module {
  const char *kernel;
  void (*run)(long thread, void **arguments);
} mock_module;

/* The mock's addresses have this bit set, so that the host cannot follow them. */
#define MOCK_TAG (1ULL << 62)
#define MOCK_UNTAG(address) ((void *)((unsigned long long)(address) ^ MOCK_TAG))
