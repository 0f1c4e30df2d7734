/**
 * Ships messages from transit queues to the partitions of their destinations. May use {@code
 * locate}, {@code transaction} and the packages that they may use.
 */
@Internal
@NullMarked
package io.weft.node.transit;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
