/**
 * The node's side of each client connection: it reads frames, hands each to the part of the node
 * that it is for, and writes the frames that go back. May use the node's other packages, except
 * {@code broker}, {@code monitor} and the root.
 */
@Internal
@NullMarked
package io.weft.node.connection;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
