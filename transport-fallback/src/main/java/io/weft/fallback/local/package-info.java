/** The link between a client and a node in one JVM. May use core and {@code memory}. */
@Internal
@NullMarked
package io.weft.fallback.local;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
