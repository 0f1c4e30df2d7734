/**
 * The node's side of each connection: frames in, frames out. May use the node's other packages but
 * its root, and core.
 */
@Internal
@NullMarked
package io.weft.node.broker;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
