/* What host directives become. Only generated code includes this file. */
#ifndef HMPP_DIRECTIVES_H
#define HMPP_DIRECTIVES_H

#include "code.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HMPPRT_UNKNOWN_SIZE (-1L)
#define HMPPRT_UNKNOWN_ORIGIN (-__LONG_MAX__ - 1)
#define HMPPRT_MAX_RANK 8
#define HMPPRT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HMPPRT_MAX(a, b) ((a) < (b) ? (b) : (a))

enum HMPPRT_WIDE hmpprt_io {
  HMPPRT_IO_UNSET,
  HMPPRT_IO_IN,
  HMPPRT_IO_OUT,
  HMPPRT_IO_INOUT,
  HMPPRT_IO_NONE
};

enum HMPPRT_WIDE hmpprt_transfer {
  HMPPRT_TRANSFER_UNSET,
  HMPPRT_TRANSFER_ATCALL,
  HMPPRT_TRANSFER_MANUAL,
  HMPPRT_TRANSFER_ATFIRSTCALL, /* Also `const`. */
  HMPPRT_TRANSFER_AUTO
};

/* What the body may do with an array. Overwritten: it writes all of the size that `describe`
   gives, and reads nothing before writing it. Gives bounds: `describe` would read its first
   element. */
enum hmpprt_use {
  HMPPRT_READ = 1,
  HMPPRT_WRITTEN = 2,
  HMPPRT_OVERWRITTEN = 4,
  HMPPRT_GIVES_BOUNDS = 8
};

/* Each of the first four is the property of that name. */
enum hmpprt_flag {
  HMPPRT_MIRROR = 1,
  HMPPRT_PINNED = 2,
  HMPPRT_NOUPDATE = 4,  /* Read from a callsite's argument, which repeats the codelet's. */
  HMPPRT_PRELOADED = 8, /* advancedload=true; likewise. */
  /* A region's scalar that the body writes, passed as an array of one. It comes back whatever the
     directives say, and the region then waits for it. */
  HMPPRT_RESULT = 16,
  HMPPRT_ROW_LENGTH = 32, /* A hidden `long` that the runtime sets; see hmpprt_table. */
  HMPPRT_EXCHANGED = 64,  /* A pointer member that the body assigns, or assigns to another. */
  HMPPRT_IN_PLACE = 128,  /* A scalar that the function reads where it lies: C++'s `const T &`. */
  /* A callsite of Fortran may not see its codelet. It turns that one's flags off with these. */
  HMPPRT_UPDATE = 256,
  HMPPRT_NOT_PRELOADED = 512,
  HMPPRT_TEMPORARY = 1024 /* The host's memory ends with the call. */
};

/* Extents in elements, outermost first, which place a section. Rank 0 if they are not known; only
   the outermost may be HMPPRT_UNKNOWN_SIZE. */
typedef struct hmpprt_shape {
  int rank;
  long extents[HMPPRT_MAX_RANK];
  /* The lower bounds that a section of Fortran counts from, in the same order. None in C. */
  int origin_count;
  long origins[HMPPRT_MAX_RANK];
} hmpprt_shape;

/* Elements from `first` up to but not including `end`, counted from the argument's address. */
typedef struct hmpprt_span {
  long first;
  long end;
} hmpprt_span;

/* What is known of an array at one call. The runtime fills it with "not known", and `describe`
   overwrites what it can tell. */
typedef struct hmpprt_extent {
  long elements; /* From the codelet's directive or the declarator. A negative size counts as 0. */
  hmpprt_shape shape;
  /* If set, the body reads nothing outside `read` and writes nothing outside `written`. They may
     be empty, and may start below 0. They give the size where nothing else does. */
  int has_footprint;
  hmpprt_span read;
  hmpprt_span written;
  /* The host is sure to own these elements. The rest of the footprint is touched only if the data
     says so, and may belong to another object, or to none. This and `filled` need no footprint. */
  hmpprt_span owned;
  /* The body writes all of these, and reads nothing of the array before writing it. */
  hmpprt_span filled;
  /* Set by the runtime: the body will see the first element that the host holds now. */
  int is_current;
} hmpprt_extent;

enum HMPPRT_WIDE hmpprt_member_kind {
  HMPPRT_MEMBER_INLINE,  /* The member's own bytes. */
  HMPPRT_MEMBER_POINTER, /* What it points to. */
  HMPPRT_MEMBER_ADDRESS, /* The pointer itself, as a number. */
  HMPPRT_MEMBER_PRESENCE /* An `int`: whether it is not null. */
};

/* Where a hidden parameter lies in a struct, or behind one. */
typedef struct hmpprt_member {
  enum hmpprt_member_kind kind;
  int formal;                    /* That holds it; or -1, and then the next is set. */
  const volatile void *variable; /* The address of the file-scope variable that holds it. */
  const char *path;              /* As selectors spell it: ".mesh.x" of `g->mesh->x`. */
  /* The first counts from the holder's value, and each other from where the pointer at the
     previous one leads. */
  int offset_count;
  long offsets[HMPPRT_MAX_RANK];
} hmpprt_member;

/* A table of pointers to rows, or to further tables. The body sees a dense array. */
typedef struct hmpprt_table {
  int rank;
  /* The parameters that take that array's extents, but for the outermost; -1 where none does. */
  int lengths[HMPPRT_MAX_RANK];
  /* With a null `row`, fills the spans of parts[i] with the subscripts of dimension i. Otherwise
     those of parts[0], with the elements of the row that has these subscripts. May be null. */
  void (*describe)(void *const *values, const hmpprt_extent *extents, const long *row,
                   hmpprt_extent *parts);
} hmpprt_table;

typedef struct hmpprt_parameter {
  const char *name;
  int is_array;
  long element_bytes; /* Of a scalar, its size. */
  enum hmpprt_io io;
  enum hmpprt_transfer transfer;
  int uses;
  long constant_elements; /* The size if no argument affects it, else HMPPRT_UNKNOWN_SIZE. */
  int flags;
  hmpprt_shape constant_shape; /* Likewise. */
  /* Of a file-scope variable, its address, by which a resident is recognised. Otherwise null. */
  const volatile void *variable;
  const hmpprt_member *member; /* Null unless it is one; so is the next. */
  const hmpprt_table *table;
} hmpprt_parameter;

/* Made by the file that defines the function or holds the region, once for each label. */
typedef struct hmpprt_codelet {
  hmpprt_position position;
  const char *group; /* Empty if there is none; so is the label. */
  const char *label;
  const char *function;
  int formal_count; /* Of a region, the variables that it uses. */
  int hidden_count; /* File-scope variables, members and row lengths, after the formals. */
  const hmpprt_parameter *parameters;
  long result_bytes;
  /* Given values[i] for the formals, sets it for the file-scope variables. If this is null, each
     call gives the values of all parameters. */
  void (*bind)(void **values);
  /* Given values[i] for all parameters, fills extents[i] for each array. */
  void (*describe)(void *const *values, hmpprt_extent *extents);
  /* Calls the user's function with the formals. Null for a region and for Fortran, whose
     code runs where it stands. */
  void (*original)(void *const *values, void *result);
  const hmpprt_code *code; /* Null if it stays on the host. */
  int is_static;           /* No other file's callsite can mean this function. */
  /* Equal in the copies that several files make of a codelet in a header, which are one label.
     May be null. */
  const char *digest;
  /* `cond` and `device`, over the formals. Each may be null. */
  int (*condition)(void *const *values);
  long (*device)(void *const *values);
  int is_region;
} hmpprt_codelet;

enum HMPPRT_WIDE hmpprt_scope {
  HMPPRT_SCOPE_OWN,      /* args[a]: of the directive's label, or with none, of any member. */
  HMPPRT_SCOPE_LABEL,    /* args[f::a] */
  HMPPRT_SCOPE_ANY,      /* Of every member that has such a formal. */
  HMPPRT_SCOPE_RESIDENT, /* args[::r] */
  HMPPRT_SCOPE_DATA      /* data[p]: a mirror. The name is the expression's text. */
};

/* One item of args[...] or data[...]. */
typedef struct hmpprt_selector {
  enum hmpprt_scope scope;
  const char *label;
  const char *name; /* "*" for all; "g.u" for `g->u`; null to select by index. */
  int index;
} hmpprt_selector;

/* All that it selects shares one buffer. `mapbyname` makes one for each name. */
typedef struct hmpprt_map {
  hmpprt_position position;
  int selector_count;
  const hmpprt_selector *selectors;
} hmpprt_map;

typedef struct hmpprt_resident {
  hmpprt_position position;
  hmpprt_parameter parameter;
  /* Gives the host memory, and fills in the size, as they are now: the variable may be a pointer.
   */
  const volatile void *(*describe)(hmpprt_extent *extent);
} hmpprt_resident;

/* What one file says of a group. The runtime adds these up by name, and takes repeats as one. */
typedef struct hmpprt_group {
  hmpprt_position position;
  const char *name;
  enum hmpprt_transfer transfer;
  int (*condition)(void); /* May be null; so may `device`. */
  long (*device)(void);
  int map_count;
  const hmpprt_map *maps;
  int resident_count;
  const hmpprt_resident *residents;
} hmpprt_group;

/* One dimension of a section. It counts from the shape's origin, and includes both ends. */
typedef struct hmpprt_range {
  long first;
  long last;
  long step;
} hmpprt_range;

/* What one directive says of one argument. */
typedef struct hmpprt_argument {
  hmpprt_selector selector;
  int is_listed; /* It stands bare: it is moved, allocated, freed or waited for. */
  int flags;
  enum hmpprt_io io;
  enum hmpprt_transfer transfer;
  /* The host memory (of a scalar, its address), or null. An inferred address or size comes from a
     callsite's text or a variable's name, and may yield to one that an earlier clause stated. Of
     a member, the inferred address is its holder's. */
  const volatile void *address;
  int is_address_inferred;
  long elements;
  int is_size_inferred;
  long element_bytes;        /* Of data[...] alone. */
  const hmpprt_shape *shape; /* From `of`, else from whatever gave the size. May be null. */
  int section_rank;          /* 0 without a section. */
  const hmpprt_range *section;
  /* Of a load that knows no size: the formals of the argument's codelet as its callsite will have
     them, for `describe`. An entry is null where that is not known; so may this be. */
  void *const *values;
} hmpprt_argument;

typedef struct hmpprt_directive {
  hmpprt_position position;
  const char *group;
  const char *label;
  const hmpprt_codelet *codelet; /* Null if another file defines it: the label then finds it. */
  int is_asynchronous;
  int argument_count;
  const hmpprt_argument *arguments;
  const char *function; /* The function of the label's codelet directive, if one is in sight. */
  int is_declined;      /* Its own `cond` is false. */
  int has_device;
  long device;
  /* Since this thread's last hmpprt_begin_quiet, only directives can have changed host arrays. */
  int is_quiet;
  const char *reason; /* Why it is declined, if not by a `cond`. */
} hmpprt_directive;

/* Called before main, and when a shared library is loaded, in any order. */
void hmpprt_register(const hmpprt_codelet *codelet);
void hmpprt_register_group(const hmpprt_group *group);

/* values[i] points to the value of formal i. Zero if no file made a codelet of this label: the
   caller then calls the function itself. */
int hmpprt_callsite(const hmpprt_directive *directive, void *const *values, void *result);

/* Null if the region has run, or is queued. Otherwise the caller runs the block as written, and
   then hands this to hmpprt_end_region. */
typedef struct hmpprt_host_run hmpprt_host_run;
hmpprt_host_run *hmpprt_region(const hmpprt_directive *directive, void *const *values);
void hmpprt_end_region(hmpprt_host_run *run);

void hmpprt_acquire(const hmpprt_directive *directive);
void hmpprt_allocate(const hmpprt_directive *directive);
void hmpprt_free(const hmpprt_directive *directive);
void hmpprt_release(const hmpprt_directive *directive);
void hmpprt_advancedload(const hmpprt_directive *directive);
void hmpprt_delegatedstore(const hmpprt_directive *directive);
void hmpprt_synchronize(const hmpprt_directive *directive);

/* Starts a stretch of host code in which `transfer=auto` need not repeat an upload. */
void hmpprt_begin_quiet(void);

#ifdef __cplusplus
}
#endif

#endif
