/**
 * The node's interfaces to time, other threads and links, all of which are inputs to its logic. May
 * use {@code memory} and core.
 */
@Internal
@NullMarked
package io.weft.node.turn;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
