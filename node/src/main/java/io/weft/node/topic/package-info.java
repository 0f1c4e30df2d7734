/**
 * A topic's log: its ring, its overflow, and the subscribers that read it. May use {@code store},
 * {@code memory}, {@code turn} and core.
 */
@Internal
@NullMarked
package io.weft.node.topic;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
