/**
 * Destinations and subscriptions by name, and the routing of messages to them. May use {@code
 * queue}, {@code topic}, {@code store}, {@code memory}, {@code turn} and core.
 */
@Internal
@NullMarked
package io.weft.node.destination;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
