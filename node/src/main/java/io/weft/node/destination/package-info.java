/**
 * Names: which queue, log or subscription a message goes to. May use {@code queue}, {@code topic},
 * {@code turn} and core.
 */
@Internal
@NullMarked
package io.weft.node.destination;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
