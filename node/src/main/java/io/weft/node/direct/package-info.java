/**
 * Direct paths: when a destination's clients get them, and what becomes of their messages when they
 * end. May use {@code destination}, {@code queue} and what those use.
 */
@Internal
@NullMarked
package io.weft.node.direct;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
