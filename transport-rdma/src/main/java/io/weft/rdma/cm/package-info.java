/**
 * Connection management, shared by RC and UD: the RDMA threads, the order of tear-down, connects
 * and multicast joins. May use {@code verbs} and {@code path}.
 */
@Internal
@NullMarked
package io.weft.rdma.cm;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
