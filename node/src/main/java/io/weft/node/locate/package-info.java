/**
 * Tells clients and other partitions where a name lives, and places new ones. May use {@code
 * destination} and the packages that it may use.
 */
@Internal
@NullMarked
package io.weft.node.locate;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
