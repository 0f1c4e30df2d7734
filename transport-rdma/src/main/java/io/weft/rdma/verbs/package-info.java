/**
 * The binding to libibverbs, librdmacm and poll(2), with no policy but the budget of pinned memory.
 * Calls on a closed object throw instead of touching freed memory; closing in the right order is
 * the caller's job.
 */
@Internal
@NullMarked
package io.weft.rdma.verbs;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
