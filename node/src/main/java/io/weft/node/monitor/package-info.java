/** Shows a node's snapshot by JMX and over HTTP, on threads that the node never waits for. */
@Internal
@NullMarked
package io.weft.node.monitor;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
