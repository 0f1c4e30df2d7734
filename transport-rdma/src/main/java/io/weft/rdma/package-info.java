/**
 * The RDMA transport's entry points, and what a host must have for it. May use the packages below
 * it.
 */
@Internal
@NullMarked
package io.weft.rdma;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
