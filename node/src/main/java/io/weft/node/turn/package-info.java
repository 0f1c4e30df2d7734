/**
 * How the node's logic meets time, other threads and links, all of which are inputs to it. Uses
 * only core.
 */
@Internal
@NullMarked
package io.weft.node.turn;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
