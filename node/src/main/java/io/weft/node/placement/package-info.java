/**
 * Which partition has each destination and named subscription. May use {@code partition}, {@code
 * store}, {@code memory} and core.
 */
@Internal
@NullMarked
package io.weft.node.placement;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
