/**
 * Queues: the storage, dispatch, redelivery and paging of waiting messages. May use {@code store},
 * {@code memory}, {@code turn} and core.
 */
@Internal
@NullMarked
package io.weft.node.queue;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
