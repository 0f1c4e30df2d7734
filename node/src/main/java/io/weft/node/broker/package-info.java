/**
 * Puts a node's logic together, recovers it from the journal, and does the work at the end of each
 * turn and at each tick. May use the node's other packages, except {@code monitor} and the root.
 */
@Internal
@NullMarked
package io.weft.node.broker;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
