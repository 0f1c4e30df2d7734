/**
 * A link on an RC queue pair: its credit, its buffers, its rendezvous transfers, and its connection
 * set-up. May use {@code feed}, {@code cm} and {@code verbs}.
 */
@Internal
@NullMarked
package io.weft.rdma.link;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
