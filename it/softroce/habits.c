/*
 * For LD_PRELOAD: gives a device the habits of other drivers. Each is set by an environment variable.
 *
 *   GRANTED_INLINE  grants no more inline bytes, and says so only in the queue pair's cap, as hns does
 *   REFUSED_INLINE  refuses to make a queue pair with so many inline bytes or more
 *   GRANTED_SENDS   grants no deeper send queue, and says so only in cap
 *   MAX_CQE         reports, and enforces, a smaller limit on a completion queue
 *   MAX_READS       reports a smaller limit on Reads in flight, which librdmacm then enforces
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static int limit(const char *name) {
  const char *value = getenv(name);
  return value ? atoi(value) : INT_MAX;
}

static int at_most(int value, const char *name) { return value < limit(name) ? value : limit(name); }

static void *look_up(void *library, const char *name) {
  void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  return real(library, name);
}

#define REAL(function) ((__typeof__(function) *)look_up(dlopen("libibverbs.so.1", RTLD_LAZY), #function))

struct ibv_qp *ibv_create_qp(struct ibv_pd *domain, struct ibv_qp_init_attr *asked) {
  if ((int)asked->cap.max_inline_data >= limit("REFUSED_INLINE")) {
    errno = EINVAL;
    return NULL;
  }
  asked->cap.max_inline_data = at_most(asked->cap.max_inline_data, "GRANTED_INLINE");
  asked->cap.max_send_wr = at_most(asked->cap.max_send_wr, "GRANTED_SENDS");
  return REAL(ibv_create_qp)(domain, asked);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries, void *user, struct ibv_comp_channel *channel,
                             int vector) {
  if (entries > limit("MAX_CQE")) {
    errno = EINVAL;
    return NULL;
  }
  return REAL(ibv_create_cq)(context, entries, user, channel, vector);
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device) {
  int failure = REAL(ibv_query_device)(context, device);
  device->max_cqe = at_most(device->max_cqe, "MAX_CQE");
  device->max_qp_rd_atom = at_most(device->max_qp_rd_atom, "MAX_READS");
  device->max_qp_init_rd_atom = at_most(device->max_qp_init_rd_atom, "MAX_READS");
  return failure;
}

/* Java looks its functions up in libibverbs itself, which would pass this library by. */
void *dlsym(void *library, const char *name) {
  if (strcmp(name, "ibv_create_cq") == 0) return ibv_create_cq;
  if (strcmp(name, "ibv_query_device") == 0) return ibv_query_device;
  return look_up(library, name);
}
