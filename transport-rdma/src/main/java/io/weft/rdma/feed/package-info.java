/**
 * Topics on RDMA: registered rings, multicast notices of their heads, and the Reads that fetch
 * them. May use {@code cm} and {@code verbs}.
 */
@Internal
@NullMarked
package io.weft.rdma.feed;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
