/**
 * Queues: who gets which waiting message, and what happens if they fail. May use {@code turn} and
 * core.
 */
@Internal
@NullMarked
package io.weft.node.queue;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
