/** How the partitions of a node, or of a cluster, call each other. May use core. */
@Internal
@NullMarked
package io.weft.node.partition;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
