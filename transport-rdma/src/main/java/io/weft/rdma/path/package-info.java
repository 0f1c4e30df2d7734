/**
 * The cache of InfiniBand path records. It has no native code, and uses no other package of this
 * module.
 */
@Internal
@NullMarked
package io.weft.rdma.path;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
