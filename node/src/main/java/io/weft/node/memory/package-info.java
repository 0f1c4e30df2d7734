/** Accounting for the node's heap. Uses nothing else of the node. */
@Internal
@NullMarked
package io.weft.node.memory;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
